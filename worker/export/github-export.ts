import type { Lineage } from "../changes/lineage.ts";
import type { HostJobs } from "../host/jobs.ts";
import { settings } from "../lib/settings.ts";
import type { ExportRun, ExportStep, GitHubExportRequest } from "../protocol/api/export.ts";
import type { ProjectSettings } from "../protocol/api/projects.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { TrialResult } from "../protocol/host/exports.ts";
import type { CommentStore } from "../storage/comment-store.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { failedCommand, failedTrial, tryChoice } from "./gates.ts";
import type { GitHub, Repository } from "./github.ts";
import { keyOf } from "./outgoing.ts";
import { intoBody, intoTemplate, ourPart } from "./pull-body.ts";
import { holdsBack, type PullDrafts } from "./pull-drafts.ts";
import type { PullFeedback } from "./pull-feedback.ts";
import type { PullWatch } from "./pull-watch.ts";
import { type Push, push } from "./push.ts";
import { exportReport } from "./report.ts";
import { ownRepository, requireRepository } from "./repository.ts";
import { type ExportStore, liveBranch } from "./state.ts";

const MAX_NAMED_FILES = 5;

const NEEDS_WORKFLOW_SCOPE =
  "This holds files in .github/workflows, which GitHub takes only from a token with the workflow scope. Connect one that has it. Nothing was made on GitHub.";
const NOTHING_NEW = "There are no new changes, so no pull request was opened.";

export type ExportDeps = {
  sessionId: string;
  store: ExportStore;
  history: Pick<VersionHistory, "source" | "checkOf">;
  comments: Pick<CommentStore, "revision">;
  drafts: PullDrafts;
  pulls: PullWatch;
  feedback: PullFeedback;
  jobs: Pick<HostJobs, "run">;
  app: { settings(): Promise<ProjectSettings> };
  /** Makes sure of a review link that shows these versions, and returns its token. */
  share(userId: string, versionIds: number[]): Promise<string | undefined>;
};

type ExportJob = ExportDeps & {
  lineage: Lineage;
  exporterId: string;
  github: GitHub;
  token: string;
  request: GitHubExportRequest;
  onStep(step: ExportStep): void;
};

/** This is an export whose files have passed its gates. */
type Checked = ExportJob & Push & { gate: string | undefined; trial: TrialResult | undefined };

const needsOtherBranch = (detail: string): ExportRun => ({ status: "failed", detail, needs_other_branch: true });

const sameLines = (files: string[]) =>
  `Someone has changed the same lines on GitHub (${files.slice(0, MAX_NAMED_FILES).join(", ")}), so nothing was pushed. Their work and yours are both safe.`;

function done(
  { drafts, outgoing, trial }: Checked,
  detail: string,
  notes: (string | false | undefined)[] = [],
): ExportRun {
  const report = exportReport(drafts.runsOf(outgoing, trial), outgoing.lineage.versions);
  return { status: "done", detail, notes: notes.flatMap((note) => note || []), report };
}

async function toOwnRepository(job: Checked): Promise<ExportRun> {
  const { github, store, exporter, request, drafts, lineage } = job;
  const repository = await ownRepository(github, store, exporter.name, request);
  // A repository that is new has none of what an earlier one was sent.
  const result = await push(
    { ...job, outgoing: drafts.outgoing(lineage) },
    { repository, branch: repository.default_branch },
  );
  if (result.kind === "refused_name") return { status: "failed", detail: result.why };
  if (result.kind === "conflict") {
    const advice = "Undo your change to those lines, or download the patch and give it to them.";
    return { status: "failed", detail: `${sameLines(result.files)} ${advice}` };
  }
  const state = store.get();
  if ("branch" in state) store.set({ ...state, repository: { name: repository.full_name, url: repository.html_url } });
  return done(job, result.isNew ? "Your app is on GitHub." : "GitHub already has this version.", [
    result.keptOthersWork && "Someone else had added to the branch. Their work is kept.",
  ]);
}

async function reviewUrlFor({ store, outgoing, share, exporterId }: Checked) {
  if (!store.get().draft.hasReviewLink) return undefined;
  const token = await share(
    exporterId,
    outgoing.chosen.flatMap(({ versions }) => versions.map(({ id }) => id)),
  );
  return token && new URL(`/review/${token}`, settings().PUBLIC_URL).href;
}

