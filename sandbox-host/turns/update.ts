import type { TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { StagingRepo } from "../import-export/staging-repo.ts";
import { askToResolve, beyondUpdate, fetchUpdate, namedConflicts, refuseUnresolved } from "../import-export/update.ts";
import { shorten } from "../rule-edits/shorten.ts";
import type { ChangePipeline, Report, Validate } from "./change-pipeline.ts";
import type { CodexWork } from "./codex-work.ts";
import { refuseProtectedChanges } from "./protected-paths.ts";

type Deps = {
  incoming: StagingRepo;
  pipeline: ChangePipeline;
  codex: CodexWork;
  tokenFor(url: string): Promise<string | undefined>;
  report: Report;
  signal: AbortSignal;
};

/** Merges the repository's latest commits. Conflicts go to Codex only if `mayResolve`, and never to the app. */
export async function updateTurn(deps: Deps, request: TurnRequest, mayResolve: boolean): Promise<TurnOutcome> {
  const { incoming, pipeline, codex, tokenFor, report, signal } = deps;
  const unchanged = (reply: string): TurnOutcome => ({ kind: "unchanged", madeBy: "update", reply });
  if (!request.upstream) return unchanged("This project did not come from a git repository.");
  report({ status: "working", detail: "Fetching the latest commits" });
  const token = await tokenFor(request.upstream.url);
  const update = await fetchUpdate(incoming, pipeline.base, { ...request.upstream, token }, signal);
  if (!update) return unchanged("The repository has nothing new.");
  const hasConflicts = update.conflicts.length > 0;
  if (hasConflicts && !mayResolve) return { kind: "update_conflict", files: namedConflicts(update) };
  if (hasConflicts) await codex.meter.grant();

  await pipeline.begin();
  const validate: Validate = async (changes, tree) => {
    await refuseUnresolved(incoming.git, update, tree, changes);
    refuseProtectedChanges(beyondUpdate(update, changes), request.guidance.protected_paths);
  };
  const { last, repairs, summary, notes } = hasConflicts
    ? await codex.change({ ...request, text: askToResolve(update) }, update.tree, validate)
    : { last: await pipeline.attempt(update, validate), repairs: 0, summary: "", notes: [] };
  return pipeline.conclude(last, {
    madeBy: "update",
    title: shorten(`Update from ${update.branch}`),
    summary: `Brought in the latest commits of ${update.branch}, and kept your changes.\n\n${summary}`.trim(),
    upstream: update.upstream,
    repairs,
    notes,
  });
}
