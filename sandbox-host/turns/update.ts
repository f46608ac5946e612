import { shorten } from "../../worker/protocol/common/shorten.ts";
import type { TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { Exports } from "../import-export/export/exports.ts";
import type { StagingRepo } from "../import-export/staging-repo.ts";
import { askToResolve, beyondUpdate, fetchUpdate, namedConflicts, refuseUnresolved } from "../import-export/update.ts";
import type { ChangePipeline, Report, Validate } from "./change-pipeline.ts";
import type { CodexWork } from "./codex-work.ts";
import { refuseProtectedChanges } from "./protected-paths.ts";

type Deps = {
  incoming: StagingRepo;
  exports: Pick<Exports, "fetch">;
  pipeline: ChangePipeline;
  codex: CodexWork;
  tokenFor(url: string): Promise<string | undefined>;
  report: Report;
  signal: AbortSignal;
};

/** Merges the repository's latest commits. Conflicts go to Codex only if `mayResolve`, and never to the app. */
export async function updateTurn(deps: Deps, request: TurnRequest, mayResolve: boolean): Promise<TurnOutcome> {
  const { incoming, exports, pipeline, codex, tokenFor, report, signal } = deps;
  const unchanged = (reply: string): TurnOutcome => ({ kind: "unchanged", madeBy: "update", reply });
  if (!request.upstream) return unchanged("This project did not come from a git repository.");
  report({ status: "working", detail: "Fetching the latest commits" });
  const token = await tokenFor(request.upstream.url);
  const { exported = [], pull } = request.upstream;
  await exports.fetch([...exported, pull?.synced, ...(pull?.attempts ?? [])]);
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
  const { branch, hasMoved, pulled, upstream } = update;
  const brought = [
    pulled && "your engineers' commits to the pull request",
    hasMoved && `the latest commits of ${branch}`,
  ];
  return pipeline.conclude(last, {
    madeBy: "update",
    title: shorten(hasMoved ? `Update from ${branch}` : "Update from the pull request"),
    summary: `Brought in ${brought.filter(Boolean).join(" and ")}, and kept your changes.\n\n${summary}`.trim(),
    upstream,
    pulled,
    repairs,
    notes,
  });
}
