import { JSONRPCServer } from "json-rpc-2.0";
import type { PickedElement } from "../../worker/protocol/api/elements.ts";
import { parseTextRequest } from "../rule-edits/text/request.ts";
import { runInWorker } from "../sandbox/threads.ts";
import type { Tree } from "../source/files.ts";
import type { GitScripts } from "../source/git.ts";
import type { default as planInThread, Rule } from "./rule-thread.ts";

/** After this long, Codex would have been quicker. */
const MAX_PLANNING_MS = 30_000;
/** Writing at the chosen hits takes longer, since it finds them again and then parses each changed file once more. */
const limitFor = (rule: Rule) => ("places" in rule ? 3 : 1) * MAX_PLANNING_MS;

export type Plan = Awaited<ReturnType<typeof planInThread>>;

export function ruleOfText(text: string, elements: PickedElement[] = []): Rule | undefined {
  const typed = parseTextRequest(text);
  if (!typed) return undefined;
  return elements.length > 0
    ? { type: "replace_in_selection", elements, ...typed }
    : { type: "replace_text", ...typed };
}

/** Works out what a rule makes of a tree, in a thread. Neither the app nor the history changes. */
export function planByRule(git: GitScripts, head: Tree, rule: Rule, stopped: AbortSignal, limitMs = limitFor(rule)) {
  const { port1: port, port2: ours } = new MessageChannel();
  const thread = new JSONRPCServer({ errorListener: () => {} });
  thread.addMethod("git", ([script, input]) => git.bytes(script, input));
  ours.on("message", async (request) => ours.postMessage(await thread.receive(request)));
  const deadline = AbortSignal.timeout(limitMs);
  const options = { signal: AbortSignal.any([stopped, deadline]), transferList: [port] };
  return runInWorker<typeof planInThread>(import.meta.resolve("./rule-thread.ts"), { rule, head, port }, options)
    .catch((error): Plan => {
      if (!deadline.aborted && error.code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      return { kind: "needs_model", miss: { type: "search_too_slow" } };
    })
    .finally(() => ours.close());
}
