import { RpcTarget } from "cloudflare:workers";
import type { Changes } from "../changes/changes.ts";
import { type Lineage, requireTeamsCommits } from "../changes/lineage.ts";
import type { HostLink } from "../host/host-link.ts";
import { toAppError } from "../lib/errors.ts";
import { inBackground } from "../lib/log.ts";
import type { KeptTest } from "../protocol/api/acceptance-tests.ts";
import type { ExportFormat, ExportRun, ExportStatus, ExportStep, GitHubExportRequest } from "../protocol/api/export.ts";
import type { Message } from "../protocol/api/messages.ts";
import type { PullDraft } from "../protocol/api/pull-request.ts";
import type { Actor, Author } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import { NO_FACTS } from "../protocol/host/exports.ts";
import type { Task } from "../protocol/host/turns.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import { prepareDownload } from "./downloads.ts";
import { specTasks, testsOf } from "./evidence.ts";
import { type ExportDeps, exportToGitHub } from "./github-export.ts";
import type { Merges } from "./merges.ts";
import { keyOf, type Outgoing } from "./outgoing.ts";
import { exportReport } from "./report.ts";
import { liveBranch, urlOf } from "./state.ts";
import type { Updates } from "./updates.ts";

/** A new session's starting point is stored within a moment of its host attaching. */
const WAIT_FOR_START = { tries: 100, pauseMs: 100 };

const INTERRUPTED: ExportRun = {
  status: "failed",
  detail: "The export was interrupted. Nothing was lost: export again.",
};

const changeUnderWay = () => new AppError("conflict", "A change is under way. Export when it has finished.");

type Deps = ExportDeps & {
  changes: Pick<Changes, "lineage">;
  merges: Pick<Merges, "learn">;
  updates: Pick<Updates, "prepare">;
  queue: Pick<TurnQueue, "open" | "find">;
  link: Pick<HostLink, "attach">;
  /** Returns the tests that the app's changes have brought. */
  tests(): KeptTest[];
  testUsers(): Promise<{ name: string }[]>;
  ask(actor: Actor, request: { content: string; task: Task }): { message: Message; turnId: string };
};

/** Handles a session's downloads and its exports to GitHub. */
export class SessionExports extends RpcTarget {
  /** The step is kept in memory only, so that a restart shows as an interruption. */
  private step: ExportStep | undefined;

  constructor(private readonly deps: Deps) {
    super();
  }

  get isRunning() {
    return this.step !== undefined;
  }

  async status(): Promise<ExportStatus> {
    const { store, history, changes, merges, drafts, pulls, app, tests } = this.deps;
    const { check_command } = await app.settings();
    const lineage = changes.lineage();
    const imported = pulls.repositoryOf();
    if (lineage && imported) await merges.learn(lineage);
    const outgoing = lineage && drafts.outgoing(lineage);
    const state = store.get();
    const runs = lineage && history.checkOf(lineage.versionId)?.project_checks;
    return {
      source: history.source(),
      url: urlOf(state),
      check_command,
      changes: outgoing?.offered.length ?? 0,
      tests: testsOf(outgoing?.offered ?? [], tests()).length,
      project_checks: runs,
      report: lineage ? exportReport(runs, lineage.versions) : [],
      kind: imported ? "pull_request" : "repository",
      repository: imported ?? (("repository" in state && state.repository?.name) || null),
      review: outgoing && this.reviewOf(outgoing),
      run: this.step ? { status: "running", step: this.step } : this.lastRun(outgoing),
    };
  }

