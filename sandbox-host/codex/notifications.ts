import { basename } from "node:path";
import * as z from "zod";
import type { ProgressStatus } from "../../worker/protocol/api/messages.ts";
import type { Question } from "../../worker/protocol/host/turns.ts";

const MAX_DETAIL_CHARS = 240;
const MAX_QUESTIONS = 3;
const MAX_QUESTION_CHARS = 1_000;
const MAX_OPTIONS = 6;

const cut = (text: string, maxChars: number) => text.slice(0, maxChars).toWellFormed();

const Item = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("agentMessage"),
    text: z.string(),
    phase: z.string().nullish(),
    questions: z.array(z.object({ title: z.string(), options: z.array(z.string()).nullish() })).nullish(),
  }),
  z.object({ type: z.literal("commandExecution"), commandActions: z.array(z.object({ type: z.string() })) }),
  z.object({ type: z.literal("fileChange"), status: z.string(), changes: z.array(z.object({ path: z.string() })) }),
]);

export const FinishedTurn = z.object({
  status: z.string(),
  error: z.object({ message: z.string(), codexErrorInfo: z.unknown() }).nullish(),
});
export type FinishedTurn = z.infer<typeof FinishedTurn>;

/** Only these few of Codex's notifications matter here. */
export const Notification = z.discriminatedUnion("method", [
  z.object({ method: z.enum(["item/started", "item/completed"]), params: z.object({ item: Item }) }),
  z.object({ method: z.literal("turn/completed"), params: z.object({ turn: FinishedTurn }) }),
]);
export type Notification = z.infer<typeof Notification>;

export type Progress = { status: ProgressStatus; detail: string | null };

/** "src/components/ListingCard.tsx" is "the listing card" to someone who does not read code. */
function plainName(path: string): string {
  if (/\.(css|scss|less)$/.test(path)) return "the styling";
  const [stem = ""] = basename(path).split(".");
  const words = stem
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()
    .toLowerCase();
  return ["", "index", "main", "package"].includes(words) ? "the app" : `the ${words}`;
}

const namesOf = (changes: { path: string }[]) =>
  new Intl.ListFormat("en").format([...new Set(changes.map(({ path }) => plainName(path)))].slice(0, 3));

const onlyReads = ({ commandActions }: { commandActions: { type: string }[] }) =>
  commandActions.length > 0 && commandActions.every(({ type }) => type !== "unknown");

export function progressOf({ method, params }: Notification): Progress | undefined {
  if (method === "turn/completed") return undefined;
  const { item } = params;
  if (item.type === "agentMessage") {
    const isNote = method === "item/completed" && item.phase === "commentary";
    return isNote ? { status: "working", detail: cut(item.text, MAX_DETAIL_CHARS) } : undefined;
  }
  if (method === "item/completed") return undefined;
  if (item.type === "fileChange") return { status: "applying", detail: `Updating ${namesOf(item.changes)}` };
  return onlyReads(item)
    ? { status: "working", detail: "Looking through the app" }
    : { status: "running", detail: null };
}

/** Describes what Codex has just done by itself. Our tools report their own steps. */
export function stepOf({ method, params }: Notification): string | undefined {
  if (method !== "item/completed") return undefined;
  const { item } = params;
  if (item.type === "commandExecution") return onlyReads(item) ? "Looked through the code" : "Ran a command";
  return item.type === "fileChange" && item.status === "completed" ? `Updated ${namesOf(item.changes)}` : undefined;
}

/** An answer is the part of Codex's output that belongs in the chat. */
export type Answer = { text: string; questions: Question[] };

/** `ask` puts a question to the user at once, and gives its id. */
export function withMessage(
  answer: Answer,
  { method, params }: Notification,
  ask: (question: Question) => string | undefined,
): Answer {
  if (method !== "item/completed" || params.item.type !== "agentMessage") return answer;
  const { text, phase, questions } = params.item;
  if (!questions?.length) return phase === "commentary" ? answer : { ...answer, text };
  const asked = questions.slice(0, MAX_QUESTIONS).map(({ title, options }) => ({
    title: cut(title, MAX_QUESTION_CHARS),
    options: [...new Set(options)]
      .filter((option) => option.trim())
      .slice(0, MAX_OPTIONS)
      .map((option) => cut(option, MAX_DETAIL_CHARS)),
  }));
  return {
    ...answer,
    questions: [...answer.questions, ...asked.map((question) => ({ ...question, id: ask(question) }))],
  };
}
