import type { PickedElement } from "../../worker/protocol/api/elements.ts";
import { shorten } from "../../worker/protocol/common/shorten.ts";
import type { TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { GitScripts } from "../source/git.ts";
import type { History } from "../source/history.ts";
import { TurnFailure } from "../turn-failure.ts";
import { captionOf } from "./captions.ts";
import type { ChangePipeline, Validate } from "./change-pipeline.ts";
import type { CodexWork } from "./codex-work.ts";
import { followElement } from "./elements.ts";
import { type Plan, planByRule, ruleOfText } from "./planner.ts";
import type { PreCommit } from "./pre-commit.ts";
import { refuseProtectedChanges } from "./protected-paths.ts";
import type { Rule } from "./rule-thread.ts";

const NOBODY_PAYS = ["no_credential", "message_limit", "demo_budget"];

type Deps = {
  git: GitScripts;
  history: History;
  pipeline: ChangePipeline;
  preCommit: PreCommit;
  codex: CodexWork;
  signal: AbortSignal;
};

/**
 * This is the task of a turn that changes the app on request. Without a task, the message's text says what is wanted.
 */
export type ChangeTask = Extract<TurnRequest["task"], Rule>;

function elementsOf(task: ChangeTask | undefined): PickedElement[] | undefined {
  if (task && "element" in task) return [task.element];
  return task && "elements" in task ? task.elements : undefined;
}

function withElements(task: ChangeTask, elements: PickedElement[]): Rule {
  if ("element" in task) return { ...task, element: elements[0] ?? task.element };
  return "elements" in task ? { ...task, elements } : task;
}

/**
 * Only this function decides whether a request needs a model. It tries a rule, then Codex, then an unquoted text edit.
 */
export async function changeApp(deps: Deps, request: TurnRequest, task: ChangeTask | undefined): Promise<TurnOutcome> {
  const { git, history, pipeline, preCommit, codex, signal } = deps;
  const { text, attachments, guidance } = request;
  // Only a model can look at an image.
  const planBy = async (rule: Rule | undefined): Promise<Plan> =>
    rule && attachments.length === 0 ? planByRule(git, pipeline.base, rule, signal) : { kind: "needs_model" };
  const validate: Validate = (changes) => refuseProtectedChanges(changes, guidance.protected_paths);

  const pointedAt = elementsOf(task) ?? request.elements;
  const elements = await Promise.all(pointedAt.map((element) => followElement(history, request.askedAt, element)));
  // An element that has gone keeps its old mark, which no longer fits, so that it is not looked for by its text.
  const current = elements.map((element, index) => (element.source ? element : (pointedAt[index] ?? element)));
  const rule = task ? withElements(task, current) : ruleOfText(text, current);
  let plan = await planBy(rule);
  if (plan.kind === "needs_model") {
    try {
      await codex.meter.grant();
    } catch (error) {
      if (!(error instanceof TurnFailure) || !NOBODY_PAYS.includes(error.reason)) throw error;
      error.miss = plan.miss;
      plan = await planBy(rule ? undefined : { type: "unquoted", text, elements: current });
      if (plan.kind === "needs_model") throw error;
    }
  }
  if (plan.kind === "reply") return plan.outcome;
  if (plan.kind === "edit") {
    // The edit shows at once, while the formatter starts.
    await pipeline.waitForApp();
    const early = preCommit.formatters.length > 0 && pipeline.showIfSafe(plan.tree, validate);
    const formatting = preCommit.format(pipeline.base, plan.tree);
    await Promise.allSettled([early, formatting]);
    const attempt = await pipeline.attempt({ ...plan, tree: await formatting }, validate);
    return pipeline.conclude(attempt, { ...plan, caption: await captionOf(history, request, attempt) });
  }

  await pipeline.begin();
  const { last, trailers, ...details } = await codex.change(
    { ...request, elements: pointedAt },
    pipeline.base,
    validate,
  );
  const caption = await captionOf(history, request, last, trailers);
  return pipeline.conclude(last, { madeBy: "codex", title: shorten(text), caption, ...details });
}
