import { PullProse } from "../../worker/protocol/api/pull-request.ts";
import type { Task, TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import { askForDescription } from "../codex/instructions.ts";
import type { Exports } from "../import-export/export/exports.ts";
import type { ChangePipeline } from "./change-pipeline.ts";
import type { CodexWork } from "./codex-work.ts";

/** The diff is cut here, since Codex can read the files for the rest. */
const MAX_DIFF_CHARS = 40_000;

type Deps = { exports: Exports; pipeline: ChangePipeline; codex: CodexWork };

function draftIn(answer: string): PullProse | undefined {
  try {
    return PullProse.parse(JSON.parse(answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1)));
  } catch {
    return undefined;
  }
}

/** Has Codex write a pull request's prose. What was checked always comes from our records, never from Codex. */
export async function describeTurn(
  { exports, pipeline, codex }: Deps,
  request: TurnRequest,
  { net, changes }: Extract<Task, { type: "describe" }>,
): Promise<TurnOutcome> {
  await codex.meter.grant();
  const { diff } = await exports.facts(net);
  const text = askForDescription({ changes, diff: diff.slice(0, MAX_DIFF_CHARS).toWellFormed() });
  const { summary } = await codex.answer({ ...request, text }, pipeline.base);
  return { kind: "described", draft: draftIn(summary) };
}
