import { json } from "node:stream/consumers";
import { audit } from "../db/audit-log.ts";
import type { HostJobs } from "../host/jobs.ts";
import type { Author } from "../protocol/api/team.ts";
import { ApiSteps, Attempt, type ChangeFacts, type PushResult, type Staged } from "../protocol/host/exports.ts";
import { deleteBlob, readBlob } from "../storage/blobs.ts";
import type { GitHub, Repository } from "./github.ts";
import { commitsOf, type Outgoing } from "./outgoing.ts";
import type { PullDrafts } from "./pull-drafts.ts";
import { commitSigned, createBranch } from "./signed-commits.ts";
import { type ExportStore, liveBranch, type Sent } from "./state.ts";

const MAX_ATTEMPTS_KEPT = 30;

export type Push = {
  sessionId: string;
  store: ExportStore;
  drafts: Pick<PullDrafts, "series">;
  jobs: Pick<HostJobs, "run">;
  github: GitHub;
  token: string;
  exporter: Author & { email: string };
  outgoing: Outgoing;
  staged: Staged;
  found: ChangeFacts;
};

type Target = { repository: Repository; branch: string; into?: string };

/** Saves an attempt. Its time is later than any other's, because that identifies its commits. */
function begin({ store, drafts, outgoing, staged, found, exporter }: Push, branch: string) {
  const state = store.get();
  const live = liveBranch(state);
  const earlier = (live ?? (state.stage === "pushing" ? state : undefined))?.attempts.slice(-MAX_ATTEMPTS_KEPT) ?? [];
  const at = Math.max(Math.floor(Date.now() / 1_000), (earlier.at(-1)?.at ?? live?.sent.at ?? 0) + 1);
  const commits = (isRevert: boolean) => commitsOf(outgoing.chosen.filter((change) => change.isRevert === isRevert));
  const series = drafts.series(outgoing, found, exporter, at);
  const authors = [...new Set([series.whole, ...series.commits].map(({ author }) => author.email))];
  const { head } = outgoing.lineage;
  const attempt: Sent = { ...staged, at, authors, head, commits: commits(false), reverts: commits(true) };
  const attempts = [...earlier, attempt];
  store.set(live ? { ...live, attempts } : { ...state, stage: "pushing", branch, attempts });
  return { attempt, series, branch: { name: branch, synced: live?.synced, attempts: Attempt.array().parse(earlier) } };
}

function noteArrival(store: ExportStore, sent: Sent, ownCommits: string[], tip: string | undefined) {
  const state = store.get();
  if (!("attempts" in state)) return;
  const live = liveBranch(state);
  store.set({
    ...(live ?? { ...state, stage: "pushed" }),
    sent,
    synced: { ...sent, tip },
    attempts: [],
    ownCommits: [...new Set([...(live?.ownCommits ?? []), ...ownCommits])],
    team: live?.team.map((each) => ({ ...each, isLater: false })),
  });
}

async function sign(
  job: Push,
  { repository, branch }: Target,
  attempt: Sent,
  result: Extract<PushResult, { kind: "unsigned" }>,
) {
  const { sessionId, store, github, exporter } = job;
  const { tip, tree } = result;
  const steps = ApiSteps.parse(
    await json(readBlob(sessionId, result.steps)).finally(() => deleteBlob(sessionId, result.steps)),
  );
  if (!result.hasBranch) {
    await createBranch(github, repository.full_name, branch, tip);
    noteArrival(store, { ...attempt, to: attempt.from, commits: [], reverts: [] }, [], undefined);
  }
  // GitHub gives these commits a time of its own, so only their files can identify them.
  const state = store.get();
  if ("attempts" in state) store.set({ ...state, attempts: [...state.attempts, { ...attempt, tree }] });
  return commitSigned(github, { repository: repository.full_name, branch, tip, ownEmail: exporter.email }, steps);
}

/** Brings a branch to the staged files, and records that. `isNew` tells whether it gained any commit. */
export async function push(job: Push, target: Target) {
  const { sessionId, store, jobs, github, token, exporter, outgoing } = job;
  const { repository, into } = target;
  const needsSignature = into !== undefined && (await github.requiresSignatures(repository.full_name, into));
  const { attempt, series, branch } = begin(job, target.branch);
  const result = await jobs.run("push", {
    url: repository.clone_url,
    token,
    branch,
    into,
    needsSignature,
    attempt: Attempt.parse(attempt),
    series,
    hasAncestry: outgoing.selection.hasAncestry,
    startsAtTarget: outgoing.selection.merged.length > 0,
  });
  if (result.kind !== "pushed" && result.kind !== "unsigned") {
    const state = store.get();
    if ("attempts" in state) store.set({ ...state, attempts: state.attempts.filter(({ at }) => at !== attempt.at) });
    return result;
  }
  const commits = result.kind === "pushed" ? result.commits : await sign(job, target, attempt, result);
  const tip = commits.at(-1) ?? result.tip;
  const hasBranch = result.hasBranch || commits.length > 0;
  if (hasBranch)
    noteArrival(store, attempt, [...result.ownCommits, ...commits], result.keptOthersWork ? undefined : tip);
  if (commits.length > 0)
    await audit({ sessionId }, exporter.id, "export", `pushed to the branch ${branch.name} of ${repository.full_name}`);
  return { ...result, kind: "pushed" as const, tip, hasBranch, isNew: commits.length > 0 };
}
