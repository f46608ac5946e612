import { AppError } from "../../../worker/protocol/common/errors.ts";
import type { Selection, Staged } from "../../../worker/protocol/host/exports.ts";
import type { Git } from "../../source/git.ts";
import { applyDelta } from "../../source/merge.ts";
import { commitOn, EMPTY_TREE, isAncestor, withMerged, withoutSecrets } from "../commits.ts";

const BEHIND_THE_BRANCH =
  "The app has gone back to before an update that is on GitHub already, and does not fit that. Update from the repository first.";

/** Returns two new commits: what the repository has, and on top of that what an export sends. */
export async function stage(git: Git, { head, base, hasAncestry, merged, edits, synced }: Selection): Promise<Staged> {
  let from = await withMerged(git, base, merged);
  let to = head;
  // Going back to before an update must not take the team's own commits out of the branch.
  const wentBack = synced && hasAncestry && synced.base !== base && (await isAncestor(git, base, synced.base));
  const moves = wentBack ? [{ from, to: synced.from, whyNot: BEHIND_THE_BRANCH }] : [];
  // The team's work is put back last, since it may build on that later base.
  const { held = [], lacking = [] } = Object.groupBy(edits, ({ isTeams }) => (isTeams ? "lacking" : "held"));
  for (const { whyNot, ...delta } of [...held, ...moves, ...lacking]) {
    const edited = await applyDelta(git, to, delta, { isBold: true });
    if (!edited) throw new AppError("conflict", whyNot);
    to = edited;
  }
  if (wentBack) [base, from] = [synced.base, synced.from];
  const shared = hasAncestry ? base : EMPTY_TREE;
  from = await commitOn(git, head, await withoutSecrets(git, from, shared));
  return { base, from, to: await commitOn(git, from, await withoutSecrets(git, to, shared)) };
}
