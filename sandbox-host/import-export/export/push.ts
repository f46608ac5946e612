import { AppError } from "../../../worker/protocol/common/errors.ts";
import type { PushRequest, PushResult, Staged } from "../../../worker/protocol/host/exports.ts";
import type { BlobStore } from "../../source/blob-store.ts";
import type { Tree } from "../../source/files.ts";
import type { Git } from "../../source/git.ts";
import { mergeTrees } from "../../source/merge.ts";
import { commitAs, EMPTY_TREE, isAncestor, lastSync, treeOf, withoutSecrets } from "../commits.ts";
import { FETCH_BRANCH, openRemote } from "../remote.ts";
import type { StagingRepo } from "../staging-repo.ts";
import { apiStepsOf } from "./api-steps.ts";
import { demandsSignatures, explainPush, whyNameIsRefused } from "./push-failures.ts";
import { commitAll, type Planned, planSeries } from "./series.ts";

const PUSH = 'git push --quiet -- "$1" "refs/heads/outgoing:refs/heads/$2"';

/** Plans the commits that bring `tip` to the staged files, and keep whatever others have added since `sync`. */
async function planPush(
  git: Git,
  { attempt, series, hasAncestry }: PushRequest,
  tip: string,
  sync: Staged | undefined,
) {
  const { base, from, to } = attempt;
  const exportable = (tree: Tree) => withoutSecrets(git, tree, hasAncestry ? base : EMPTY_TREE);
  const holdsBase = hasAncestry && (await isAncestor(git, base, tip));
  // A branch that someone else began, for example with a README, has none of the app yet.
  let common = sync ? await exportable(sync.to) : holdsBase ? from : EMPTY_TREE;
  const moved = sync && (await mergeTrees(git, await exportable(sync.from), common, from));
  // If the branch already has the base, only our own work is compared, as the team may have built on it since.
  if (holdsBase && moved?.conflicts.length === 0) common = moved.tree;
  const { tree: goal, conflicts } = await mergeTrees(git, common, tip, to);
  if (conflicts.length > 0) return { conflicts };

  const planned: Planned[] = [];
  let start: Tree = tip;
  if (hasAncestry && !holdsBase) {
    const merge = await mergeTrees(git, sync?.from ?? EMPTY_TREE, tip, from);
    const subject = "Merge the repository's latest commits";
    // After a conflict, only the goal is known to hold both sides.
    start = merge.conflicts.length > 0 ? goal : merge.tree;
    planned.push({ ...series.whole, subject, ...(start === merge.tree && { body: "" }), tree: start, merges: base });
  }
  planned.push(...(await planSeries(git, start, goal, series, exportable)));
  return { conflicts, planned, goal, hasOthersWork: goal !== (await treeOf(git, to)) };
}

/** Adds commits to a branch. It never forces, so the remote refuses a push that would drop a commit. */
export function pushChange(incoming: StagingRepo, blobs: BlobStore, order: PushRequest, closed: AbortSignal) {
  const { git } = incoming;
  const { url, into, attempt, hasAncestry } = order;
  const { name } = order.branch;
  const tookTooLong = () => new AppError("upstream_failed", "GitHub took too long. Export again.");
  return incoming.use(closed, tookTooLong, async (signal): Promise<PushResult> => {
    const remote = await openRemote(incoming, url, order.token);
    async function onRemote(command: string, ...values: string[]) {
      const ran = await remote.run(command, [url, ...values], signal);
      if (!ran.succeeded) throw explainPush(ran.errors, name);
      return ran.output;
    }
    const fetchBranch = (branch: string) => onRemote(FETCH_BRANCH, branch).then(() => incoming.take("theirs"));

    const refs = [name, into ?? name].map((branch) => `refs/heads/${branch}`);
    const listing = (await onRemote('git ls-remote -- "$@"', ...refs)).split("\n");
    const [existing, target] = refs.map((ref) => listing.find((line) => line.endsWith(`\t${ref}`))?.slice(0, 40));
    // Copying the base in first spares the download of the commits that we already have.
    if (hasAncestry) await incoming.addBranch(attempt.base, "base");

    async function startOfBranch() {
      if (order.startsAtTarget && into) return fetchBranch(into);
      const first = { ...order.series.whole, subject: "Initial commit", body: "" };
      return hasAncestry ? attempt.base : commitAs(git, first, attempt.from, []);
    }
    const tip = existing ? await fetchBranch(name) : await startOfBranch();
    const { sync, ownCommits } = existing
      ? await lastSync(git, tip, order.branch)
      : { sync: { ...attempt, to: attempt.from }, ownCommits: [] };
    if (into && !sync)
      return { kind: "refused_name", why: `The repository already has a branch called ${name}. Choose another name.` };
    const { conflicts, planned, goal, hasOthersWork } = await planPush(git, order, tip, sync);
    if (!planned) return { kind: "conflict", files: conflicts };

    const commits = await commitAll(git, tip, planned);
    const last = commits.at(-1) ?? tip;
    const delivered = {
      tip,
      ownCommits,
      hasBranch: existing !== undefined,
      keptOthersWork: existing !== undefined && hasOthersWork && tip !== order.branch.synced?.tip,
      upstreamMoved: into !== undefined && target !== undefined && !(await isAncestor(git, target, last)),
    };
    if (commits.length === 0 && (existing || into)) return { kind: "pushed", ...delivered, commits };
    if (!order.needsSignature) {
      await incoming.addBranch(last, "outgoing");
      const { succeeded, errors } = await remote.run(PUSH, [url, name], signal);
      if (succeeded) return { kind: "pushed", ...delivered, commits: commits.length > 0 ? commits : [tip] };
      // GitHub can make commits only on top of one that it has.
      if (!demandsSignatures(errors) || !(existing || into)) {
        const why = into && !existing && whyNameIsRefused(errors, name);
        if (why) return { kind: "refused_name", why };
        throw explainPush(errors, name);
      }
    }
    const steps = await blobs.upload([Buffer.from(JSON.stringify(await apiStepsOf(git, tip, planned)))]);
    return { kind: "unsigned", ...delivered, steps, tree: goal };
  });
}
