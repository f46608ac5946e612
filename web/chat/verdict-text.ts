import type { Snapshot } from "valtio/vanilla";
import type { Verdict } from "../../worker/protocol/messages.ts";

const NAMED_PAGES = 3;
const HEADLINES = {
  passed: "Checked",
  partial: "Partly checked",
  not_checked: "Not checked",
  broken: "Failed the check",
};

function pageList(pages: readonly { path: string }[]): string {
  const names = pages.slice(0, NAMED_PAGES).map(({ path }) => (path === "/" ? "the home page" : path));
  if (pages.length > NAMED_PAGES) names.push(`${pages.length - NAMED_PAGES} more`);
  return new Intl.ListFormat("en-GB").format(names);
}

/** A note that the reply already holds is not said twice. */
export function verdictText({ status, note, pages, repairs }: Snapshot<Verdict>, reply: string) {
  const checked = pages.filter((page) => page.checked);
  const missed = pages.filter((page) => !page.checked);
  const times = ["once", "twice"][repairs - 1] ?? `${repairs} times`;
  const isBroken = status === "broken";
  const sentences = [
    !isBroken && checked.length > 0 && `No new errors on ${pageList(checked)}.`,
    !isBroken && !note && missed.length > 0 && `Could not check ${pageList(missed)}.`,
    note && !reply.includes(note) && note,
    repairs > 0 && (isBroken ? `Codex tried to repair it ${times}.` : `Codex repaired its own change ${times}.`),
  ];
  return { headline: HEADLINES[status], detail: sentences.filter(Boolean).join(" ") };
}
