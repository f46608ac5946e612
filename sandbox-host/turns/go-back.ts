import { versionsLabel } from "../../worker/protocol/api/review.ts";
import { shorten } from "../../worker/protocol/common/shorten.ts";
import type { AdoptTask, Task, TurnOutcome } from "../../worker/protocol/host/turns.ts";
import type { History } from "../source/history.ts";
import type { ChangePipeline } from "./change-pipeline.ts";

// Going back is the owner's own decision about exactly these files, so protected paths do not apply.

const MAX_NAMED = 10;

type Deps = { history: History; pipeline: ChangePipeline };
type RevertTask = Extract<Task, { commit: string }>;

export async function restoreVersion({ pipeline }: Deps, { versionId, commit }: RevertTask): Promise<TurnOutcome> {
  const attempt = await pipeline.attempt({ tree: commit });
  return pipeline.conclude(attempt, {
    madeBy: "restore",
    title: `Back to version ${versionId}`,
    summary: `The app is ${attempt.finding ? "" : "already "}as it was in version ${versionId}.`,
    // A user who restores a version gets that version, even if it fails the check.
    evenIfBroken: true,
  });
}

export async function adoptVersion(
  { history, pipeline }: Deps,
  { checkpoint, title, dropped }: AdoptTask,
): Promise<TurnOutcome> {
  await history.fetch([checkpoint]);
  const attempt = await pipeline.attempt({ tree: checkpoint.commit });
  const named = (dropped ?? []).slice(-MAX_NAMED).map((each) => `“${each}”`);
  if (dropped && dropped.length > MAX_NAMED) named.push(`${dropped.length - MAX_NAMED} more`);
  const lost =
    named.length > 0
      ? `\n\nThat takes out ${new Intl.ListFormat("en-GB").format(named)}, which History still has.`
      : "";
  const summary = attempt.finding
    ? `The app is now as in the other direction: ${title}${lost}`
    : "The app is already like that.";
  // If the direction's changes are not known, this version stands for them, and so has their title.
  return pipeline.conclude(attempt, {
    madeBy: "restore",
    title: shorten(dropped ? `Use the other direction: ${title}` : title),
    summary,
  });
}

export async function undoVersion({ history, pipeline }: Deps, task: RevertTask): Promise<TurnOutcome> {
  const { versionId, commit, corrections = [] } = task;
  const reply = "That change is already out of the app.";
  if (task.isUndone) return { kind: "unchanged", madeBy: "undo", reply };
  const commits = [commit, ...corrections.map((each) => each.commit)];
  const tree = await history.treeWithout(commits);
  if (!tree) return { kind: "undo_conflict" };
  const also =
    corrections.length > 0
      ? `, with its corrections (${versionsLabel(corrections.map(({ id }) => id)).toLowerCase()})`
      : "";
  const kept = commits.includes(history.head) ? "" : ", and kept the later changes";
  const attempt = await pipeline.attempt({ tree });
  const undone = task.madeBy === "undo" && /^Undo: (.*)/.exec(task.title)?.[1];
  return pipeline.conclude(attempt, {
    madeBy: "undo",
    title: undone ? `Put back: ${shorten(undone)}` : `Undo: ${shorten(task.title)}`,
    summary: attempt.finding
      ? `${undone ? `Put back “${undone}”` : `Took out version ${versionId}`}${also}${kept}.`
      : reply,
  });
}
