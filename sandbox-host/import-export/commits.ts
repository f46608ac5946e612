import type { BranchState, Delta, Staged, Stamp } from "../../worker/protocol/host/exports.ts";
import type { Tree } from "../source/files.ts";
import type { Git } from "../source/git.ts";
import { applyDelta } from "../source/merge.ts";

/** A branch is searched this far back for our commits. */
const MAX_COMMITS_SEARCHED = 5_000;

export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

export const treeOf = (git: Git, revision: string) => git.hash('git rev-parse "$1^{tree}"', { values: [revision] });

export const isAncestor = async (git: Git, commit: string, of: string) =>
  (await git.hash('git merge-base --is-ancestor "$1" "$2" && echo yes || true', { values: [commit, of] })) === "yes";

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

/** Returns `tree` with our exported work merged in. A conflict means that it has moved past that work. */
export async function withMerged(git: Git, tree: Tree, deltas: Delta[]): Promise<Tree> {
  for (const { from, to } of deltas)
    tree = (await applyDelta(git, tree, { from, to: await withoutSecrets(git, to, from) }, { isBold: true })) ?? tree;
  return treeOf(git, tree);
}

/** Creates a commit that only we see, on no branch. */
export const commitOn = (git: Git, parent: string, tree: Tree) =>
  git.hash('git commit-tree -p "$1" -m export "$2^{tree}"', { values: [parent, tree] });

/** Creates a commit in the user's name, on no branch. */
export function commitAs(git: Git, { author, subject, body, at }: Stamp, tree: Tree, parents: string[]) {
  const script = `
    export GIT_AUTHOR_NAME="$1" GIT_AUTHOR_EMAIL="$2" GIT_AUTHOR_DATE="@$3 +0000"
    export GIT_COMMITTER_NAME="$1" GIT_COMMITTER_EMAIL="$2"
    shift 3
    git commit-tree "$@"`;
  const values = [author.name, author.email, `${at}`, ...parents.flatMap((parent) => ["-p", parent]), `${tree}^{tree}`];
  return git.hash(script, { values, input: `${`${subject}\n\n${body}`.trim()}\n` });
}

/** Returns what a branch last had in common with the session. An attempt may have arrived without our knowing. */
export async function lastSync(git: Git, tip: string, { synced, attempts }: BranchState) {
  const log = await git.text(`git log -n ${MAX_COMMITS_SEARCHED} --format='%H %at %T %ae' "$1"`, { values: [tip] });
  const commits = log.split("\n").map((line) => line.split(" "));
  const commitsOf = ({ at, authors, tree }: BranchState["attempts"][number]) =>
    commits.flatMap(([commit = "", time, files, author = ""]) =>
      (time === `${at}` && (authors?.includes(author) ?? true)) || (tree && files === tree) ? commit : [],
    );
  const arrived: Staged | undefined = attempts.findLast((attempt) => commitsOf(attempt).length > 0);
  return { sync: arrived ?? synced, ownCommits: attempts.flatMap(commitsOf) };
}
