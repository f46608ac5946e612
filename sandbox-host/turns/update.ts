import type { TurnOutcome, TurnRequest } from "../../worker/protocol/turns.ts";
import type { Incoming } from "../exchange/incoming.ts";
import { askToResolve, beyondUpdate, fetchUpdate, namedConflicts, refuseUnresolved } from "../exchange/update.ts";
import { shorten } from "../rule-edits/shorten.ts";
import type { CodexWork } from "./codex-work.ts";
import type { Draft, Report, Vet } from "./draft.ts";
import { refuseProtectedChanges } from "./protected-paths.ts";

type Needs = {
  incoming: Incoming;
  draft: Draft;
  codex: CodexWork;
  tokenFor(url: string): Promise<string | undefined>;
  report: Report;
  signal: AbortSignal;
};

/** Merges the repository's latest commits. Conflicts go to Codex only if `mayResolve`, and never to the app. */
export async function updateTurn(needs: Needs, request: TurnRequest, mayResolve: boolean): Promise<TurnOutcome> {
  const { incoming, draft, codex, tokenFor, report, signal } = needs;
  const unchanged = (reply: string): TurnOutcome => ({ kind: "unchanged", madeBy: "update", reply });
  if (!request.upstream) return unchanged("This project did not come from a git repository.");
  report({ status: "working", detail: "Fetching the latest commits" });
  const token = await tokenFor(request.upstream.url);
  const update = await fetchUpdate(incoming, draft.base, { ...request.upstream, token }, signal);
  if (!update) return unchanged("The repository has nothing new.");
  const hasConflicts = update.conflicts.length > 0;
  if (hasConflicts && !mayResolve) return { kind: "update_conflict", files: namedConflicts(update) };
  if (hasConflicts) await codex.meter.grant();

  await draft.begin();
  const vet: Vet = async (changes, tree) => {
    await refuseUnresolved(incoming.git, update, tree, changes);
    refuseProtectedChanges(beyondUpdate(update, changes), request.guidance.protected_paths);
  };
  const { last, repairs, summary, notes } = hasConflicts
    ? await codex.change({ ...request, text: askToResolve(update) }, update.tree, vet)
    : { last: await draft.attempt(update, vet), repairs: 0, summary: "", notes: [] };
  return draft.conclude(last, {
    madeBy: "update",
    title: shorten(`Update from ${update.branch}`),
    summary: `Brought in the latest commits of ${update.branch}, and kept your changes.\n\n${summary}`.trim(),
    upstream: update.upstream,
    repairs,
    notes,
  });
}
