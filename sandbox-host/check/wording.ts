import type { Step } from "../../worker/protocol/page/views.ts";
import type { Seen } from "./atlas.ts";
import type { ChangedFile } from "./changes/changed-file.ts";
import type { Proof } from "./proof.ts";

const MAX_NAMED = 3;
const MAX_LABEL_CHARS = 40;
const CLICKED = "clicked ";

export type NamePage = (path: string) => string;

export const capitalised = (text: string) =>
  text.startsWith("/") ? `The page ${text}` : text.charAt(0).toUpperCase() + text.slice(1);

function listOf(items: string[], more = "more"): string {
  const all = [...new Set(items)];
  const named = all.length > MAX_NAMED + 1 ? [...all.slice(0, MAX_NAMED), `${all.length - MAX_NAMED} ${more}`] : all;
  return new Intl.ListFormat("en-GB").format(named);
}

/** Never says what was typed. */
export function describeStep({ action, target: { label, tag }, value }: Step): string {
  const name = label.length > MAX_LABEL_CHARS ? `${label.slice(0, MAX_LABEL_CHARS).toWellFormed()}…` : label;
  if (action === "open") return `went to ${value.replace(/\?.*/, "")}`;
  if (action === "press") return `pressed ${value === " " ? "Space" : value}`;
  if (action === "click")
    return `${CLICKED}${name || (tag === "a" ? "a link" : tag === "button" ? "a button" : "the page")}`;
  return `${tag === "select" ? "chose from" : "typed in"} ${name || (tag === "select" ? "a list" : "a field")}`;
}

/** The last few steps. A click into a field goes without saying. */
export function describeSteps(steps: Step[]): string {
  const isBeforeTyping = (step: Step, at: number) =>
    step.action === "click" && steps[at + 1]?.action === "fill" && steps[at + 1]?.target.label === step.target.label;
  const told = steps.filter((step, at) => !isBeforeTyping(step, at) && step.value !== "Tab").map(describeStep);
  const last = [...new Set(told)].slice(-MAX_NAMED - 1);
  const areClicks = last.every((text) => text.startsWith(CLICKED));
  return new Intl.ListFormat("en-GB").format(
    last.map((text, at) => (areClicks && at > 0 ? text.slice(CLICKED.length) : text)),
  );
}

/** "Opened the home page; opened a listing's page and clicked Reserve: no errors." */
export function describeVisits(visits: (Pick<Seen, "path" | "problems"> & { told: Step[] })[], name: NamePage): string {
  const acted = Map.groupBy(
    visits.filter(({ told }) => told.length > 0),
    ({ told, path }) => name(told[0]?.path ?? path),
  );
  const plain = visits
    .map(({ path, told }) => (told.length > 0 ? "" : name(path)))
    .filter((page) => page && !acted.has(page));
  const parts = [...acted].slice(0, MAX_NAMED).map(([page, some]) => {
    const steps = describeSteps(some.flatMap(({ told }) => told));
    return `${page}${steps.includes(" and ") ? ", then" : " and"} ${steps}`;
  });
  if (plain.length > 0) parts.splice(visits[0]?.told.length ? parts.length : 0, 0, listOf(plain, "more pages"));
  return `Opened ${parts.join("; opened ")}: no ${visits.some(({ problems }) => problems.length > 0) ? "new " : ""}errors.`;
}

export const fileNames = (paths: string[]) =>
  listOf(
    paths.map((path) => /([^/]+\/)?[+_]?(index|page|route|layout)\.\w+$|[^/]+$/.exec(path)?.[0] ?? path),
    "more files",
  );

/** Why the change is not proven, file by file. */
export function describeUnproven(proof: Proof): string {
  const missingIn = Map.groupBy(proof.missing, ({ file }) => file);
  const reasonFor = (file: ChangedFile) => {
    const missing = missingIn.get(file.path) ?? [];
    if (file.kind === "unmeasured" || file.kind === "deleted") return file.kind;
    if (missing.length > 0 && missing.every(({ needsWrite }) => needsWrite)) return "saves";
    if (file.points.some((point) => point.scope === "function" && proof.hasRun(point))) return "partly";
    if (!missing.some(({ isRisky }) => isRisky)) return "unseen";
    return file.kind === "template" && !proof.isCounted(file) ? "uncounted" : "never";
  };
  const sentences = {
    saves: (files: string) =>
      `The changed code in ${files} runs only when something is saved, which the check may not do while the app can reach outside systems.`,
    unseen: (files: string) => `Nothing that was opened showed the change to ${files}.`,
    uncounted: (files: string) => `The check cannot see whether the changed code in ${files} ran.`,
    unmeasured: (files: string) =>
      `The check measures only JavaScript and TypeScript, so it cannot see whether the changed code in ${files} ran.`,
    deleted: (files: string) => `The app still refers to ${files}, which the change deleted.`,
    partly: (files: string) => `Part of the changed code in ${files} never ran.`,
    never: (files: string) => `The changed code in ${files} never ran.`,
  };
  return [...Map.groupBy(proof.unproven, reasonFor)]
    .map(([reason, files]) => sentences[reason](fileNames(files.map(({ path }) => path))))
    .join(" ");
}

/** What the check held back, could not repeat or did not have. */
export function describeNotTried(
  visits: (Pick<Seen, "held" | "skipped" | "lost" | "view"> & { isTrail?: boolean })[],
  proof: Proof,
): string[] {
  const held = visits.flatMap((visit) => visit.held);
  const skipped = visits[0]?.skipped ?? [];
  const lost = visits.flatMap((visit) => (visit.isTrail ? visit.lost : []));
  const handlers = proof.files.filter(({ points }) =>
    points.some((point) => point.handlesError && !proof.hasRun(point)),
  );
  return [
    held.length > 0 && `Not tried, so that nothing was saved: ${listOf(held)}.`,
    skipped.length > 0 && `Could not repeat that you ${describeSteps(skipped)}.`,
    lost.length > 0 && `Could not repeat that Codex ${describeSteps(lost)}, as it did to try a change.`,
    handlers.length > 0 && `Not tried: what ${fileNames(handlers.map(({ path }) => path))} does after an error.`,
    visits[0]?.view.storage?.isWhole === false && "Some of what the page has stored was too large to bring along.",
  ].filter((sentence) => sentence !== false);
}
