import type { Step } from "../../worker/protocol/page/views.ts";
import { describePlace, findSyntaxError } from "../app/syntax-error.ts";
import type { Fault } from "./baseline.ts";
import { signsOut } from "./browser/reach.ts";
import type { ChangedFile } from "./changes/changed-file.ts";
import type { VisitResult } from "./page-visit.ts";
import type { Proof } from "./proof.ts";
import { pageInWords } from "./routes.ts";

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

const FAULT_WORDS: Record<Exclude<Fault["kind"], "failed_test">, string> = {
  compile_error: "could not be built",
  exception: "crashed",
  server_error: "got an error from the server",
  logged_error: "ran into an error",
  blank_page: "was blank",
  refused_save: "could no longer save",
  refused_request: "could no longer load its data",
  bad_text: "showed a broken value",
  broken_image: "has a picture that does not load",
  dead_link: "has a link that leads nowhere",
  dead_control: "has a button that does nothing",
  covered_control: "has a bar that covers a control",
  misspelt_class: "lacks a style, since its name is misspelt",
  overflow: "is now too wide for a phone",
  accessibility: "has become harder for some people to read or use",
  unstyled_class: "uses a style that does not exist",
};

const quoted = (message: string) => `“${message.split("\n", 1).join().replace(/\.$/, "")}”`;

/** A compiler puts the place first, and what is wrong there further down. */
export function reasonOf({ kind, message }: Pick<Fault, "kind" | "message">): string {
  if (kind !== "compile_error" && !message.startsWith("SyntaxError")) return quoted(message);
  const syntax = findSyntaxError(message);
  if (syntax) return `${quoted(syntax.message)} in ${syntax.place}`;
  const [, file, line, rest] = /^(?:ERROR in )?(\S*\/\S*?\.\w+)(?:[: ]\(?(\d+)\S*)?\n\s*(\S.*)/.exec(message) ?? [];
  return file && rest ? `${quoted(rest)} in ${describePlace(file, line)}` : quoted(message);
}

function whatHappened({ kind, message, path, test = "" }: Fault, name: NamePage): string {
  if (kind === "failed_test") return `The test ${quoted(test)} failed`;
  return `${capitalised(name(path))} ${kind === "blank_page" && message !== "The page is blank." ? "failed" : FAULT_WORDS[kind]}`;
}

export const summariseFault = (fault: Fault) => `${whatHappened(fault, pageInWords)}.`;

export function describeFault(fault: Fault, name: NamePage): string {
  const reason = fault.kind === "failed_test" ? fault.message : reasonOf(fault);
  return `${whatHappened(fault, name)}${fault.after ? ` when the check ${fault.after}` : ""}: ${reason}.`;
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
export function describeVisits(
  visits: (Pick<VisitResult, "path" | "problems"> & { told: Step[] })[],
  name: NamePage,
): string {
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
export function describeUnproven(proof: Proof, isHeld: boolean): string {
  const missingIn = Map.groupBy(proof.missing, ({ file }) => file);
  const reasonFor = (file: ChangedFile) => {
    const missing = missingIn.get(file.path) ?? [];
    if (file.kind === "unmeasured" || file.kind === "deleted") return file.kind;
    if (file.kind === "style" && file.selectors.length > 0) return "unmatched";
    if (missing.length > 0 && isHeld) return "saves";
    if (file.points.some((point) => point.scope === "function" && proof.hasRun(point))) return "partly";
    if (!file.isLogic || missing.length === 0) return "unseen";
    return file.kind === "template" && !proof.isCounted(file) ? "uncounted" : "never";
  };
  const sentences = {
    saves: (files: string) =>
      `The changed code in ${files} may run only when something is saved, which the check may not do while the app can reach outside systems.`,
    unmatched: (files: string) => `The changed rules in ${files} matched nothing that was opened.`,
    unseen: (files: string) => `Nothing that was opened showed the change to ${files}.`,
    uncounted: (files: string) => `The check cannot see whether the changed code in ${files} ran.`,
    unmeasured: (files: string) =>
      `The check measures only JavaScript, TypeScript and Python, so it cannot see whether the changed code in ${files} ran.`,
    deleted: (files: string) => `The app still refers to ${files}, which the change deleted.`,
    partly: (files: string) => `Part of the changed code in ${files} never ran.`,
    never: (files: string) => `The changed code in ${files} never ran.`,
  };
  return [...Map.groupBy(proof.unproven, reasonFor)]
    .map(([reason, files]) => sentences[reason](fileNames(files.map(({ path }) => path))))
    .join(" ");
}

/** What the check held back, could not repeat or did not have. */
export function describeNotTried(visits: Pick<VisitResult, "held" | "skipped" | "view">[], proof: Proof): string[] {
  const { saves = [], signOuts = [] } = Object.groupBy(
    visits.flatMap(({ held }) => held),
    (request) => (signsOut(request) ? "signOuts" : "saves"),
  );
  const skipped = visits[0]?.skipped ?? [];
  const namesOf = (files: ChangedFile[]) => fileNames(files.map(({ path }) => path));
  const handlers = proof.files.filter(({ points }) =>
    points.some((point) => point.handlesError && !proof.hasRun(point)),
  );
  return [
    saves.length > 0 && `Not tried, so that nothing was saved: ${listOf(saves)}.`,
    signOuts.length > 0 && "Not tried: signing out.",
    skipped.length > 0 && `Could not repeat that you ${describeSteps(skipped)}.`,
    handlers.length > 0 && `Not tried: what ${namesOf(handlers)} does after an error.`,
    proof.carried.length > 0 &&
      `Nothing counts which lines of ${namesOf(proof.carried)} ran, so only the tests speak for those.`,
    visits[0]?.view.storage?.isWhole === false && "Some of what the page has stored was too large to bring along.",
  ].filter((sentence) => sentence !== false);
}
