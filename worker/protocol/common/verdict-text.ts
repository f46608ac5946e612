import type { TestResult } from "../api/acceptance-tests.ts";
import type { Verdict } from "../api/verdicts.ts";

const NAMED_PAGES = 3;
const MAX_ERROR_CHARS = 200;
const HEADLINES = {
  passed: "Checked",
  partial: "Partly checked",
  not_checked: "Not checked",
  broken: "Failed the check",
};

type Frozen<Value> = { readonly [Field in keyof Value]: Frozen<Value[Field]> };

/** These types also accept a store's read-only snapshot. */
export type ShownVerdict = Frozen<Verdict>;
export type ShownTest = Frozen<TestResult>;

/** Returns the status to show. A passed version that later threw an error counts as partial, so it is not green. */
export const displayStatus = ({ status, later_error }: ShownVerdict): Verdict["status"] =>
  status === "passed" && later_error !== undefined ? "partial" : status;

export const hasPassed = (verdict: ShownVerdict | undefined) =>
  verdict !== undefined && displayStatus(verdict) === "passed";

export const isWorthCheckingAgain = (verdict: ShownVerdict | undefined) => verdict !== undefined && !hasPassed(verdict);

function pageList(pages: readonly { path: string }[]): string {
  const names = pages.slice(0, NAMED_PAGES).map(({ path }) => (path === "/" ? "the home page" : path));
  if (pages.length > NAMED_PAGES) names.push(`${pages.length - NAMED_PAGES} more`);
  return new Intl.ListFormat("en-GB").format(names);
}

function quoteError(message: string): string {
  const line = message.replace(/\s+/g, " ").trim();
  return `“${line.length > MAX_ERROR_CHARS ? `${line.slice(0, MAX_ERROR_CHARS).toWellFormed()}…` : line}”`;
}

/** Splits the tests into those that a reader sees one by one, and a sentence about the earlier ones that still pass. */
export function checklistOf({ tests = [] }: ShownVerdict) {
  const listed = tests.filter(({ is_new, status }) => is_new || status !== "passed");
  const others = tests.length - listed.length;
  const rest = others === 1 ? "One earlier test still passes." : `${others} earlier tests still pass.`;
  return { listed, rest: others > 0 ? rest : undefined };
}

export function testOutcome({ status, is_new, failed_before, replaces = [], note }: ShownTest): string {
  if (status !== "passed") return `${status === "failed" ? "Failed" : "Not run"}${note ? `: ${note}` : ""}.`;
  const outcome = is_new && failed_before ? "Failed before this change, and passes now." : "Passes, as it did before.";
  return [outcome, ...replaces.map((title) => `It replaces the test “${title}”.`)].join(" ");
}

/** Returns the checklist as lines of plain text. */
export function checklistLines(verdict: ShownVerdict): string[] {
  const { listed, rest } = checklistOf(verdict);
  return [...listed.map((test) => `${test.title.replace(/\.$/, "")}. ${testOutcome(test)}`), ...(rest ? [rest] : [])];
}

/**
 * Words a verdict for every reader, so it leaves out the owner's `remedy`. The result is plain text that quotes the
 * app. A note that `reply` already contains is not repeated. A verdict without a summary has only its details.
 */
export function verdictText(verdict: ShownVerdict, reply = "") {
  const { status, shown, note, not_tried = [], later_error, pages, repairs } = verdict;
  const checked = pages.filter((page) => page.checked);
  const missed = pages.filter((page) => !page.checked);
  const times = ["once", "twice"][repairs - 1] ?? `${repairs} times`;
  const isBroken = status === "broken";
  const sentences = [
    !isBroken && (shown ?? (checked.length > 0 && `No new errors on ${pageList(checked)}.`)),
    !isBroken && !note && missed.length > 0 && `Could not check ${pageList(missed)}.`,
    note && !reply.includes(note) && note,
    later_error !== undefined && `The preview later reported an error: ${quoteError(later_error)}.`,
    ...not_tried,
    repairs > 0 && (isBroken ? `Codex tried to repair it ${times}.` : `Codex repaired its own change ${times}.`),
  ];
  const detail = sentences.filter(Boolean).join(" ");
  const headline = HEADLINES[displayStatus(verdict)];
  if (!verdict.summary) return { headline, summary: detail, detail: "" };
  const isOutdated = later_error !== undefined && !isBroken;
  return { headline, summary: isOutdated ? "Something went wrong later, in the preview." : verdict.summary, detail };
}
