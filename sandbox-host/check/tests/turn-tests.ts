import { randomUUID } from "node:crypto";
import {
  type AcceptanceTest,
  isExpectation,
  type TestChanges,
  type TestDraft,
} from "../../../worker/protocol/api/acceptance-tests.ts";
import { type Baseline, endpointOf, type Fault, isRefusal } from "../baseline.ts";
import type { Proof } from "../proof.ts";
import { reworded } from "./reword.ts";
import { failedStepOf, hasPassed, notRun, OBSTACLES, type TestRun } from "./run-test.ts";

const MAX_RERUN_MS = 3 * 60_000;

/** `before` is its run on the earlier version, if that was needed. `replaces` are the earlier tests that it outdates. */
export type TestOutcome = {
  test: AcceptanceTest;
  isNew: boolean;
  replaces: AcceptanceTest[];
  run: TestRun;
  before?: TestRun | undefined;
  faults: Fault[];
};

/** Runs a test from a fresh copy of the data. `onEarlier` gives undefined if the earlier version does not run. */
export type Runner = {
  tree: string;
  baseline: Baseline;
  onCandidate(test: TestDraft, withPictures: boolean): Promise<TestRun>;
  onEarlier(test: TestDraft, withPictures: boolean): Promise<TestRun | undefined>;
};

/** `mayReword` lets an earlier test follow a change of words. */
type Rules = { mayReword: boolean; isFatal(fault: Fault): boolean };

/** Returns the place of the first expectation that does not hold without the change, or -1. */
export const firstNewStep = ({ test, before }: Pick<TestOutcome, "test" | "before">) =>
  test.steps.findIndex((step, at) => isExpectation(step) && before?.steps[at]?.unmet);

/** A test shows what is new only by such an expectation, or if the earlier version does not run at all. */
export const failedBefore = (outcome: Pick<TestOutcome, "test" | "before">) =>
  !outcome.before || (!outcome.before.obstacle && firstNewStep(outcome) >= 0);

export const showsChange = (outcome: TestOutcome) => outcome.isNew && hasPassed(outcome.run) && failedBefore(outcome);

/** An earlier test that also fails on the earlier version blames nothing. */
export const isBlamed = ({ isNew, run, before }: Omit<TestOutcome, "faults">) =>
  isNew
    ? !run.obstacle && !hasPassed(run)
    : !hasPassed(run) && (!run.obstacle || run.obstacle === OBSTACLES.signIn) && !!before && hasPassed(before);

/** Holds the tests that a turn brings, and runs them and the earlier ones on its files. */
export class TurnTests {
  /** This rises with each test that is submitted. */
  revision = 0;
  earlier: AcceptanceTest[] = [];
  private own: Pick<TestOutcome, "test" | "replaces">[] = [];
  private readonly runsBefore = new Map<string, TestRun | undefined>();
  /** A pass on exactly the same files need not be repeated. */
  private readonly passes = new Map<string, { tree: string; run: TestRun }>();

  get titles(): string[] {
    return this.own.map(({ test }) => test.title);
  }

  /** A test takes the place of this turn's of the same title. `replaces` names others, of this turn or earlier ones. */
  add(draft: TestDraft, replaces: string[] = []) {
    const isReplaced = ({ title }: TestDraft) => replaces.includes(title);
    const gone = this.own.filter(({ test }) => test.title === draft.title || isReplaced(test));
    const outdated = new Set([...this.earlier.filter(isReplaced), ...gone.flatMap((each) => each.replaces)]);
    const entry = { test: { id: randomUUID(), covers: [], ...draft }, replaces: [...outdated] };
    this.own = [...this.own.filter((each) => !gone.includes(each)), entry];
    this.revision++;
    return entry;
  }

  /** Runs one on the earlier version and then on the files, and adds it unless it must be completed first. */
  async submit(draft: TestDraft, replaces: string[], runner: Runner): Promise<TestOutcome> {
    const before = await this.runBefore(draft, runner, true);
    const run = await runner.onCandidate(draft, true);
    const isKept = !hasPassed(run) || !run.isUnconfirmed;
    const entry = isKept ? this.add(draft, replaces) : { test: { ...draft, id: "", covers: [] }, replaces: [] };
    // A request cannot have outdated an earlier test in favour of one that passed all along.
    if (before && hasPassed(before)) entry.replaces = [];
    if (hasPassed(run)) this.passes.set(entry.test.id, { tree: runner.tree, run });
    return this.judge({ ...entry, isNew: true, run, before }, runner.baseline);
  }

