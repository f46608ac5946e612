import type { HostLink } from "../host/host-link.ts";
import type { HostJobs } from "../host/jobs.ts";
import {
  Attempt,
  type ChangeFacts,
  type ExportRun,
  type ExportStep,
  type GitHubExportRequest,
} from "../protocol/api/export.ts";
import type { ProjectSettings } from "../protocol/api/projects.ts";
import type { Author } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { CommentStore } from "../storage/comment-store.ts";
import type { Stored } from "../storage/stored.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { commitMetadata } from "./authorship.ts";
import { branchOf, type Destination, ownRepository, requireRepository } from "./destination.ts";
import { GitHub, type Repository } from "./github.ts";
import type { Lineage } from "./lineage.ts";
import { intoBody, intoTemplate, ourPart } from "./pull-body.ts";
import type { PullDrafts } from "./pull-drafts.ts";
import type { PullFeedback } from "./pull-feedback.ts";
import type { PullWatch } from "./pull-watch.ts";
import { exportReport } from "./report.ts";

const MAX_ATTEMPTS_KEPT = 30;

const NEEDS_WORKFLOW_SCOPE =
  "This holds files in .github/workflows, which GitHub takes only from a token with the workflow scope. Connect one that has it. Nothing was made on GitHub.";

export type ExportDeps = {
  sessionId: string;
  history: Pick<VersionHistory, "upTo" | "startId" | "source" | "checkOf">;
  comments: Pick<CommentStore, "revision">;
  drafts: PullDrafts;
  pulls: PullWatch;
  feedback: PullFeedback;
  link: Pick<HostLink, "attach">;
  jobs: Pick<HostJobs, "run">;
  app: { settings(): Promise<ProjectSettings> };
};

type ExportJob = ExportDeps & {
  lineage: Lineage;
  destination: Stored<Destination>;
  exporterId: string;
  token: string;
  request: GitHubExportRequest;
  onStep(step: ExportStep): void;
};

type Progress = { github: GitHub; exporter: Author; found: ChangeFacts; gate: string | undefined };

const needsOtherBranch = (detail: string): ExportRun => ({ status: "failed", detail, needs_other_branch: true });

function done({ history, lineage }: ExportJob, detail: string, notes: (string | false | undefined)[] = []): ExportRun {
  return { status: "done", detail, notes: notes.flatMap((note) => note || []), report: exportReport(history, lineage) };
}

const othersWork = (isKept: boolean) => isKept && "Someone else had added to the branch. Their work is kept.";

async function failedCheck({ jobs, lineage }: ExportJob, command: string): Promise<ExportRun | undefined> {
  const { passed, output } = await jobs.run("check", { head: lineage.head, command });
  if (passed) return undefined;
  const fix_request = `The project's check command fails: ${command}\nPlease fix the cause, without weakening the check. Its output:\n\n${output}`;
  return { status: "failed", detail: "Your check command failed, so nothing was exported.", output, fix_request };
}

async function push(job: ExportJob, exporter: Author, to: { url: string; branch: string; into?: string }) {
  const { jobs, lineage, destination, drafts, token } = job;
  const { attempts: all, arrived, merged } = destination.get();
  const attempts = all.slice(-MAX_ATTEMPTS_KEPT);
  const at = Math.max(Math.floor(Date.now() / 1_000), (attempts.at(-1)?.at ?? 0) + 1);
  const attempt = { head: lineage.head, base: lineage.base, at, changeIds: lineage.changes.map(({ id }) => id) };
  destination.update({ attempts: [...attempts, attempt] });
  const net = drafts.netChange(lineage);
  const result = await jobs.run("push", {
    ...to,
    ...net,
    at,
    token,
    isNewBranch: to.into !== undefined && !arrived,
    merged: net.merged && merged && Attempt.parse(merged),
    earlier: Attempt.array().parse([...(arrived ? [arrived] : []), ...attempts].sort((a, b) => a.at - b.at)),
    ...commitMetadata(
      drafts.changes(lineage, arrived ?? merged),
      exporter,
      arrived ? undefined : drafts.text(lineage).title,
    ),
  });
  // If no commit was pushed, the previous commit's time still identifies the branch.
  if ("pushed" in result && result.hasBranch)
    destination.update({
      arrived: result.pushed ? attempt : { ...attempt, at: (arrived ?? attempts.at(-1) ?? attempt).at },
    });
  return result;
}

async function toOwnRepository(job: ExportJob, { github, exporter }: Progress): Promise<ExportRun> {
  const repository = await ownRepository(github, job.destination, exporter.name, job.request);
  const result = await push(job, exporter, { url: repository.clone_url, branch: repository.default_branch });
  if ("refusedName" in result) return { status: "failed", detail: result.refusedName };
  job.destination.update({ url: repository.html_url });
  const detail = result.pushed ? "Your app is on GitHub." : "GitHub already has this version.";
  return done(job, detail, [othersWork(result.keptOthersWork)]);
}

