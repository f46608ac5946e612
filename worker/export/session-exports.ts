import { toAppError } from "../lib/errors.ts";
import { inBackground } from "../lib/log.ts";
import { AppError } from "../protocol/errors.ts";
import {
  type DownloadOrder,
  ExportRun,
  type ExportStatus,
  type ExportStep,
  type GitHubExportRequest,
  MAX_PATCHES,
} from "../protocol/export.ts";
import { variablesLeftOut } from "../protocol/projects.ts";
import type { Author } from "../protocol/team.ts";
import { Stored } from "../storage/stored.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import { asCommitAuthor, signed } from "./authorship.ts";
import { destinationOf } from "./destination.ts";
import { nameOnGitHub } from "./github.ts";
import { type ExportParts, exportToGitHub } from "./github-export.ts";
import { type Lineage, traceLineage } from "./lineage.ts";
import { plainLine, plainTitle } from "./plain-text.ts";
import { exportReport } from "./report.ts";

/** A new session's starting point is stored within a moment of its host attaching. */
const STARTING_POINT = { tries: 100, pauseMs: 100 };
/** The report travels in a header. */
const MAX_REPORT_CHARS = 1_500;

const INTERRUPTED: ExportRun = {
  status: "failed",
  detail: "The export was interrupted. Nothing was lost: export again.",
};

const inSeconds = (ms: number) => Math.floor(ms / 1_000);

/** A session's downloads, and its exports to GitHub. */
export class SessionExports {
  /** In memory, so that a restart shows as an interruption. */
  private step: ExportStep | undefined;

  constructor(
    private readonly kv: SyncKvStorage,
    private readonly queue: Pick<TurnQueue, "running">,
    private readonly parts: ExportParts,
  ) {}

  async status(): Promise<ExportStatus> {
    const { history, checkCommand } = this.parts;
    const check_command = await checkCommand();
    const source = history.sourceOf(history.project());
    const imported = nameOnGitHub(source);
    const { destination, lastRun } = this.storedFor(history.project());
    const { repository = null, url = null } = destination.get();
    const lineage = this.lineage();
    return {
      ...{ source, url, check_command, changes: lineage?.changes.length ?? 0 },
      project_checks: lineage && history.checkOf(lineage.versionId)?.project_checks,
      report: lineage ? exportReport(history, lineage) : [],
      kind: imported ? "pull_request" : "repository",
      repository: imported ?? repository,
      run: this.step ? { status: "running", step: this.step } : (lastRun.get() ?? null),
    };
  }

  async prepareDownload(exporter: Author, variableNames: string[]): Promise<Omit<DownloadOrder, "format">> {
    await this.parts.link.attach();
    const lineage = await this.storedLineage();
    const { head, base, project, changes } = lineage;
    const series = changes.map(({ checkpoint: { commit }, title, created_at, author }) => ({
      commit,
      author: asCommitAuthor(author?.email && author.id !== exporter.id ? author : exporter),
      message: plainTitle(title),
      at: inSeconds(created_at),
    }));
    const { author, message } = signed(changes, exporter);
    const whole = { message, at: inSeconds(Date.now()) };
    return {
      head,
      base,
      author,
      whole,
      report: plainLine(
        [...exportReport(this.parts.history, lineage), ...variablesLeftOut(variableNames)].join(" "),
        MAX_REPORT_CHARS,
      ),
      hasAncestry: this.parts.history.sourceOf(project)?.kind === "git",
      changes: series.length > MAX_PATCHES ? [] : series,
    };
  }

  /** The project as it was before the changes that are in the app. */
  async baseCommit(): Promise<string> {
    return (await this.storedLineage()).base;
  }

  /** A second click joins the export that is under way. */
  async startGitHubExport(exporterId: string, token: string, request: GitHubExportRequest): Promise<ExportStatus> {
    const lineage = await this.storedLineage();
    if (this.step) return this.status();
    if (this.queue.running()) throw new AppError("conflict", "A change is under way. Export when it has finished.");
    const { destination, lastRun } = this.storedFor(lineage.project);
    const onStep = (step: ExportStep | undefined) => {
      this.step = step;
    };
    onStep("preparing");
    lastRun.set(INTERRUPTED);
    inBackground(
      this.parts.sessionId,
      exportToGitHub({ ...this.parts, lineage, destination, exporterId, token, request, onStep })
        .catch((error): ExportRun => ({ status: "failed", detail: toAppError(error).message }))
        // A deleted session must stay empty.
        .then((run) => lastRun.get() && lastRun.set(run))
        .finally(() => onStep(undefined)),
    );
    return this.status();
  }

  private lineage(): Lineage | undefined {
    return traceLineage(this.parts.history.upTo());
  }

  private async storedLineage(): Promise<Lineage> {
    for (let tries = 0; tries < STARTING_POINT.tries; tries++) {
      const lineage = this.lineage();
      if (lineage) return lineage;
      await scheduler.wait(STARTING_POINT.pauseMs);
    }
    throw new AppError("conflict", "The project is still being set up. Try again in a moment.");
  }

  private storedFor(project: number) {
    const { kv } = this;
    return {
      destination: destinationOf(kv, project),
      lastRun: new Stored(kv, `export-run-${project}`, ExportRun.optional()),
    };
  }
}
