import { AppError } from "../../../worker/protocol/common/errors.ts";
import type { ApiSteps, Stamp } from "../../../worker/protocol/host/exports.ts";
import { changesBetween, type Tree } from "../../source/files.ts";
import type { Git } from "../../source/git.ts";
import { mergeTrees } from "../../source/merge.ts";
import type { Planned } from "./series.ts";

/** The Worker holds all of it in memory, several times over. */
const MAX_BYTES = 10 * 1024 ** 2;

const refusal = (why: string) =>
  new AppError(
    "conflict",
    `The repository takes only signed commits, which GitHub makes for us. ${why} Download the patch, and have an engineer commit it.`,
  );

const TAKE_THEIRS = `
  export GIT_INDEX_FILE="$(mktemp -u "$GIT_DIR/export.XXXXXX")"
  trap 'rm -f "$GIT_INDEX_FILE"' EXIT
  git read-tree "$1"
  theirs=$2; shift 2
  git --literal-pathspecs reset --quiet "$theirs" -- "$@"
  git write-tree`;

/** Returns the steps by which GitHub's API makes these commits. It takes whole files, and knows no modes. */
export async function apiStepsOf(git: Git, tip: string, planned: Planned[]): Promise<ApiSteps> {
  const steps: ApiSteps = [];
  let bytes = 0;
  let last: Tree = tip;
  async function commit(stamp: Stamp, tree: Tree) {
    const step = {
      ...stamp,
      additions: [] as { path: string; contents: string }[],
      deletions: [] as { path: string }[],
    };
    for (const { path, kind, entry, oldEntry } of await changesBetween(git, last, tree)) {
      const [mode, blob = ""] = entry.split(" ");
      if (kind === "deleted") step.deletions.push({ path });
      else if (mode !== "100644" || (kind === "modified" && !oldEntry.startsWith(mode)))
        throw refusal(`It cannot do so for ${path}, which is a program or a link.`);
      else {
        const contents = await git.bytes(`git cat-file blob "$1" | head -c ${MAX_BYTES + 1}`, { values: [blob] });
        bytes += contents.length;
        if (bytes > MAX_BYTES) throw refusal(`The changed files are larger than ${MAX_BYTES / 1024 ** 2} MB.`);
        step.additions.push({ path, contents: contents.toString("base64") });
      }
    }
    if (step.additions.length + step.deletions.length > 0) steps.push(step);
    last = tree;
  }

  for (const { tree, merges, ...stamp } of planned) {
    if (merges) {
      // GitHub merges only without conflicts, so those files first become the base's, and get our work back after.
      const start = await git.hash('git merge-base "$1" "$2"', { values: [tip, merges] });
      const { conflicts } = await mergeTrees(git, start, last, merges);
      if (conflicts.length > 0)
        await commit(stamp, await git.hash(TAKE_THEIRS, { values: [last, merges, ...conflicts] }));
      steps.push({ merge: merges, subject: stamp.subject });
      last = (await mergeTrees(git, start, last, merges)).tree;
    }
    await commit(stamp, tree);
  }
  return steps;
}
