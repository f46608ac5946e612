import type { Series, Stamp } from "../../../worker/protocol/host/exports.ts";
import type { Tree } from "../../source/files.ts";
import type { Git } from "../../source/git.ts";
import { applyDelta } from "../../source/merge.ts";
import { commitAs, treeOf } from "../commits.ts";

/** A planned commit has these files. With `merges`, it has that commit as a second parent. */
export type Planned = Stamp & { tree: Tree; merges?: string };

/** Returns the stamp of one commit for all these, which cannot be told apart. */
function jointStamp(stamps: Stamp[], { whole, commits }: Series): Stamp {
  const [first] = stamps;
  if (!first || (stamps.length > 1 && stamps.length === commits.length)) return whole;
  if (stamps.length === 1) return first;
  const subject = `${first.subject}, and ${stamps.length - 1} more`;
  const credits = whole.body.match(/^Co-authored-by: .*/gm) ?? [];
  return {
    ...whole,
    subject,
    body: `${stamps.map((each) => `* ${each.subject}`).join("\n")}\n\n${credits.join("\n")}`,
  };
}

/**
 * Plans a commit for each change, from `start` to exactly `goal`. It works back from the goal, because a change that
 * an update has since rewritten is an old one. Whatever cannot be told apart is then in the first commit.
 */
export async function planSeries(
  git: Git,
  start: Tree,
  goal: Tree,
  series: Series,
  exportable: (tree: Tree) => Promise<Tree>,
): Promise<Planned[]> {
  const planned: Planned[] = [];
  const first = await treeOf(git, start);
  let tree = await treeOf(git, goal);
  for (const [at, { deltas, ...stamp }] of [...series.commits.entries()].reverse()) {
    if (tree === first) break;
    let before: Tree | undefined = tree;
    for (const { from, to } of deltas.toReversed())
      before &&= await applyDelta(
        git,
        before,
        { from: await exportable(to), to: await exportable(from) },
        { isBold: true },
      );
    if (!before) return [{ ...jointStamp(series.commits.slice(0, at + 1), series), tree }, ...planned];
    if (before !== tree) planned.unshift({ ...stamp, tree });
    tree = before;
  }
  if (tree === first) return planned;
  const rest = series.commits.length > 0 || !series.whole.body ? { subject: series.rest, body: "" } : {};
  return [{ ...series.whole, ...rest, tree }, ...planned];
}

/** Makes the planned commits, and returns them oldest first. */
export async function commitAll(git: Git, tip: string, planned: Planned[]): Promise<string[]> {
  const commits: string[] = [];
  for (const { tree, merges, ...stamp } of planned)
    commits.push(await commitAs(git, stamp, tree, [commits.at(-1) ?? tip, ...(merges ? [merges] : [])]));
  return commits;
}