  /** Runs this turn's tests, then the earlier ones that the change can reach. It stops at a fatal fault. */
  async runAll(proof: Proof, runner: Runner, { mayReword, isFatal }: Rules): Promise<TestOutcome[]> {
    const { baseline } = runner;
    const pairs = mayReword ? proof.files.flatMap((file) => file.reworded) : [];
    const outdated = this.own.flatMap(({ replaces }) => replaces);
    const isReached = (test: AcceptanceTest) =>
      proof.isLogic || proof.isRestyled || !mayReword || proof.withUnseenStrings.length > 0
        ? proof.reaches((path) => test.covers.includes(path))
        : reworded(test, pairs) !== undefined;
    const earlier = this.earlier.filter((test) => !outdated.includes(test) && isReached(test)).reverse();
    const deadline = performance.now() + MAX_RERUN_MS;
    const outcomes: TestOutcome[] = [];
    for (const { test, replaces } of [...this.own, ...earlier.map((test) => ({ test, replaces: [] }))]) {
      const isNew = !earlier.includes(test);
      const passed = this.passes.get(test.id);
      const isLate = !isNew && performance.now() > deadline;
      const run =
        passed?.tree === runner.tree
          ? passed.run
          : isLate
            ? notRun(OBSTACLES.time)
            : await runner.onCandidate(test, isNew || !proof.isLogic);
      if (hasPassed(run)) this.passes.set(test.id, { tree: runner.tree, run });
      let outcome: Omit<TestOutcome, "faults"> = { test, isNew, replaces, run };
      const other = !isNew && failedStepOf(run) ? reworded({ ...test, id: randomUUID() }, pairs) : undefined;
      const again = other && (await runner.onCandidate(other, true));
      if (other && again && hasPassed(again)) outcome = { test: other, isNew, replaces: [test], run: again };
      const isDoubtful = (!hasPassed(outcome.run) && !isLate) || baseline.isSuspect(outcome.run.observed);
      if (isNew || isDoubtful) outcome.before = await this.runBefore(test, runner, isNew);
      outcomes.push(this.judge(outcome, baseline));
      if (outcomes.at(-1)?.faults.some(isFatal)) break;
    }
    const left = this.own.slice(outcomes.length);
    return [...outcomes, ...left.map((entry) => ({ ...entry, isNew: true, run: notRun(OBSTACLES.fault), faults: [] }))];
  }

  private async runBefore(test: TestDraft, runner: Runner, withPictures: boolean) {
    const key = JSON.stringify([test.steps, test.as, test.width]);
    // An obstacle may have been cleared since.
    if (!this.runsBefore.has(key) || this.runsBefore.get(key)?.obstacle)
      this.runsBefore.set(key, await runner.onEarlier(test, withPictures));
    return this.runsBefore.get(key);
  }

  private judge(outcome: Omit<TestOutcome, "faults">, baseline: Baseline): TestOutcome {
    const { test, isNew, run, before } = outcome;
    if (isNew && hasPassed(run)) for (const endpoint of run.refusals) baseline.expectedRefusals.add(endpoint);
    const step = failedStepOf(run);
    const message = step ? `${step.text}: ${step.unmet}` : (run.obstacle ?? "");
    const failure: Fault[] = isBlamed(outcome)
      ? [{ kind: "failed_test", message, path: run.observed.path, test: test.title }]
      : [];
    // A rule that comes back, as by an undo, is just what an earlier test expects.
    const exchanges = run.observed.exchanges.filter(
      (each) =>
        !hasPassed(run) || each.method === "GET" || !isRefusal(each) || !run.refusals.includes(endpointOf(each)),
    );
    const isComparable = before && !before.obstacle && !run.obstacle;
    const others = isComparable ? baseline.compare({ ...run.observed, exchanges }, before.observed) : [];
    return { ...outcome, faults: [...others, ...failure] };
  }
}

/** Only a test that has passed is kept, and only such a test retires another. */
export function testChangesOf(outcomes: TestOutcome[]): TestChanges | undefined {
  const passed = outcomes.filter(({ run }) => hasPassed(run));
  const { added = [], rerun = [] } = Object.groupBy(passed, ({ isNew, replaces }) =>
    isNew || replaces.length > 0 ? "added" : "rerun",
  );
  const moved = rerun.filter(({ test, run }) => run.covers.some((path) => !test.covers.includes(path)));
  if (added.length + moved.length === 0) return undefined;
  return {
    added: added.map(({ test, run }) => ({ ...test, covers: run.covers })),
    retired: added.flatMap(({ replaces }) => replaces.map(({ id }) => id)),
    covers: Object.fromEntries(moved.map(({ test, run }) => [test.id, run.covers])),
  };
}