  /** Returns the pull request for the user to edit. With `mayAskCodex`, a selection's first draft starts a turn. */
  async draft(actor: Actor, mayAskCodex: boolean, choice?: number[]): Promise<PullDraft> {
    const { store, drafts, pulls, feedback, jobs, ask, app, tests } = this.deps;
    if (!pulls.repositoryOf()) throw new AppError("conflict", "Only a project from GitHub has pull requests.");
    const isDrafting = () => this.openTasks().includes("describe");
    const seen = await pulls.refresh(actor.id, isDrafting() || choice ? "watch" : "now");
    const { check_command: command } = await app.settings();
    const lineage = await this.exportableLineage();
    if (choice && this.step) throw new AppError("conflict", "An export is under way. Choose when it has finished.");
    if (choice) drafts.choose(lineage, choice);
    const outgoing = drafts.outgoing(lineage);
    let problem: string | undefined;
    const found = await jobs.run("facts", outgoing.selection).catch((error) => {
      // The draft is still shown, since it is where the choice is mended.
      if (!(error instanceof AppError) || error.code !== "conflict") throw error;
      problem = error.message;
      return NO_FACTS;
    });
    this.requireSettled();
    const task = mayAskCodex && !problem && !this.step && !isDrafting() && drafts.taskForCodex(outgoing);
    if (task) ask(actor, { content: "Draft the pull request", task });

    const state = store.get();
    const written = state.stage === "open" ? state.written : undefined;
    const text = drafts.text(outgoing, found);
    const versionIds = ({ versions }: Outgoing["offered"][number]) => versions.map(({ id }) => id);
    const gate = command ? `It is sent only if this command passes: ${command}` : undefined;
    return {
      ...text,
      title: written && seen?.title && seen.title !== written.title ? seen.title : text.title,
      version_id: lineage.versionId,
      changes: outgoing.offered.map((change) => ({
        id: change.id,
        title: change.title,
        version_ids: versionIds(change),
        is_chosen: change.isChosen,
        is_sent: change.isSent,
      })),
      problem,
      commits: drafts.series(outgoing, found, actor, 0).commits.map(({ subject, body }) => `${subject}\n\n${body}`),
      specs_to_add: found.hasPlaywright ? specTasks(outgoing.chosen, tests()).flatMap((each) => each.tests).length : 0,
      with_review_link: state.draft.hasReviewLink,
      is_branch_fixed: liveBranch(state) !== undefined,
      template: state.stage === "open" ? "" : found.template,
      facts: drafts.facts(outgoing, found, { gate }),
      is_drafting: isDrafting(),
      diff: found.diff,
      is_diff_cut: found.isDiffCut,
      file_count: found.fileCount,
      replies: feedback.suggestedReplies(outgoing.offered.filter(({ isChosen }) => !isChosen).flatMap(versionIds)),
    };
  }

  /** Has Codex read the whole diff. A second click joins the review that is under way. */
  async requestReview(actor: Actor): Promise<ExportStatus> {
    const { chosen, selection } = this.deps.drafts.outgoing(await this.exportableLineage());
    if (chosen.length === 0) throw new AppError("conflict", "There is no change to review.");
    this.requireSettled();
    const task: Task = { type: "review", selection, titles: chosen.map(({ title }) => title) };
    if (!this.openTasks().includes("review"))
      this.deps.ask(actor, { content: "Review the changes as an engineer", task });
    return this.status();
  }

  /** Each change's specs are a turn of their own, so that they go with that change. */
  async requestSpecs(actor: Actor): Promise<Message[]> {
    const { drafts, tests, ask } = this.deps;
    const tasks = specTasks(drafts.outgoing(await this.exportableLineage()).chosen, tests());
    this.requireSettled();
    if (tasks.length === 0) throw new AppError("conflict", "These changes have no tests that are still to be added.");
    return tasks.map((task) => ask(actor, { content: `Add Playwright specs for: ${task.title}`, task }).message);
  }

  /** Returns the acceptance tests of the work that is not merged. */
  async tests(): Promise<KeptTest[]> {
    const tests = testsOf(this.deps.drafts.outgoing(await this.storedLineage()).offered, this.deps.tests());
    // A test that names nobody ran as whoever asked for the change, and a preview starts as the first test user.
    const [first] = await this.deps.testUsers();
    return tests.map((test) => ({ ...test, as: test.as ?? first?.name }));
  }

  async prepareDownload(exporter: Author, format: ExportFormat) {
    await this.deps.link.attach();
    const lineage = await (format === "patch" ? this.exportableLineage() : this.storedLineage());
    return prepareDownload(this.deps, lineage, exporter, format);
  }

  async watchPull(userId: string, purpose: "list" | "watch" | "now") {
    const { feedback, pulls } = this.deps;
    return feedback.present(await pulls.refresh(userId, purpose));
  }

  addressPullItem(actor: Actor, itemId: string) {
    return this.deps.feedback.address(actor, itemId);
  }

