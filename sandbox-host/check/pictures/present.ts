import { hash } from "node:crypto";
import { FAILS_ANYWAY, isExpectation, type TestResult } from "../../../worker/protocol/api/acceptance-tests.ts";
import { describeUser } from "../../../worker/protocol/common/test-wording.ts";
import type { BlobStore } from "../../source/blob-store.ts";
import type { Shot } from "../browser/take-shot.ts";
import type { Findings } from "../findings.ts";
import { failedStepOf, hasPassed } from "../tests/run-test.ts";
import { failedBefore, firstNewStep, isBlamed, showsChange, type TestOutcome } from "../tests/turn-tests.ts";
import { encodeScreen, type PageShots } from "./store-pictures.ts";

/** Lists the reply's pictures. The place where the change shows comes first, which is not always the user's own. */
export function shotsOf({ visits, tests, proof }: Findings): PageShots[] {
  const pages = visits.flatMap(({ place, view, shot, before, laterShot, showsChange }): PageShots[] => [
    ...(shot ? [{ path: place.path, after: shot, before, showsChange: showsChange && !laterShot }] : []),
    ...(laterShot ? [{ path: view.path, after: laterShot, before: undefined, showsChange: true }] : []),
  ]);
  // What shows only after some steps is pictured where a test met it.
  const steps = tests.flatMap((outcome): PageShots[] => {
    const { run, before } = outcome;
    const at = showsChange(outcome)
      ? firstNewStep(outcome)
      : run.moments.findLastIndex(({ evidence }) => proof.isShownIn(evidence));
    const { shot: after, path = "/" } = run.steps[at] ?? {};
    return after ? [{ path, after, before: before?.steps[at]?.shot, showsChange: true, isSpare: true }] : [];
  });
  return [...pages.sort((a, b) => Number(b.showsChange) - Number(a.showsChange)), ...steps];
}

/** An expectation reads like a fact, so one that failed must say so. */
function wordingOf({ test, run }: TestOutcome, at: number): string {
  const { text = "", unmet } = run.steps[at] ?? {};
  const step = test.steps[at];
  const failure = step && isExpectation(step) ? "Expected, but not so" : "Could not be done";
  const whole = at === 0 && test.as !== undefined ? `${text}, as ${describeUser(test.as)}` : text;
  return unmet === undefined ? whole : `${failure}: ${whole}`;
}

/** Words how each test went, and stores the pictures of its steps. */
export function resultsOf(
  outcomes: TestOutcome[],
  blobs: BlobStore,
  redact: (text: string) => string,
): Promise<TestResult[]> {
  const stored = new Map<string, Promise<string | undefined>>();
  function store(shot: Shot) {
    const key = hash("sha1", shot.png);
    const upload = async () => (await blobs.upload([await encodeScreen(shot)])).id;
    // A result is still true without its pictures.
    if (!stored.has(key))
      stored.set(
        key,
        upload().catch(() => undefined),
      );
    return stored.get(key);
  }
  return Promise.all(
    outcomes.map(async (outcome): Promise<TestResult> => {
      const { test, isNew, replaces, run } = outcome;
      const status = hasPassed(run) ? "passed" : isBlamed(outcome) ? "failed" : "not_run";
      const why = status === "failed" ? failedStepOf(run)?.unmet : FAILS_ANYWAY;
      const steps = (isNew || status === "failed" ? run.steps : []).map(async ({ shot, region }, at) => ({
        text: redact(wordingOf(outcome, at)),
        picture: shot && (await store(shot)),
        region: shot && region,
      }));
      return {
        title: redact(test.title),
        status,
        is_new: isNew,
        failed_before: isNew ? failedBefore(outcome) : undefined,
        replaces:
          isNew && status === "passed" && replaces.length > 0 ? replaces.map(({ title }) => redact(title)) : undefined,
        note: status === "passed" ? undefined : redact(run.obstacle ?? why ?? ""),
        width: run.steps.findLast(({ shot }) => shot)?.shot?.width ?? 0,
        steps: await Promise.all(steps),
      };
    }),
  );
}
