import type { PushRequest, PushResult } from "../../../worker/protocol/api/export.ts";
import { AppError } from "../../../worker/protocol/common/errors.ts";
import { MAX_PROJECT_BYTES } from "../../../worker/protocol/common/limits.ts";
import { commitAs, exportableTree, isAncestor } from "../commits.ts";
import { openRemote } from "../remote.ts";
import type { StagingRepo } from "../staging-repo.ts";
import { isCommitOf, lastExportOn, netCommit } from "./net-commit.ts";
import { explainPush, whyNameIsRefused } from "./push-failures.ts";

const FETCH = `ulimit -f ${MAX_PROJECT_BYTES / 512} && git fetch --quiet --no-tags -- "$1" "+refs/heads/$2:refs/heads/theirs"`;
const PUSH = 'git push --quiet -- "$1" "refs/heads/outgoing:refs/heads/$2"';

/** Adds the net change to a branch. It never forces, so the remote refuses a push that would drop a commit. */
export function pushChange(incoming: StagingRepo, order: PushRequest, closed: AbortSignal): Promise<PushResult> {
  const { git } = incoming;
  const { url, branch, into, base, merged, hasAncestry, author, at } = order;
  const tookTooLong = () => new AppError("upstream_failed", "GitHub took too long. Export again.");
  return incoming.use(closed, tookTooLong, async (signal) => {
    const remote = await openRemote(incoming, url, order.token);
    async function onRemote(command: string, ...values: string[]) {
      const ran = await remote.run(command, [url, ...values], signal);
      if (!ran.succeeded) throw explainPush(ran.errors, branch);
      return ran.output;
    }
    const fetchBranch = (name: string) => onRemote(FETCH, name).then(() => incoming.take("theirs"));

    const names = [branch, into ?? branch].map((name) => `refs/heads/${name}`);
    const listing = (await onRemote('git ls-remote -- "$@"', ...names)).split("\n");
    const [existing, target] = names.map((name) => listing.find((line) => line.endsWith(`\t${name}`))?.slice(0, 40));
    // Copying the base in first spares the download of the commits that we already have.
    if (hasAncestry) await incoming.addBranch(base, "base");

    async function startOfBranch() {
      if (merged && into) return fetchBranch(into);
      return hasAncestry
        ? base
        : commitAs(git, author, { message: "Initial commit", at }, await exportableTree(git, order, base), []);
    }
    const tip = existing ? await fetchBranch(branch) : await startOfBranch();
    const ours = existing ? await lastExportOn(git, tip, order) : undefined;
    if (existing && order.isNewBranch && !ours)
      return { refusedName: `The repository already has a branch called ${branch}. Choose another name.` };
    const commit = await netCommit(
      git,
      order,
      tip,
      ours ?? merged ?? (existing ? undefined : { head: base, base, at }),
    );

    const pushed = commit !== tip || (!existing && !into);
    if (pushed) {
      await incoming.addBranch(commit, "outgoing");
      const ran = await remote.run(PUSH, [url, branch], signal);
      const refusedName = !ran.succeeded && into && !existing && whyNameIsRefused(ran.errors, branch);
      if (refusedName) return { refusedName };
      if (!ran.succeeded) throw explainPush(ran.errors, branch);
    }
    return {
      pushed,
      commit,
      hasBranch: pushed || existing !== undefined,
      keptOthersWork: pushed && existing !== undefined && !(await isCommitOf(git, tip, ours)),
      upstreamMoved: into !== undefined && target !== undefined && !(await isAncestor(git, target, commit)),
    };
  });
}
