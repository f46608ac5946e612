import type * as z from "zod";
import { PullProse, ReviewAnswer } from "../../worker/protocol/api/pull-request.ts";
import type { Task, TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import { askForDescription, askForReview } from "../codex/instructions.ts";
import type { Exports } from "../import-export/export/exports.ts";
import type { ChangePipeline } from "./change-pipeline.ts";
import type { CodexWork } from "./codex-work.ts";

/** The diff is cut here, since Codex can read the files for the rest. */
const MAX_DIFF_CHARS = { describe: 40_000, review: 200_000 };
const MAX_FINDINGS = 20;

type Deps = { exports: Exports; pipeline: ChangePipeline; codex: CodexWork };

function objectIn<Value>(answer: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.parse(JSON.parse(answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1)));
  } catch {
    return undefined;
  }
}

/** Has Codex write a pull request's prose. What was checked always comes from our records, never from Codex. */
export async function describeTurn(
  { exports, pipeline, codex }: Deps,
  request: TurnRequest,
  { selection, changes, commits }: Extract<Task, { type: "describe" }>,
): Promise<TurnOutcome> {
  await codex.meter.grant();
  const { diff, examples } = await exports.facts(selection);
  const facts = { changes, commits, examples, diff: diff.slice(0, MAX_DIFF_CHARS.describe).toWellFormed() };
  const { summary } = await codex.answer({ ...request, text: askForDescription(facts) }, pipeline.base);
  return { kind: "described", draft: objectIn(summary, PullProse) };
}

/** The review is made in a fresh conversation, since an author reads what they meant to write. */
export async function reviewTurn(
  { exports, pipeline, codex }: Deps,
  request: TurnRequest,
  { selection, titles }: Extract<Task, { type: "review" }>,
): Promise<TurnOutcome> {
  await codex.meter.grant();
  const { diff, files } = await exports.facts(selection);
  const text = askForReview({ titles, files, diff: diff.slice(0, MAX_DIFF_CHARS.review).toWellFormed() });
  const unknowing = { changedMeanwhile: [], earlierAttachments: [], lastVerdict: undefined };
  const { summary } = await codex.answerAfresh({ ...request, ...unknowing, text, effort: "thorough" }, pipeline.base);
  const review = objectIn(summary, ReviewAnswer);
  return { kind: "reviewed", findings: review?.findings.slice(0, MAX_FINDINGS) };
}
