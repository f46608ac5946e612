import { randomUUID } from "node:crypto";
import type { AcceptanceTest, TestDraft } from "../../../worker/protocol/api/acceptance-tests.ts";
import { SIGNED_OUT } from "../../../worker/protocol/api/apps.ts";
import { AppError } from "../../../worker/protocol/common/errors.ts";
import type { Files } from "../../source/files.ts";
import type { CheckContext } from "../check.ts";
import { Coverage } from "../coverage/coverage.ts";
import { ProjectPaths } from "../coverage/project-paths.ts";
import type { View } from "../views.ts";
import { failedStepOf, hasPassed, runTest, type TestRun } from "./run-test.ts";

/**
 * What the user saved while recording is in the data by now, and would show even if saving broke. So the test types
 * other words, and reads them back after a reload.
 */
function withFreshWords(test: TestDraft): TestDraft | undefined {
  const last = test.steps.at(-1);
  const expected = last && "expect" in last ? last.expect : "";
  const typed = test.steps.flatMap((step) => ("type" in step && /\p{L}{2}/u.test(step.text) ? step.text : []));
  const source = typed.find((text) => expected.includes(text) || text.includes(expected));
  if (!expected || source === undefined) return undefined;
  const fresh = (text: string) => (text.includes("@") ? text.replace("@", "+test@") : `${text} (test)`);
  const steps = test.steps
    .slice(0, -1)
    .map((step) =>
      "type" in step && (step.text === source || step.text.includes("@")) ? { ...step, text: fresh(step.text) } : step,
    );
  return { ...test, steps: [...steps, { reload: true }, { expect: fresh(source) }] };
}

/** Returns the recorded test in the form in which it has passed on a copy of the version. */
export async function recordTest(
  { twin, pages, prefetcher, visitors, redact }: CheckContext,
  { view, files, signal }: { view: View; files: Files; signal: AbortSignal },
  draft: TestDraft,
): Promise<AcceptanceTest> {
  if (redact(JSON.stringify(draft)).includes("[hidden]"))
    throw new AppError("conflict", "The steps hold a password or a key, so they were not kept.");
  using _ = twin.use();
  prefetcher.stop();
  await Promise.all([twin.follow(await files.treeId()), visitors.refresh()]);
  const options = { signal, coverage: new Coverage(new ProjectPaths(await files.paths()), prefetcher.bundles) };
  // With nothing of one person's storage, it runs alike for everyone.
  const users = draft.as === undefined && !view.cookie ? [SIGNED_OUT, undefined] : [draft.as];
  const runAfresh = async (test: TestDraft) => {
    await twin.reset();
    return runTest({ pages, view, options, isEarlier: false, withPictures: false }, test);
  };
  let run: TestRun | undefined;
  for (const test of users.flatMap((as) => [withFreshWords({ ...draft, as }) ?? [], { ...draft, as }].flat())) {
    run = await runAfresh(test);
    if (!hasPassed(run)) continue;
    const save = run.firstSave;
    if (save && hasPassed(await runAfresh({ ...test, steps: test.steps.toSpliced(save, 1) })))
      throw new AppError(
        "conflict",
        `Those words show even without “${run.steps[save]?.text}”, so the test would pass if that broke. Choose words that only this step brings.`,
      );
    return { ...test, id: randomUUID(), covers: run.covers };
  }
  const step = run && !run.obstacle ? failedStepOf(run) : undefined;
  const why = step ? `It stopped at “${step.text}”: ${step.unmet}` : `It could not run, as ${run?.obstacle}`;
  throw new AppError("conflict", redact(`The test did not pass on a copy of the app, so it was not kept. ${why}.`));
}
