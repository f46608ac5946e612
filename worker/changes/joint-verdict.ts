import type { Verdict } from "../protocol/api/verdicts.ts";
import { displayStatus, verdictText } from "../protocol/common/verdict-text.ts";

const BEST_FIRST: Verdict["status"][] = ["passed", "partial", "not_checked", "broken"];
const NO_CHECK: Verdict = { status: "not_checked", pages: [], repairs: 0 };

/** Returns the verdict of a change with corrections. It is the worst of theirs, with the tests that still stand. */
export function jointVerdict(versions: { id: number; verdict?: Verdict | undefined }[]): Verdict | undefined {
  if (versions.length < 2) return versions[0]?.verdict;
  const checked = versions.map(({ id, verdict = NO_CHECK }) => ({ id, verdict }));
  const rank = (verdict: Verdict) => BEST_FIRST.indexOf(displayStatus(verdict));
  const { id, verdict } = checked.reduce((worst, each) => (rank(each.verdict) > rank(worst.verdict) ? each : worst));
  const tests = new Map<string, NonNullable<Verdict["tests"]>[number]>();
  for (const test of checked.flatMap((each) => each.verdict.tests ?? [])) {
    for (const title of test.replaces ?? []) tests.delete(title);
    if (test.status !== "passed" || test.is_new || !tests.get(test.title)?.is_new) tests.set(test.title, test);
  }
  const summary = rank(verdict) > 0 && verdict.summary && `Version ${id}: ${verdictText(verdict).summary}`;
  return { ...verdict, summary: summary || verdict.summary, tests: tests.size > 0 ? [...tests.values()] : undefined };
}
