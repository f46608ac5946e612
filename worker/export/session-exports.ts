import { RpcTarget } from "cloudflare:workers";
import { toAppError } from "../lib/errors.ts";
import { inBackground } from "../lib/log.ts";
import {
  type DownloadRequest,
  type ExportFormat,
  ExportRun,
  type ExportStatus,
  type ExportStep,
  type GitHubExportRequest,
  MAX_PATCHES,
} from "../protocol/api/export.ts";
import type { Message } from "../protocol/api/messages.ts";
import { variablesLeftOut } from "../protocol/api/projects.ts";
import type { PullDraft } from "../protocol/api/pull-request.ts";
import type { Actor, Author } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { Task } from "../protocol/host/turns.ts";
import { Stored } from "../storage/stored.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import { asCommitAuthor, commitMetadata, creditedAuthor } from "./authorship.ts";
import { branchOf, type Destination, destinationOf } from "./destination.ts";
import { nameOnGitHub } from "./github.ts";
import { type ExportDeps, exportToGitHub } from "./github-export.ts";
import { type Lineage, requireTeamsCommits, sinceExport, traceLineage } from "./lineage.ts";
import { plainLine, plainTitle } from "./plain-text.ts";
import { exportReport } from "./report.ts";
import type { Updates } from "./updates.ts";

/** A new session's starting point is stored within a moment of its host attaching. */
const WAIT_FOR_START = { tries: 100, pauseMs: 100 };
/** These limits are small because the texts travel in an HTTP header. */
const MAX_REPORT_CHARS = 1_500;
const MAX_PATCH_TEXT_CHARS = 12_000;

const INTERRUPTED: ExportRun = {
  status: "failed",
  detail: "The export was interrupted. Nothing was lost: export again.",
};

const changeUnderWay = () => new AppError("conflict", "A change is under way. Export when it has finished.");

const inSeconds = (ms: number) => Math.floor(ms / 1_000);

type Deps = ExportDeps & {
  updates: Pick<Updates, "prepare">;
  ask(actor: Actor, request: { content: string; task: Task }): { message: Message; turnId: string };
};

/** Handles a session's downloads and its exports to GitHub. */
export class SessionExports extends RpcTarget {
  /** The step is kept in memory only, so that a restart shows as an interruption. */
  private step: ExportStep | undefined;

  constructor(
    private readonly kv: SyncKvStorage,
    private readonly queue: Pick<TurnQueue, "running" | "runningTask">,
    private readonly deps: Deps,
  ) {
    super();
  }

  get isRunning() {
    return this.step !== undefined;
  }

  async status(): Promise<ExportStatus> {
    const { history, app } = this.deps;
    const { check_command } = await app.settings();
    const source = history.source();
    const imported = nameOnGitHub(source);
    const { destination, lastRun } = this.stored;
    const { repository = null, url = null } = destination.get();
    const lineage = this.lineage();
    const { added = [], reverted = [] } = lineage ? sinceExport(lineage, destination.get().merged) : {};
    return {
      source,
      url,
      check_command,
      changes: added.length + reverted.length,
      project_checks: lineage && history.checkOf(lineage.versionId)?.project_checks,
      report: lineage ? exportReport(history, lineage) : [],
      kind: imported ? "pull_request" : "repository",
      repository: imported ?? repository,
      run: this.step
        ? { status: "running", step: this.step }
        : this.unlessOutdated(lastRun.get(), lineage, destination.get()),
    };
  }

  /** Returns the pull request for the user to edit. With `mayAskCodex`, a version's first draft starts a turn. */
  async draft(actor: Actor, mayAskCodex: boolean): Promise<PullDraft> {
    const { sessionId, drafts, pulls, feedback, link, ask, app } = this.deps;
    if (!pulls.repositoryOf()) throw new AppError("conflict", "Only a project from GitHub has pull requests.");
    const isDrafting = () => this.queue.runningTask()?.type === "describe";
    const seen = await pulls.refresh(actor.id, isDrafting() ? "watch" : "now");
    const { check_command: command } = await app.settings();
    await link.attach();
    const lineage = await this.exportableLineage();
    const found = await drafts.inspect(lineage);
    if (this.queue.running() && !isDrafting()) throw changeUnderWay();
    const task = mayAskCodex && !this.step && !isDrafting() && drafts.taskForCodex(lineage);
    if (task) ask(actor, { content: "Draft the pull request", task });

    const destination = destinationOf(this.kv).get();
    const { arrived, written, pull } = destination;
    const text = drafts.text(lineage);
    return {
      ...text,
      title: written && seen?.title && seen.title !== written.title ? seen.title : text.title,
      version_id: lineage.versionId,
      branch: branchOf(sessionId, this.deps.history.startId(), destination),
      is_branch_fixed: arrived !== undefined,
      template: pull ? "" : found.template,
      facts: drafts.facts(lineage, found, {
        gate: command ? `It is sent only if this command passes: ${command}` : undefined,
      }),
      is_drafting: isDrafting(),
      diff: found.diff,
      is_diff_cut: found.isDiffCut,
      file_count: found.fileCount,
      replies: feedback.suggestedReplies(),
    };
  }

