import { Files, type TextFile, type Tree } from "./files.ts";
import type { GitScripts } from "./git.ts";
import { mergeEdits } from "./merge-edits.ts";

export type Merge = { tree: Tree; conflicts: string[] };

/**
 * Applies to `ours` what changed from `base` to `theirs`, without touching a workspace. The caller gives the base,
 * because undo and restore make ancestry a poor guide. If there are conflicts, the tree holds their markers.
 */
export async function mergeTrees(git: GitScripts, base: Tree, ours: Tree, theirs: Tree): Promise<Merge> {
  const script = `
    if git diff-tree --quiet -r "$1" "$2"; then printf '%s\\0' "$(git rev-parse "$3^{tree}")"; exit; fi
    base=$(git commit-tree -m base "$1^{tree}")
    ours=$(git commit-tree -p "$base" -m ours "$2^{tree}")
    theirs=$(git commit-tree -p "$base" -m theirs "$3^{tree}")
    git merge-tree --write-tree --name-only --no-messages -z "$ours" "$theirs" || test $? = 1`;
  const [tree = "", ...conflicts] = await git.list(script, { values: [base, ours, theirs] });
  return { tree, conflicts };
}

/** Applies a difference to a tree, also where git finds the edits too close. Returns undefined if they overlap. */
export async function applyDelta(
  git: GitScripts,
  tree: Tree,
  { from, to }: { from: Tree; to: Tree },
  { isBold = false } = {},
): Promise<Tree | undefined> {
  const byGit = await mergeTrees(git, from, tree, to);
  if (byGit.conflicts.length === 0) return byGit.tree;
  const sides: Map<string, string>[] = [];
  for (const side of [from, tree, to]) {
    const files = await new Files(git, side).read(byGit.conflicts);
    sides.push(new Map(files.map(({ path, content }) => [path, content])));
  }
  const merged: TextFile[] = [];
  for (const path of byGit.conflicts) {
    const [base, ours, theirs] = sides.map((side) => side.get(path));
    const hasAll = base !== undefined && ours !== undefined && theirs !== undefined;
    const content = hasAll ? mergeEdits(base, ours, theirs, isBold) : undefined;
    if (content === undefined) return undefined;
    merged.push({ path, content });
  }
  return new Files(git, byGit.tree).with(merged);
}