async function toPullRequest(job: ExportJob, progress: Progress, repository: Repository): Promise<ExportRun> {
  const { sessionId, lineage, destination, request, drafts, pulls } = job;
  const { github, exporter, found, gate } = progress;
  const into = repository.default_branch;
  const postReplies = job.feedback.prepareReplies(request.replies ?? []);
  const { arrived, round, written } = destination.get();
  if (request.branch === into && !arrived) return needsOtherBranch(`${into} is the main branch. Choose another name.`);
  if (request.branch && !arrived && request.branch !== branchOf(sessionId, job.history.startId(), destination.get()))
    destination.update({ branch: request.branch });
  const branch = branchOf(sessionId, job.history.startId(), destination.get());
  const result = await push(job, exporter, { url: repository.clone_url, branch, into });
  if ("refusedName" in result) return needsOtherBranch(result.refusedName);
  if (!result.hasBranch) return done(job, "There are no new changes, so no pull request was opened.");

  job.onStep("describing");
  const pull = await pulls.fetch(github);
  if (pull && pull.state !== "open") {
    // Commits pushed after the merge are not part of the merge.
    if (pull.head.sha !== result.commit) destination.update({ arrived });
    await pulls.current(github);
    throw new AppError("conflict", `Pull request #${pull.number} ended just now. Export again for a new one.`);
  }
  const { branch: from = into } = job.history.source() ?? {};
  const otherBranch = from === into ? undefined : from;
  const { title, description } = drafts.text(lineage);
  const reviewRevision = job.comments.revision;
  const ours = ourPart(description, drafts.facts(lineage, found, { gate, otherBranch }));
  const notes = [
    othersWork(result.keptOthersWork),
    otherBranch
      ? `It builds on ${otherBranch}, so it also holds that branch's unmerged commits.`
      : result.upstreamMoved &&
        "The repository has newer commits. To include them, update from the repository and export again.",
  ];
  pulls.outdate();
  if (pull) {
    // A title that an engineer edited stays, unless the user has written a new one.
    const isOurs = request.title !== undefined || pull.title === (written?.title ?? pull.title);
    const text = { body: intoBody(pull.body ?? "", ours), ...(isOurs && { title: request.title ?? title }) };
    await github.updatePull(repository, pull.number, text);
    pulls.opened({ ...pull, ...text });
    destination.update({ written: { title, reviewRevision } });
    await postReplies(github, pull);
    return done(job, `Pull request #${pull.number} is up to date.`, notes);
  }
  const opened = await github.openPull(repository, branch, {
    title,
    body: intoTemplate(request.template ?? found.template, ours),
  });
  pulls.opened(opened);
  destination.update({ written: { title, reviewRevision } });
  return done(job, `${opened.draft ? "Draft pull" : "Pull"} request #${opened.number} is open.`, [
    ...notes,
    round > 1 && "The last pull request was merged or closed, so this is a new one.",
    !opened.draft && "This repository has no drafts, so the pull request is an ordinary one.",
  ]);
}

/** Checks, pushes and describes the version that was current when the export began. It is safe to retry. */
export async function exportToGitHub(job: ExportJob): Promise<ExportRun> {
  const { lineage, drafts, pulls, onStep } = job;
  const github = new GitHub(job.token);
  const { id, login, lacksWorkflowScope } = await github.user();
  const importedName = pulls.repositoryOf();
  const imported = importedName ? await requireRepository(github, importedName) : undefined;

  await job.link.attach();
  const command = (await job.app.settings()).check_command;
  if (command) {
    onStep("checking");
    const failure = await failedCheck(job, command);
    if (failure) return failure;
  }

  onStep("pushing");
  const { round } = job.destination.get();
  await pulls.current(github);
  if (job.request.version_id !== undefined && job.destination.get().round !== round)
    throw new AppError(
      "conflict",
      "The pull request ended after you read the draft. Read the new draft, then send it.",
    );
  const found = await drafts.inspect(lineage);
  const isFirstPush = !imported && !job.destination.get().arrived;
  if (lacksWorkflowScope && (isFirstPush ? found.hasWorkflows : found.changesWorkflows))
    throw new AppError("forbidden", NEEDS_WORKFLOW_SCOPE);
  const exporter = { id: job.exporterId, name: login, email: `${id}+${login}@users.noreply.github.com` };
  const progress = { github, exporter, found, gate: command ? `This command passed: ${command}` : undefined };
  return imported ? toPullRequest(job, progress, imported) : toOwnRepository(job, progress);
}
