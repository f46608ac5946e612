import type { BranchState, Pulled } from "../../worker/protocol/host/exports.ts";
import type { Tree } from "../source/files.ts";
import { mergeTrees } from "../source/merge.ts";
import { commitOn, lastSync, treeOf, withoutSecrets } from "./commits.ts";
import { explainFetch } from "./import/from-git.ts";
import { inspect } from "./import/import-project.ts";
import { FETCH_BRANCH, openRemote } from "./remote.ts";
import type { StagingRepo } from "./staging-repo.ts";

const MAX_LISTED_COMMITS = 500;

/** The branch went from `before` to `synced.to`, and its base from `baseBefore` to `synced.base`. */
type News = { before: Tree; baseBefore: Tree; synced: NonNullable<Pulled["synced"]>; commits: string[] };

type Source = { url: string; token?: string | undefined; pull: BranchState };

/** Fetches what others have added to a pull request's branch. Returns undefined if that is nothing. */
export async function fetchPullBranch(
  incoming: StagingRepo,
  { url, token, pull }: Source,
  { ours, upstream }: { ours: string; upstream: string },
  signal: AbortSignal,
): Promise<News | undefined> {
  const { git } = incoming;
  const fetched = await (await openRemote(incoming, url, token)).run(FETCH_BRANCH, [url, pull.name], signal);
  if (/couldn't find remote ref/.test(fetched.errors)) return undefined;
  if (!fetched.succeeded) throw explainFetch(fetched.errors, token !== undefined);
  await incoming.run("git update-ref refs/heads/imported refs/heads/theirs");
  await inspect(incoming, null);
  const tip = await incoming.take("theirs");
  const { sync } = await lastSync(git, tip, pull);
  if (!sync || tip === pull.synced?.tip) return undefined;
  const before = await withoutSecrets(git, sync.to, sync.from);
  const isKnownByFiles = sync !== pull.synced || !pull.synced.tip;
  if (isKnownByFiles && before === (await treeOf(git, tip))) return undefined;

  // Engineers may have merged the base into the branch, which is not their own work.
  const base = (await git.hash('git merge-base "$1" "$2" || true', { values: [tip, upstream] })) || sync.base;
  const rebased = await mergeTrees(git, sync.from, before, base);
  const start = await commitOn(git, ours, rebased.conflicts.length > 0 ? before : rebased.tree);
  const listed = await git.text(`git rev-list -n ${MAX_LISTED_COMMITS} "$1" "^$2"`, { values: [tip, base] });
  return {
    before,
    baseBefore: sync.from,
    synced: { base, from: base, to: await commitOn(git, start, tip), tip },
    commits: listed.split("\n").filter(Boolean),
  };
}