  async prepareDownload(exporter: Author, format: ExportFormat): Promise<DownloadRequest> {
    const { history, drafts, link, app } = this.deps;
    const { env_names: variableNames } = await app.settings();
    await link.attach();
    const lineage = await (format === "patch" ? this.exportableLineage() : this.storedLineage());
    const changes = drafts.changes(lineage);
    const { title, description } = drafts.text(lineage);
    const versions = new Map(lineage.changes.map((version) => [version.id, version]));
    const series = changes.flatMap(({ id, title, author }) => {
      const version = versions.get(id);
      if (!version) return [];
      return {
        commit: version.checkpoint.commit,
        author: asCommitAuthor(creditedAuthor(author, exporter)),
        message: plainTitle(title),
        at: inSeconds(version.created_at),
      };
    });
    const { author, message } = commitMetadata(changes, exporter, plainTitle(title));
    const facts = format === "patch" && drafts.facts(lineage, await drafts.inspect(lineage));
    return {
      ...drafts.netChange(lineage),
      format,
      author,
      whole: { message, at: inSeconds(Date.now()) },
      report: plainLine(
        [...exportReport(history, lineage), ...variablesLeftOut(variableNames)].join(" "),
        MAX_REPORT_CHARS,
      ),
      description: facts
        ? [title, description, facts].join("\n\n").slice(0, MAX_PATCH_TEXT_CHARS).toWellFormed()
        : undefined,
      changes: series.length > MAX_PATCHES ? [] : series,
    };
  }

  async watchPull(userId: string, purpose: "list" | "watch" | "now") {
    const { feedback, pulls } = this.deps;
    return feedback.present(await pulls.refresh(userId, purpose));
  }

  addressPullItem(actor: Actor, itemId: string) {
    return this.deps.feedback.address(actor, itemId);
  }

  async requestUpdate(actor: Actor, token?: string) {
    const { updates, pulls, ask } = this.deps;
    await updates.prepare(actor.id, token);
    await pulls.refresh(actor.id, "now");
    return ask(actor, { content: "Update from repository", task: { type: "update", resolve: false } });
  }

  /** Returns the commit that the session's changes are built on. */
  async baseCommit(): Promise<string> {
    return (await this.storedLineage()).base;
  }

  /** A second click joins the export that is under way. */
  async startGitHubExport(exporterId: string, token: string, request: GitHubExportRequest): Promise<ExportStatus> {
    const lineage = await this.exportableLineage();
    if (this.step) return this.status();
    if (this.queue.running()) throw changeUnderWay();
    if ((request.version_id ?? lineage.versionId) !== lineage.versionId)
      throw new AppError("conflict", "The app has changed since you read the draft. Read the new draft, then send it.");
    this.deps.drafts.keepEdits(lineage, request);
    const { destination, lastRun } = this.stored;
    const onStep = (step: ExportStep | undefined) => {
      this.step = step;
    };
    onStep("preparing");
    lastRun.set(INTERRUPTED);
    inBackground(
      this.deps.sessionId,
      exportToGitHub({ ...this.deps, lineage, destination, exporterId, token, request, onStep })
        .catch((error): ExportRun => ({ status: "failed", detail: toAppError(error).message }))
        // A deleted session must stay empty.
        .then((run) => lastRun.get() && lastRun.set(run))
        .finally(() => onStep(undefined)),
    );
    return this.status();
  }

  /** An export's result is valid only until the app, its review or its pull request changes. */
  private unlessOutdated(run: ExportRun | undefined, lineage: Lineage | undefined, to: Destination): ExportRun | null {
    if (run?.status !== "done" || !lineage) return run ?? null;
    const { arrived, merged, written } = to;
    const { added, reverted } = sinceExport(lineage, arrived ?? merged);
    const count = added.length + reverted.length;
    const outdated = (detail: string): ExportRun => ({ status: "done", detail, notes: [], is_outdated: true });
    if (!arrived && to.url && (count > 0 || !run.detail.includes("no new changes"))) return null;
    if (count > 0 && to.url)
      return outdated(`${count === 1 ? "One later change is" : `${count} later changes are`} not on GitHub yet.`);
    if (arrived && arrived.base !== lineage.base)
      return outdated("Your update from the repository is not on GitHub yet.");
    if (written && written.reviewRevision !== this.deps.comments.revision)
      return outdated("The review has news that the pull request does not show yet.");
    return run;
  }

  private lineage(): Lineage | undefined {
    return traceLineage(this.deps.history.upTo());
  }

  private async exportableLineage(): Promise<Lineage> {
    const lineage = await this.storedLineage();
    requireTeamsCommits(lineage);
    return lineage;
  }

  private async storedLineage(): Promise<Lineage> {
    for (let tries = 0; tries < WAIT_FOR_START.tries; tries++) {
      const lineage = this.lineage();
      if (lineage) return lineage;
      await scheduler.wait(WAIT_FOR_START.pauseMs);
    }
    throw new AppError("conflict", "The project is still being set up. Try again in a moment.");
  }

  private get stored() {
    const { kv } = this;
    return {
      destination: destinationOf(kv),
      lastRun: new Stored(kv, "export-run", ExportRun.optional()),
    };
  }
}
