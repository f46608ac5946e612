import { MAX_TESTS_PER_CHANGE, TestDraft } from "../../../worker/protocol/api/acceptance-tests.ts";
import { failedStepOf, hasPassed, OBSTACLES } from "../../check/tests/run-test.ts";
import { failedBefore, firstNewStep, type TestOutcome } from "../../check/tests/turn-tests.ts";
import { ToolRefusal, type Tools } from "../../codex/tools.ts";
import { FROM_THE_APP, shortened } from "./describe.ts";
import type { ToolContext } from "./tool-context.ts";

const MAX_OUTLINE_CHARS = 8_000;

function describeOutcome(outcome: TestOutcome, context: ToolContext): string {
  const { run, before } = outcome;
  const failed = failedStepOf(run);
  if (run.obstacle === OBSTACLES.stopped) return context.describeServer(40);
  if (run.obstacle)
    return `Not run, as ${run.obstacle}.${run.obstacle === OBSTACLES.held ? ` ${context.whyHeld}.` : ""}`;
  if (failed)
    return "FAILED. Mend the app, or submit a better test under the same title. A failing test sets your change aside.";
  if (run.isUnconfirmed)
    return "Not kept: it saves something, and does not read that back. After the save, add {reload: true} and an expectation.";
  if (before?.obstacle) return `Passed, but could not run on the earlier version, as ${before.obstacle}.`;
  return failedBefore(outcome)
    ? `Passed, and fails without your change${before ? ` at ${JSON.stringify(run.steps[firstNewStep(outcome)]?.text)}` : ""}, so it shows what is new.`
    : "Passed, but all its expectations hold without your change too. It is kept, and another test must show what is new.";
}

export function testTools(context: ToolContext): Pick<Tools, "add_test"> {
  const { pipeline, checking, report, showScreen } = context.deps;

  async function complete(given: TestDraft, replaces: string[]): Promise<TestDraft> {
    const { titles, earlier } = (await pipeline.begin()).tests;
    const unknown = replaces.find((title) => !titles.includes(title) && !earlier.some((test) => test.title === title));
    if (unknown !== undefined) throw new ToolRefusal(`There is no test called ${JSON.stringify(unknown)}.`);
    if (titles.filter((title) => title !== given.title && !replaces.includes(title)).length >= MAX_TESTS_PER_CHANGE)
      throw new ToolRefusal(
        `A change has at most ${MAX_TESTS_PER_CHANGE} tests. Replace one of: ${JSON.stringify(titles)}`,
      );
    const steps = given.steps.map((step) =>
      "switch_to" in step ? { switch_to: context.userNamed(step.switch_to) } : step,
    );
    // Whoever runs it later is on another page.
    if (!steps.slice(0, "switch_to" in (steps[0] ?? {}) ? 2 : 1).some((step) => "go_to" in step))
      steps.unshift({ go_to: (await pipeline.view).path });
    const { data, error } = TestDraft.safeParse({ ...given, steps, as: given.as && context.userNamed(given.as) });
    if (!data) throw new ToolRefusal(error.issues.map(({ message }) => message).join(". "));
    return data;
  }

  return {
    async add_test({ replaces: named = [], ...given }) {
      context.requireWriting();
      const replaces = [named].flat();
      const test = await complete(given, replaces);
      report({ status: "running", detail: `Testing: ${checking.redact(test.title)}` });
      const { tree, isAltered } = await context.runPreCommit();
      const outcome = await context.submitTest(tree, test, replaces);
      const { run, faults } = outcome;
      showScreen(run.steps.findLast(({ shot }) => shot)?.shot);
      context.step(`${hasPassed(run) ? "Test passed" : run.obstacle ? "Test not run" : "Test failed"}: ${test.title}`);
      const failed = run.obstacle ? undefined : failedStepOf(run);
      const others = faults.filter(({ kind }) => kind !== "failed_test");
      const refused = failed ? run.observed.exchanges.filter(({ status }) => status >= 400).slice(-5) : [];
      const details = [
        failed && `${failed.text}: ${failed.unmet}.`,
        others.length > 0 && `New faults on the way, which you must mend: ${JSON.stringify(others)}`,
        others.some(({ kind }) => kind.startsWith("refused")) &&
          "If a refusal is intended, add refused: true to its step.",
        refused.length > 0 && `Failed requests: ${JSON.stringify(refused)}`,
        failed &&
          run.outline &&
          `The page at ${run.observed.path}:\n${shortened(run.outline.replace(/ \[ref=\w+\]/g, ""), MAX_OUTLINE_CHARS)}`,
      ].filter(Boolean);
      const lines = [
        isAltered &&
          "Your files were formatted or the lock file updated first, so read a file again before you patch it.",
        describeOutcome(outcome, context),
        outcome.before &&
          hasPassed(outcome.before) &&
          replaces.length > 0 &&
          "Every step passes without your change too, so it replaces no earlier change's test. Those must still pass.",
        details.length > 0 && FROM_THE_APP,
        ...details,
      ];
      return { text: checking.redact(lines.filter(Boolean).join("\n")) };
    },
  };
}