  async requestUpdate(actor: Actor, token?: string) {
    const { changes, merges, updates, pulls, ask } = this.deps;
    await updates.prepare(actor.id, token);
    await pulls.refresh(actor.id, "now");
    const lineage = changes.lineage();
    if (lineage && pulls.repositoryOf()) await merges.learn(lineage);
    return ask(actor, { content: "Update from repository", task: { type: "update", resolve: false } });
  }

  /** Returns the commit that the session's changes are built on. */
  async baseCommit(): Promise<string> {
    return (await this.storedLineage()).base.commit;
  }

  /** A second click joins the export that is under way. */
  async startGitHubExport(exporterId: string, token: string, request: GitHubExportRequest): Promise<ExportStatus> {
    const { sessionId, store, drafts, pulls } = this.deps;
    const lineage = await this.exportableLineage();
    if (this.step) return this.status();
    if (this.openTasks().length > 0) throw changeUnderWay();
    if ((request.version_id ?? lineage.versionId) !== lineage.versionId)
      throw new AppError("conflict", "The app has changed since you read the draft. Read the new draft, then send it.");
    if (request.changes) drafts.choose(lineage, request.changes);
    const onStep = (step: ExportStep | undefined) => {
      this.step = step;
    };
    onStep("preparing");
    store.update({ lastRun: INTERRUPTED });
    const job = { ...this.deps, lineage, exporterId, token, request, onStep };
    inBackground(
      sessionId,
      pulls
        .withGitHub(exporterId, token, (github) => exportToGitHub({ ...job, github }))
        .catch((error): ExportRun => ({ status: "failed", detail: toAppError(error).message }))
        .then((lastRun) => store.update({ lastRun }))
        .finally(() => onStep(undefined)),
    );
    return this.status();
  }

  private reviewOf({ selection }: Outgoing): ExportStatus["review"] {
    const { review } = this.deps.store.get().draft;
    if (this.openTasks().includes("review")) return { status: "running", findings: [], is_outdated: false };
    return review && { status: "done", findings: review.findings, is_outdated: review.key !== keyOf(selection) };
  }

  /** An export's result is valid only until the app, its review or its pull request changes. */
  private lastRun(outgoing: Outgoing | undefined): ExportRun | null {
    const state = this.deps.store.get();
    const { lastRun = null } = state;
    if (lastRun?.status !== "done" || !outgoing) return lastRun;
    const { steps, lineage } = outgoing;
    const branch = liveBranch(state);
    const outdated = (detail: string): ExportRun => ({ status: "done", detail, notes: [], is_outdated: true });
    if (!branch) return steps.length > 0 ? null : lastRun;
    if (steps.length > 0)
      return outdated(
        `${steps.length === 1 ? "One later change is" : `${steps.length} later changes are`} not on GitHub yet.`,
      );
    if (branch.sent.head !== lineage.head && branch.synced.base !== lineage.base.commit)
      return outdated("Your update from the repository is not on GitHub yet.");
    if (branch.stage === "open" && branch.written && branch.written.reviewRevision !== this.deps.comments.revision)
      return outdated("The review has news that the pull request does not show yet.");
    return lastRun;
  }

  private openTasks() {
    const { queue } = this.deps;
    return queue.open().map(({ id }) => queue.find(id)?.task?.type);
  }

  /** Drafting and reviewing change no file. */
  private requireSettled() {
    if (this.openTasks().some((type) => type !== "describe" && type !== "review")) throw changeUnderWay();
  }

  private async exportableLineage(): Promise<Lineage> {
    const { merges, pulls } = this.deps;
    if (pulls.repositoryOf()) await merges.learn(await this.storedLineage());
    const lineage = await this.storedLineage();
    requireTeamsCommits(lineage);
    return lineage;
  }

  private async storedLineage(): Promise<Lineage> {
    for (let tries = 0; tries < WAIT_FOR_START.tries; tries++) {
      const lineage = this.deps.changes.lineage();
      if (lineage) return lineage;
      await scheduler.wait(WAIT_FOR_START.pauseMs);
    }
    throw new AppError("conflict", "The project is still being set up. Try again in a moment.");
  }
}
