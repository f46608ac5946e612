import type { TurnRequest } from "../../worker/protocol/host/turns.ts";
import { ancestry, inFolder } from "../app/project-tree.ts";
import type { Files } from "../source/files.ts";
import type { Image } from "./images.ts";
import {
  ASK_MODE,
  CHANGE_MODE,
  DESCRIBE_MODE,
  describeBrief,
  describeChanges,
  describeChangesMeanwhile,
  describeEarlierImages,
  describeErrors,
  describeImages,
  describeLastVerdict,
  describeNotes,
  describeProjectInstructions,
  describeProtectedPaths,
  describeTests,
  describeTestUsers,
  describeView,
  type PageContext,
  REVIEW_MODE,
  SET_UP_MODE,
  TEST_GUIDE,
  toolGuide,
} from "./instructions.ts";

/** Codex cuts the middle out of a context value of more than 4,000 bytes. */
const MAX_CONTEXT_BYTES = 3_900;
/** Codex itself would read this much of AGENTS.md. */
const MAX_PROJECT_INSTRUCTION_CHARS = 32 * 1024;

type Input = { type: "text"; text: string } | { type: "localImage"; path: string };

/** A prompt is all that Codex is told for one request. Codex repeats a context entry only when it has changed. */
export type Prompt = {
  input: Input[];
  additionalContext?: Record<string, { kind: "application"; value: string }>;
  mayWrite: boolean;
  effort: TurnRequest["effort"];
};

/** Splits a text into chunks that fit a context value, between lines where it can. */
function* chunksOf(text: string) {
  const budget = new Uint8Array(MAX_CONTEXT_BYTES);
  for (let rest = text; rest; ) {
    const { read } = new TextEncoder().encodeInto(rest, budget);
    const end = (read < rest.length && rest.lastIndexOf("\n", read - 1) + 1) || read;
    yield rest.slice(0, end);
    rest = rest.slice(end);
  }
}

/** Codex orders entries by their names. */
const asContext = (texts: Record<string, string>): Prompt["additionalContext"] =>
  Object.fromEntries(
    Object.entries(texts).flatMap(([name, text]) =>
      Array.from(chunksOf(text), (value, index) => [
        `${name}_${String(index + 1).padStart(2, "0")}`,
        { kind: "application", value },
      ]),
    ),
  );

/** Codex loads no AGENTS.md from an untrusted project, so those from the root down to the app are read here. */
async function projectInstructions(files: Files, appRoot: string): Promise<string> {
  const paths = ancestry(appRoot).map((folder) => inFolder(folder, "AGENTS.md"));
  const found = await files.read(paths.reverse());
  return found.map(describeProjectInstructions).join("\n\n").slice(0, MAX_PROJECT_INSTRUCTION_CHARS).toWellFormed();
}

/** The model cannot look at an SVG, but can read it. */
const asPictures = (images: Image[]): Input[] =>
  images.filter(({ type }) => type !== "image/svg+xml").map(({ path }) => ({ type: "localImage", path }));

/** `images` lists the request's own images first, and then the earlier ones. */
type Sources = {
  files: Files;
  appRoot: string;
  images: Image[];
  pageContext: PageContext;
  project: string;
  tests: string[];
  hasBrowser: boolean;
};

export async function buildPrompt(
  request: TurnRequest,
  { files, appRoot, images, pageContext, project, tests, hasBrowser }: Sources,
): Promise<Prompt> {
  const { text, task, mode, effort, guidance, changedMeanwhile, attachments } = request;
  const readOnlyMode =
    (task?.type === "set_up" && SET_UP_MODE) ||
    (task?.type === "describe" && DESCRIBE_MODE) ||
    (task?.type === "review" && REVIEW_MODE) ||
    (mode === "ask" && ASK_MODE);
  const attached = images.slice(0, attachments.length);
  const texts = [
    text,
    describeView(request, pageContext),
    describeErrors(pageContext),
    describeLastVerdict(request.lastVerdict),
    describeTestUsers(pageContext),
    describeImages(attached),
  ].filter(Boolean);
  return {
    input: [...texts.map((text): Input => ({ type: "text", text })), ...asPictures(attached)],
    additionalContext: asContext({
      tools: toolGuide(task?.type === "set_up" ? "set_up" : readOnlyMode ? "answer" : "change", hasBrowser),
      testing: hasBrowser && !readOnlyMode ? TEST_GUIDE : "",
      tests: hasBrowser && !readOnlyMode ? describeTests(tests) : "",
      titles: readOnlyMode ? "" : describeChanges(request.changes ?? []),
      brief: describeBrief(project),
      project: await projectInstructions(files, appRoot),
      notes: describeNotes(guidance.notes),
      protected: describeProtectedPaths(guidance.protected_paths),
      images: describeEarlierImages(images.slice(attachments.length)),
      meanwhile: describeChangesMeanwhile(changedMeanwhile),
      mode: readOnlyMode || CHANGE_MODE,
    }),
    mayWrite: !readOnlyMode,
    effort,
  };
}
