import { JSONRPCServer } from "json-rpc-2.0";
import type { TurnOutcome, TurnRequest } from "../../worker/protocol/turns.ts";
import { shorten } from "../rule-edits/shorten.ts";
import { parseTextRequest } from "../rule-edits/text/request.ts";
import { apart } from "../sandbox/threads.ts";
import type { Tree } from "../source/files.ts";
import type { GitScripts } from "../source/git.ts";
import type { History } from "../source/history.ts";
import { TurnFailure } from "../turn-failure.ts";
import type { CodexWork } from "./codex-work.ts";
import type { Draft, Vet } from "./draft.ts";
import { followElement } from "./elements.ts";
import { refuseProtectedChanges } from "./protected-paths.ts";
import type { default as planInThread, Rule } from "./rule-thread.ts";
import type { Tidy } from "./tidy.ts";

/** By then Codex would have been quicker. */
const MAX_PLANNING_MS = 30_000;
/** Writing at the chosen places finds them again, and then parses each changed file once more. */
const limitFor = (rule: Rule) => ("places" in rule ? 3 : 1) * MAX_PLANNING_MS;

const NOBODY_PAYS = ["no_credential", "message_limit", "demo_budget"];

type Needs = { git: GitScripts; history: History; draft: Draft; tidy: Tidy; codex: CodexWork; signal: AbortSignal };
type Plan = Awaited<ReturnType<typeof planInThread>>;

/** The task of a turn that changes the app on request. Without one, its text says what is wanted. */
export type ChangeTask = Extract<TurnRequest["task"], Rule>;

export async function planByRule(
  git: GitScripts,
  head: Tree,
  rule: Rule,
  stopped: AbortSignal,
  limitMs = limitFor(rule),
) {
  const { port1: port, port2: ours } = new MessageChannel();
  const thread = new JSONRPCServer({ errorListener: () => {} });
  thread.addMethod("git", ([script, input]) => git.bytes(script, input));
  ours.on("message", async (request) => ours.postMessage(await thread.receive(request)));
  const deadline = AbortSignal.timeout(limitMs);
  const options = { signal: AbortSignal.any([stopped, deadline]), transferList: [port] };
  return apart<typeof planInThread>(import.meta.resolve("./rule-thread.ts"), { rule, head, port }, options)
    .catch((error): Plan => {
      if (!deadline.aborted && error.code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      return { kind: "needs_model", miss: { type: "search_too_slow" } };
    })
    .finally(() => ours.close());
}

/** The one place that decides whether a request needs a model: a rule if one fits, then Codex, then a guess. */
export async function changeApp(
  needs: Needs,
  request: TurnRequest,
  task: ChangeTask | undefined,
): Promise<TurnOutcome> {
  const { git, history, draft, tidy, codex, signal } = needs;
  const { text, attachments, guidance } = request;
  // Only a model can look at an image.
  const planBy = async (rule: Rule | undefined): Promise<Plan> =>
    rule && attachments.length === 0 ? planByRule(git, draft.base, rule, signal) : { kind: "needs_model" };
  const vet: Vet = (changes) => refuseProtectedChanges(changes, guidance.protected_paths);

  const typed = task ? undefined : parseTextRequest(text);
  const element = task && "element" in task ? await followElement(history, request.askedAt, task.element) : undefined;
  const current = task && element?.source ? { ...task, element, pagePath: request.pagePath } : task;
  let plan = await planBy(typed ? { type: "replace_text", ...typed } : current);
  if (plan.kind === "needs_model") {
    try {
      await codex.meter.grant();
    } catch (error) {
      if (!(error instanceof TurnFailure) || !NOBODY_PAYS.includes(error.reason)) throw error;
      error.miss = plan.miss;
      plan = await planBy(task || typed ? undefined : { type: "unquoted", text });
      if (plan.kind === "needs_model") throw error;
    }
  }
  if (plan.kind === "reply") return plan.outcome;
  if (plan.kind === "edit") {
    await draft.begin();
    // The edit shows at once, while the formatter starts.
    const early = tidy.formatters.length > 0 && draft.tryOut(plan.tree, vet);
    const formatting = tidy.format(draft.base, plan.tree);
    await Promise.allSettled([early, formatting]);
    return draft.conclude(await draft.attempt({ tree: await formatting }, vet), plan);
  }

  await draft.begin();
  const elements = task && "element" in task ? [task.element] : request.elements;
  const { last, ...said } = await codex.change({ ...request, elements }, draft.base, vet);
  return draft.conclude(last, { madeBy: "codex", title: shorten(text), ...said });
}
