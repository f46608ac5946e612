import type { Upstream } from "../../worker/protocol/api/export.ts";
import { type Change, changesBetween, type Tree } from "../source/files.ts";
import type { Git, GitScripts } from "../source/git.ts";
import { TurnFailure } from "../turn-failure.ts";
import { baseWith, mergeTrees, treeOf } from "./commits.ts";
import { fetchLatest } from "./latest.ts";
import { tookTooLong } from "./refusal.ts";
import type { StagingRepo } from "./staging-repo.ts";

const MAX_NAMED_FILES = 50;

/** An update is upstream's commits merged with the version `ours`. The tree holds the markers of any conflicts. */
export type Update = {
  ours: string;
  upstream: string;
  branch: string;
  tree: Tree;
  changes: Change[];
  conflicts: string[];
};

/** Finds the merge base. A squash hides our work from the ancestry, so it would look like the team's own change. */
async function commonStart(git: Git, { base, exported = [] }: Upstream, upstream: string): Promise<string> {
  let start = base;
  for (const sent of exported) {
    const withIt = await baseWith(git, base, sent);
    if (sent.isMerged || (await mergeTrees(git, start, upstream, withIt)).tree === (await treeOf(git, upstream)))
      start = withIt;
  }
  return start;
}

/** Returns undefined if upstream has nothing new. */
export function fetchUpdate(
  incoming: StagingRepo,
  ours: string,
  from: Upstream & { token?: string },
  stopped: AbortSignal,
) {
  const { git } = incoming;
  return incoming.use(stopped, tookTooLong, async (signal): Promise<Update | undefined> => {
    const { commit: upstream, ...fetched } = await fetchLatest(incoming, from, signal);
    if (upstream === from.base) return undefined;
    const { tree, conflicts } = await mergeTrees(git, await commonStart(git, from, upstream), ours, upstream);
    return { ours, upstream, branch: fetched.branch, tree, conflicts, changes: await changesBetween(git, ours, tree) };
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
