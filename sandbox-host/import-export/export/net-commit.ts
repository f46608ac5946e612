import type { Attempt, PushRequest } from "../../../worker/protocol/api/export.ts";
import { AppError } from "../../../worker/protocol/common/errors.ts";
import type { Git } from "../../source/git.ts";
import { baseWith, commitAs, EMPTY_TREE, exportableTree, isAncestor, mergeTrees, treeOf } from "../commits.ts";

const MAX_NAMED_FILES = 5;
/** A branch is searched this far back for our last commit. */
const MAX_COMMITS_SEARCHED = 5_000;

export async function lastExportOn(git: Git, tip: string, { earlier, author }: PushRequest) {
  const log = await git.text(`git log -n ${MAX_COMMITS_SEARCHED} --format='%at %ae' "$1"`, { values: [tip] });
  const stamps = log.split("\n");
  const isOurs = ({ at }: Attempt) => stamps.includes(`${at} ${author.email}`);
  // The fallback matches by time alone, because the earlier export may have used another account's token.
  return earlier.findLast(isOurs) ?? earlier.findLast(({ at }) => stamps.some((line) => line.startsWith(`${at} `)));
}

export const isCommitOf = async (git: Git, commit: string, attempt: Attempt | undefined) =>
  (await git.hash('git log -n 1 --format=%at "$1"', { values: [commit] })) === `${attempt?.at}`;

async function mergeCleanly(git: Git, base: string, ours: string, theirs: string) {
  const { tree, conflicts } = await mergeTrees(git, base, ours, theirs);
  if (conflicts.length === 0) return tree;
  const files = conflicts.slice(0, MAX_NAMED_FILES).join(", ");
  throw new AppError(
    "conflict",
    `Someone has changed the same lines on GitHub (${files}), so nothing was pushed. Their work and yours are both safe. Undo your change to those lines, or download the patch and give it to them.`,
  );
}

/** Puts everything new since `last` on top of `tip` as one commit, so that no undone change is in the history. */
export async function netCommit(git: Git, order: PushRequest, tip: string, last: Attempt | undefined) {
  const { base, hasAncestry, author } = order;
  const exportable = (version: string) => exportableTree(git, order, version);
  const head = await exportable(order.head);
  const holdsBase = hasAncestry && (await isAncestor(git, base, tip));
  // Going back to before an update must not take the team's own commits out of the branch.
  const wentBack = last && hasAncestry && last.base !== base && (await isAncestor(git, base, last.base));
  const wanted = wentBack ? await mergeCleanly(git, base, last.base, head) : head;
  // If the branch already has the base, only our own work is compared, as the team may have built on it since.
  const isOnBase = !wentBack && (last === order.merged || (holdsBase && last?.base !== base));
  const sent = last && (isOnBase ? await baseWith(git, base, last) : last.head);
  // A branch that someone else began, for example with a README, has none of the app yet.
  const exported = sent ? await exportable(sent) : holdsBase ? base : EMPTY_TREE;
  const tree = await mergeCleanly(git, exported, tip, wanted);
  const tipTree = await treeOf(git, tip);
  const parents = hasAncestry && !holdsBase ? [tip, base] : [tip];
  return tree === tipTree && parents.length === 1 ? tip : commitAs(git, author, order, tree, parents);
}