async function toPullRequest(job: Checked, repository: Repository): Promise<ExportRun> {
  const { github, store, request, drafts, pulls, outgoing, found, gate, trial } = job;
  const into = repository.default_branch;
  const postReplies = job.feedback.prepareReplies(request.replies ?? []);
  const { title, description, branch: drafted } = drafts.text(outgoing, found);
  const before = store.get();
  const branch = liveBranch(before)?.branch ?? request.branch ?? drafted;
  if (branch === into) return needsOtherBranch(`${into} is the main branch. Choose another name.`);
  if (!liveBranch(before) && outgoing.chosen.length === 0) return done(job, NOTHING_NEW);
  if (before.stage === "closed") store.set({ ...before, stage: "ended", isMerged: false, ended: before.ended + 1 });

  const result = await push(job, { repository, branch, into });
  if (result.kind === "refused_name") return needsOtherBranch(result.why);
  if (result.kind === "conflict") {
    const detail = `${sameLines(result.files)} Bring in their commits, and Codex can combine the two.`;
    return { status: "failed", detail, needs_update: true };
  }
  if (!result.hasBranch) return done(job, NOTHING_NEW);

  job.onStep("describing");
  const pull = await pulls.fetch(github);
  if (pull && pull.state !== "open") {
    // Commits pushed after the merge are not part of the merge.
    if (pull.merged_at && pull.head.sha !== result.tip && liveBranch(before)) store.set(before);
    await pulls.follow(pull);
    throw new AppError("conflict", `Pull request #${pull.number} ended just now. Export again for a new one.`);
  }
  const { branch: from = into } = job.history.source() ?? {};
  const otherBranch = from === into ? undefined : from;
  const written = { title, reviewRevision: job.comments.revision };
  const reviewUrl = await reviewUrlFor(job);
  const ours = ourPart(description, drafts.facts(outgoing, found, { gate, trial, otherBranch, reviewUrl }));
  const held = outgoing.offered.length - outgoing.chosen.length;
  const notes = [
    held > 0 && `${held === 1 ? "One change is" : `${held} changes are`} held back, to be sent later.`,
    result.keptOthersWork &&
      "Someone else had added to the branch. Their work is kept. Bring it in to see it in the preview.",
    otherBranch
      ? `It builds on ${otherBranch}, so it also holds that branch's unmerged commits.`
      : result.upstreamMoved &&
        "The repository has newer commits. To include them, update from the repository and export again.",
  ];
  const noteWritten = () => {
    const state = store.get();
    const review = state.draft.review?.key === keyOf(outgoing.selection) ? state.draft.review : undefined;
    if (state.stage === "open") store.set({ ...state, written, draft: { ...state.draft, review } });
  };
  pulls.outdate();
  if (pull) {
    // A title that an engineer edited stays, unless the user has written a new one.
    const last = "written" in before ? before.written?.title : undefined;
    const isOurs = request.title !== undefined || pull.title === (last ?? pull.title);
    const text = { body: intoBody(pull.body ?? "", ours), ...(isOurs && { title: request.title ?? title }) };
    await github.updatePull(repository, pull.number, text);
    await pulls.follow({ ...pull, ...text });
    noteWritten();
    await postReplies(github, pull);
    return done(job, `Pull request #${pull.number} is up to date.`, notes);
  }
  const body = intoTemplate(request.template ?? found.template, ours);
  const opened = await github.openPull(repository, branch, { title, body });
  await pulls.follow(opened);
  noteWritten();
  return done(job, `${opened.draft ? "Draft pull" : "Pull"} request #${opened.number} is open.`, [
    ...notes,
    store.get().ended > 0 && "The last pull request was merged or closed, so this is a new one.",
    !opened.draft && "This repository has no drafts, so the pull request is an ordinary one.",
  ]);
}

/** Checks, pushes and describes the version that was current when the export began. It is safe to retry. */
export async function exportToGitHub(job: ExportJob): Promise<ExportRun> {
  const { lineage, github, store, drafts, pulls, jobs, request, onStep } = job;
  const outgoing = drafts.outgoing(lineage);
  const found = await jobs.run("facts", outgoing.selection);
  drafts.keepEdits(outgoing, found, request);
  const { login, email, lacksWorkflowScope } = await github.user();
  const importedName = pulls.repositoryOf();
  const imported = importedName ? await requireRepository(github, importedName) : undefined;

  const standing = (state = store.get()) => `${liveBranch(state) !== undefined} ${state.ended}`;
  const asRead = standing();
  const pull = await pulls.current(github);
  if (standing() !== asRead) {
    // Another part of the work may be due now, so it starts afresh.
    if (request.version_id === undefined) return exportToGitHub(job);
    const what = pull ? "was reopened" : "ended";
    throw new AppError(
      "conflict",
      `The pull request ${what} after you read the draft. Read the new draft, then send it.`,
    );
  }
  if (lacksWorkflowScope && (imported || liveBranch(store.get()) ? found.changesWorkflows : found.hasWorkflows))
    throw new AppError("forbidden", NEEDS_WORKFLOW_SCOPE);
  const staged = await jobs.run("stage", outgoing.selection);

  const isPart = holdsBack(outgoing) && outgoing.chosen.length > 0;
  if (isPart) onStep("trying");
  const trial = isPart ? await tryChoice(job, outgoing, staged) : undefined;
  const command = (await job.app.settings()).check_command;
  let failure = trial && failedTrial(trial, job.history.checkOf(lineage.versionId)?.project_checks);
  if (command && !failure) {
    onStep("checking");
    failure = await failedCommand(job, {
      head: lineage.head,
      staged: outgoing.selection.edits.length > 0 ? staged : undefined,
      command,
    });
  }
  if (failure) return failure;

  onStep("pushing");
  const exporter = { id: job.exporterId, name: login, email };
  const gate = command ? `This command passed: ${command}` : undefined;
  const checked = { ...job, exporter, outgoing, staged, found, gate, trial };
  return imported ? toPullRequest(checked, imported) : toOwnRepository(checked);
}
