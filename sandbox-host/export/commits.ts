import type { Author, Stamp } from "../../worker/protocol/export.ts";
import type { Git } from "../workspace/git.ts";

export type Merge = { tree: string; conflicts: string[] };

export const treeOf = (git: Git, revision: string) => git.hash('git rev-parse "$1^{tree}"', { values: [revision] });

export const isAncestor = async (git: Git, commit: string, of: string) =>
  (await git.hash('git merge-base --is-ancestor "$1" "$2" && echo yes || true', { values: [commit, of] })) === "yes";

/**
 * Applies to `ours` what changed from `base` to `theirs`, and touches no workspace. Undo and restore make ancestry a
 * poor guide to the base, so it is given. Where there are conflicts, the tree holds their markers.
 */
export async function mergeTrees(git: Git, base: string, ours: string, theirs: string): Promise<Merge> {
  const script = `
    if git diff-tree --quiet -r "$1" "$2"; then printf '%s\\0' "$(git rev-parse "$3^{tree}")"; exit; fi
    base=$(git commit-tree -m base "$1^{tree}")
    ours=$(git commit-tree -p "$base" -m ours "$2^{tree}")
    theirs=$(git commit-tree -p "$base" -m theirs "$3^{tree}")
    git merge-tree --write-tree --name-only --no-messages -z "$ours" "$theirs" || test $? = 1`;
  const [tree = "", ...conflicts] = await git.list(script, { values: [base, ours, theirs] });
  return { tree, conflicts };
}

/** A commit in the user's name, on no branch. */
export function commitAs(git: Git, author: Author, { message, at }: Stamp, tree: string, parents: string[]) {
  const script = `
    export GIT_AUTHOR_NAME="$1" GIT_AUTHOR_EMAIL="$2" GIT_AUTHOR_DATE="@$3 +0000"
    export GIT_COMMITTER_NAME="$1" GIT_COMMITTER_EMAIL="$2"
    shift 3
    git commit-tree "$@"`;
  const values = [author.name, author.email, `${at}`, ...parents.flatMap((parent) => ["-p", parent]), `${tree}^{tree}`];
  return git.hash(script, { values, input: `${message}\n` });
}
