import { deltaOf, type Pulled, type Upstream } from "../../worker/protocol/host/exports.ts";
import { type Change, changesBetween, type Tree } from "../source/files.ts";
import type { Git, GitScripts } from "../source/git.ts";
import { applyDelta, mergeTrees } from "../source/merge.ts";
import { TurnFailure } from "../turn-failure.ts";
import { treeOf, withMerged } from "./commits.ts";
import { fetchLatest } from "./latest.ts";
import { fetchPullBranch } from "./pull-branch.ts";
import { tookTooLong } from "./refusal.ts";
import type { StagingRepo } from "./staging-repo.ts";

const MAX_NAMED_FILES = 50;

/** An update is the team's commits merged with the version `ours`. The tree holds the markers of any conflicts. */
export type Update = {
  ours: string;
  upstream: string;
  branch: string;
  hasMoved: boolean;
  pulled: Pulled | undefined;
  tree: Tree;
  changes: Change[];
  conflicts: string[];
};

/** Finds the merge base. A squash hides our work from the ancestry, so it would look like the team's own change. */
async function commonStart(git: Git, { base, exported = [] }: Upstream, upstream: string): Promise<Tree> {
  let start: Tree = base;
  for (const sent of exported) {
    const withIt = await withMerged(git, start, [sent]);
    if (sent.isMerged || (await mergeTrees(git, start, upstream, withIt)).tree === (await treeOf(git, upstream)))
      start = withIt;
  }
  return start;
}

/** Merges the pull request's branch, and then the imported one. Returns undefined if neither has anything new. */
export function fetchUpdate(
  incoming: StagingRepo,
  ours: string,
  from: Upstream & { token?: string },
  stopped: AbortSignal,
) {
  const { git } = incoming;
  const { pull, lacking = [] } = from;
  return incoming.use(stopped, tookTooLong, async (signal): Promise<Update | undefined> => {
    const { commit: upstream, branch } = await fetchLatest(incoming, from, signal);
    const news = pull && (await fetchPullBranch(incoming, { ...from, pull }, { ours, upstream }, signal));
    const hasMoved = upstream !== from.base;
    if (!hasMoved && !news && lacking.length === 0) return undefined;

    let start = await commonStart(git, from, upstream);
    // Whatever of the base comes with the branch is not merged a second time.
    if (news && lacking.length === 0)
      start = (await applyDelta(git, start, { from: news.baseBefore, to: news.synced.base })) ?? start;
    const ofBranch = news ? [{ from: news.before, to: news.synced.to }] : [];
    const ofBase = { from: start, to: upstream };
    // Commits that the app has lost may build on a later base, and what is new builds on them.
    const deltas = lacking.length > 0 ? [ofBase, ...lacking.map(deltaOf), ...ofBranch] : [...ofBranch, ofBase];
    let tree = ours;
    const conflicts = new Set<string>();
    for (const delta of deltas) {
      const merge = await mergeTrees(git, delta.from, tree, delta.to);
      tree = merge.tree;
      for (const path of merge.conflicts) conflicts.add(path);
    }
    const team = [...lacking, ...(news ? [news.synced.to] : [])];
    const pulled = team.length > 0 ? { team, synced: news?.synced, commits: news?.commits ?? [] } : undefined;
    const changes = await changesBetween(git, ours, tree);
    return { ours, upstream, branch, hasMoved, pulled, tree, conflicts: [...conflicts], changes };
  });
}

export const namedConflicts = ({ conflicts }: Update) => conflicts.slice(0, MAX_NAMED_FILES);

export const askToResolve = (update: Update) =>
  [
    "The team's latest commits have been merged into the workspace, and these files conflict with the user's changes:",
    ...namedConflicts(update).map((path) => `- ${JSON.stringify(path)}`),
    "Between <<<<<<< and ======= is the user's side, and between ======= and >>>>>>> the team's.",
    "Edit each file so that it keeps the intent of both, and remove every marker. You need neither git nor a network.",
    "A listed file without markers is binary, or was deleted or moved on one side: keep it or delete it, and say which.",
    "Leave the other files as they are, unless the merge needs it.",
  ].join("\n");

/** Returns the changes that neither came from upstream nor resolve one of its conflicts. */
export function beyondUpdate({ changes: merged, conflicts }: Update, changes: Change[]) {
  const entries = new Map(merged.map(({ path, entry }) => [path, entry]));
  return changes.filter(({ path, entry }) => entries.get(path) !== entry && !conflicts.includes(path));
}

// A file may have marker-like lines of its own, as Markdown does, so it must have more than either side had.
const LIST_MARKED = `
  count() { git cat-file blob "$1" 2> /dev/null | LC_ALL=C grep -acE '^(<{7}|={7}|>{7})([[:space:]]|$)' || true; }
  ours=$1 theirs=$2 merged=$3
  shift 3
  for path in "$@"; do
    now=$(count "$merged:$path")
    if [ "$now" -gt "$(count "$ours:$path")" ] && [ "$now" -gt "$(count "$theirs:$path")" ]; then printf '%s\\0' "$path"; fi
  done`;

/** Upstream becomes a parent of the version, so this refuses leftover markers and dropped upstream changes. */
export async function refuseUnresolved(git: GitScripts, update: Update, tree: Tree, changes: Change[]) {
  const { ours, upstream, conflicts } = update;
  if (conflicts.length === 0) return;
  const changed = new Set(changes.map(({ path }) => path));
  const dropped = update.changes
    .map(({ path }) => path)
    .filter((path) => !changed.has(path) && !conflicts.includes(path));
  const suspects = new Set([...conflicts, ...beyondUpdate(update, changes).map(({ path }) => path)]);
  const left = [...(await git.list(LIST_MARKED, { values: [ours, upstream, tree, ...suspects] })), ...dropped];
  if (left.length > 0) throw new TurnFailure("unresolved", left.join(", "));
}
