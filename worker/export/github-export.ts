import { orderFromHost } from "../host/client.ts";
import type { HostLink } from "../host/host-link.ts";
import {
  CheckResult,
  type ExportRun,
  type ExportStep,
  type GitHubExportRequest,
  PushResult,
} from "../protocol/export.ts";
import type { CommentStore } from "../storage/comment-store.ts";
import type { MessageLog } from "../storage/message-log.ts";
import type { Stored } from "../storage/stored.ts";
import type { StoredVersion, VersionHistory } from "../storage/version-history.ts";
import { signed } from "./authorship.ts";
import { type DescribedChange, describePullRequest, titleOf } from "./description.ts";
import { branchOf, currentBranch, type Destination, ownRepository, requireRepository } from "./destination.ts";
import { GitHub, nameOnGitHub } from "./github.ts";
import type { Lineage } from "./lineage.ts";
import { exportReport } from "./report.ts";

const MAX_ATTEMPTS_KEPT = 30;

export type ExportParts = {
  sessionId: string;
  history: Pick<VersionHistory, "upTo" | "project" | "sourceOf" | "checkOf">;
  log: Pick<MessageLog, "changeOf" | "byId">;
  comments: Pick<CommentStore, "all">;
  link: Pick<HostLink, "attach">;
  checkCommand(): Promise<string | null>;
};

type ExportJob = ExportParts & {
  lineage: Lineage;
  destination: Stored<Destination>;
  exporterId: string;
  token: string;
  request: GitHubExportRequest;
  onStep(step: ExportStep): void;
};

function describeChange({ log }: ExportJob, { id, title, made_by, verdict }: StoredVersion): DescribedChange {
  const result = log.changeOf(id)?.result;
  // A rule's title says it better than its request, which may be only "All of them".
  const request = made_by === "codex" && result?.message_id ? log.byId(result.message_id)?.content : undefined;
  return { id, title, request, verdict };
}

async function failedCheck({ sessionId, lineage }: ExportJob, command: string): Promise<ExportRun | undefined> {
  const answer = await orderFromHost(sessionId, "check", { head: lineage.head, command });
  const { passed, output } = CheckResult.parse(answer);
  if (passed) return undefined;
  const fix_request = `The project's check command fails: ${command}\nPlease fix the cause, without weakening the check. Its output:\n\n${output}`;
  return { status: "failed", detail: "Your check command failed, so nothing was exported.", output, fix_request };
}

/** Checks, pushes and describes the version that was current when the export began. Safe to repeat from any point. */
export async function exportToGitHub(job: ExportJob): Promise<ExportRun> {
  const { sessionId, lineage, destination, token, onStep } = job;
  const { head, base, project } = lineage;
  const source = job.history.sourceOf(project);
  const github = new GitHub(token);
  const { id: userId, login } = await github.user();
  const importedName = nameOnGitHub(source);
  const imported = importedName ? await requireRepository(github, importedName) : undefined;

  await job.link.attach();
  const checkCommand = await job.checkCommand();
  if (checkCommand) {
    onStep("checking");
    const failure = await failedCheck(job, checkCommand);
    if (failure) return failure;
  }

  onStep("pushing");
  const repository = imported ?? (await ownRepository(github, destination, login, job.request));
  const { branch, pull } = imported
    ? await currentBranch(github, destination, imported, (round) => branchOf(sessionId, project, round))
    : { branch: repository.default_branch, pull: undefined };
  const { attempts, arrived, merged, round } = destination.get();
  const changes = lineage.changes.filter(({ id }) => !merged?.changeIds.includes(id));
  const at = Math.max(Math.floor(Date.now() / 1_000), (attempts.at(-1)?.at ?? 0) + 1);
  const attempt = { head, base, at, changeIds: lineage.changes.map(({ id }) => id) };
  const earlier = [...(arrived ? [arrived] : []), ...attempts.slice(-MAX_ATTEMPTS_KEPT)].sort((a, b) => a.at - b.at);
  destination.update({ attempts: [...attempts.slice(-MAX_ATTEMPTS_KEPT), attempt] });
  const answer = await orderFromHost(sessionId, "push", {
    ...{ head, base, at, token, branch, url: repository.clone_url, into: imported?.default_branch },
    earlier: earlier.map(({ changeIds, ...rest }) => rest),
    merged: merged && { head: merged.head, base: merged.base, at: merged.at },
    hasAncestry: source?.kind === "git",
    ...signed(
      changes.filter(({ id }) => !arrived?.changeIds.includes(id)),
      {
        id: job.exporterId,
        name: login,
        email: `${userId}+${login}@users.noreply.github.com`,
      },
    ),
  });
  const result = PushResult.parse(answer);
  if (result.pushed || (result.hasBranch && !arrived)) destination.update({ arrived: attempt });

  const notes = result.keptOthersWork ? ["Someone else had added to the branch. Their work is kept."] : [];
  const report = exportReport(job.history, lineage);
  const done = (detail: string, url?: string): ExportRun => {
    if (url) destination.update({ url });
    return { status: "done", detail, notes, report };
  };
  if (!imported)
    return done(result.pushed ? "Your app is on GitHub." : "GitHub already has this version.", repository.html_url);
  if (!result.hasBranch) return done("There are no new changes, so no pull request was opened.");

  onStep("describing");
  const otherBranch = source?.branch === imported.default_branch ? undefined : source?.branch;
  if (otherBranch) notes.push(`It builds on ${otherBranch}, so it also holds that branch's unmerged commits.`);
  else if (result.upstreamMoved)
    notes.push("The repository has newer commits. To include them, update from the repository and export again.");
  const comments = job.comments.all().filter(({ version_id }) => version_id >= project);
  const described = changes.map((change) => describeChange(job, change));
  const body = describePullRequest({ ...result, changes: described, comments, checkCommand, report, otherBranch });
  const text = { title: titleOf(changes), body };
  if (pull) {
    await github.updatePull(imported, pull.number, text);
    return done(`Pull request #${pull.number} is up to date.`, pull.html_url);
  }
  const opened = await github.openPull(imported, branch, text);
  if (round > 1) notes.push("The last pull request was merged or closed, so this is a new one.");
  if (!opened.draft) notes.push("This repository has no drafts, so the pull request is an ordinary one.");
  return done(`${opened.draft ? "Draft pull" : "Pull"} request #${opened.number} is open.`, opened.html_url);
}
