import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { HeadRequest } from "../../worker/protocol/api/export.ts";
import type { Upstream } from "../../worker/protocol/host/exports.ts";
import type { Isolation } from "../sandbox/sandbox.ts";
import { explainFetch, fetchGit } from "./import/from-git.ts";
import { inspect } from "./import/import-project.ts";
import { openRemote } from "./remote.ts";
import type { StagingRepo } from "./staging-repo.ts";

/** The timeout is short, because a user is waiting and can start from an earlier commit instead. */
const HEAD_TIMEOUT_MS = 10_000;

/** Returns the branch's latest commit. Null means a tag or a commit, which do not move, or a deleted branch. */
export async function headOf(
  isolation: Isolation,
  network: StagingRepo["network"],
  { url, branch, token }: HeadRequest,
) {
  const folder = { host: await mkdtemp(join(tmpdir(), "reshape-remote-")), inside: "/incoming", writable: true };
  try {
    const remote = await openRemote({ git: { isolation }, folder, network }, url, token);
    const ref = branch ? `refs/heads/${branch}` : "HEAD";
    const listed = await remote.run('git ls-remote -- "$1" "$2"', [url, ref], AbortSignal.timeout(HEAD_TIMEOUT_MS));
    if (!listed.succeeded) throw explainFetch(listed.errors, token !== undefined);
    return (
      listed.output
        .split("\n")
        .find((line) => line.endsWith(`\t${ref}`))
        ?.slice(0, 40) ?? null
    );
  } finally {
    await rm(folder.host, { recursive: true, force: true });
  }
}

/** Brings the branch's latest commit into the history. Only what `base` lacks is downloaded. */
export async function fetchLatest(
  incoming: StagingRepo,
  { url, branch, base, token }: Upstream & { token?: string | undefined },
  signal: AbortSignal,
) {
  await incoming.addBranch(base, "base");
  const fetched = await fetchGit(incoming, { kind: "git", url, branch, treePath: [] }, token, signal);
  await inspect(incoming, null);
  return { commit: await incoming.take("imported"), branch: fetched.branch };
}
