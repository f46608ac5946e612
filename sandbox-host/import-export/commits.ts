import type { CommitAuthor, Exported, NetChange, Stamp } from "../../worker/protocol/api/export.ts";
import type { Git } from "../source/git.ts";

export type Merge = { tree: string; conflicts: string[] };

export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

export const treeOf = (git: Git, revision: string) => git.hash('git rev-parse "$1^{tree}"', { values: [revision] });

export const isAncestor = async (git: Git, commit: string, of: string) =>
  (await git.hash('git merge-base --is-ancestor "$1" "$2" && echo yes || true', { values: [commit, of] })) === "yes";

/**
 * Applies to `ours` what changed from `base` to `theirs`, without touching a workspace. The caller gives the base,
 * because undo and restore make ancestry a poor guide. If there are conflicts, the tree holds their markers.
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

/** Returns a version's tree without its private .env files, except those that engineers already have in `shared`. */
export function withoutSecrets(git: Git, version: string, shared: string): Promise<string> {
  const script = `
    export GIT_INDEX_FILE="$(mktemp -u "$GIT_DIR/export.XXXXXX")"
    trap 'rm -f "$GIT_INDEX_FILE"' EXIT
    git read-tree "$1"
    git diff-index --cached -z --name-only --no-renames --diff-filter=A "$2" -- ':(glob)**/.env' ':(glob)**/.env*.local' > "$GIT_INDEX_FILE.list"
    git update-index -z --force-remove --stdin < "$GIT_INDEX_FILE.list"
    rm "$GIT_INDEX_FILE.list"
    git write-tree`;
  return git.hash(script, { values: [version, shared] });
}

/** Returns a commit of `base` with our exported work merged in. A conflict means that `base` has moved past it. */
export async function baseWith(git: Git, base: string, exported: Exported | undefined): Promise<string> {
  if (!exported) return base;
  const work = await withoutSecrets(git, exported.head, exported.base);
  const { tree, conflicts } = await mergeTrees(git, exported.base, base, work);
  return conflicts.length > 0 ? base : git.hash('git commit-tree -p "$1" -m merged "$2"', { values: [base, tree] });
}

export const exportableTree = (git: Git, { hasAncestry, base }: NetChange, version: string) =>
  withoutSecrets(git, version, hasAncestry ? base : EMPTY_TREE);

/** Creates a commit in the user's name, on no branch. */
export function commitAs(git: Git, author: CommitAuthor, { message, at }: Stamp, tree: string, parents: string[]) {
  const script = `
    export GIT_AUTHOR_NAME="$1" GIT_AUTHOR_EMAIL="$2" GIT_AUTHOR_DATE="@$3 +0000"
    export GIT_COMMITTER_NAME="$1" GIT_COMMITTER_EMAIL="$2"
    shift 3
    git commit-tree "$@"`;
  const values = [author.name, author.email, `${at}`, ...parents.flatMap((parent) => ["-p", parent]), `${tree}^{tree}`];
  return git.hash(script, { values, input: `${message}\n` });
}
