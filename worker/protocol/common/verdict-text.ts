import type { Verdict } from "../api/verdicts.ts";

const NAMED_PAGES = 3;
const MAX_ERROR_CHARS = 200;
const HEADLINES = {
  passed: "Checked",
  partial: "Partly checked",
  not_checked: "Not checked",
  broken: "Failed the check",
};

/** This type also accepts a store's read-only snapshot. */
export type ShownVerdict = { readonly [Field in keyof Verdict]: Readonly<Verdict[Field]> };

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

/**
 * Words a verdict for every reader, so it leaves out the owner's `remedy`. The result is plain text that quotes the
 * app. A note that `reply` already contains is not repeated.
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
  return { headline: HEADLINES[displayStatus(verdict)], detail: sentences.filter(Boolean).join(" ") };
}
