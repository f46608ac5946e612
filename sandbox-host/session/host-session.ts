import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, utimes, writeFile } from "node:fs/promises";
import PQueue from "p-queue";
import type { Template } from "../../worker/protocol/api/sessions.ts";
import { DISK_FULL, STORE_ON_STOP_MS } from "../../worker/protocol/host/calls.ts";
import type { HostEvent, OpenCommand } from "../../worker/protocol/host/frames.ts";
import type { TurnAssignment } from "../../worker/protocol/host/turns.ts";
import { log } from "../log.ts";
import { BlobStore } from "../source/blob-store.ts";
import type { SessionFolders } from "./folders.ts";
import { Idleness } from "./idleness.ts";
import { runJob } from "./jobs.ts";
import { PreviewConnections } from "./preview-connections.ts";
import { WorkerApi } from "./worker-api.ts";
import { type CloseReason, type Command, WorkerLink } from "./worker-link.ts";
import type { HostContext } from "./workspace.ts";
import { Workspace } from "./workspace.ts";

/** Represents one run of a session on this host. It obeys the session's object, and sleeps when idle. */
export class HostSession {
  readonly runId = randomUUID();
  readonly log = log.child({ runId: this.runId });
  readonly folders: SessionFolders;
  readonly workspace: Workspace;
  readonly idleness: Idleness;
  readonly visits = new PreviewConnections();
  private readonly disk: HostContext["disk"];
  private readonly api: WorkerApi;
  private readonly link: WorkerLink;
  private readonly closed = new AbortController();
  /** Opening and turns all change the workspace, so they run one at a time. */
  private readonly work = new PQueue({ concurrency: 1 });
  private readonly turns = new Map<string, AbortController>();
  private readonly storeTimer: NodeJS.Timeout;
  private onClosed: ((reason: CloseReason) => void) | undefined;
  /** A command may arrive twice, so job ids are remembered after the jobs have ended. */
  private readonly jobIds = new Set<string>();
  private runningJobs = 0;
  private wasMadeAhead = false;
  private openState: "new" | "opened" | "failed" = "new";

  constructor(host: HostContext, folders: SessionFolders) {
    this.folders = folders;
    this.disk = host.disk;
    this.api = new WorkerApi(host.settings.PUBLIC_URL, "", this.closed.signal);
    this.link = new WorkerLink(this.api, this.runId, {
      onCommand: (command) => this.handleCommand(command),
      onClosed: (reason) => this.onClosed?.(reason),
    });
    this.workspace = new Workspace(host, folders, { api: this.api, emit: (event) => this.emit(event), log: this.log });
    const { server } = this.workspace.app;
    const isBusy = () =>
      !this.api.token || this.work.pending + this.runningJobs > 0 || server.state.status === "starting";
    this.idleness = new Idleness(host.settings.IDLE_SLEEP_SECONDS * 1_000, isBusy, () => this.askToSleep("idle"));
    this.storeTimer = setInterval(() => isBusy() || this.storeData(), host.settings.STORE_DATA_SECONDS * 1_000);
  }

  get holdsLease() {
    return this.link.holdsLease;
  }

  get hasFolder() {
    return existsSync(this.folders.leaseFile);
  }

  /** Resolves once the session's object has answered. */
  async connect(token: string) {
    this.api.token = token;
    await this.link.connect();
  }

  /** Starts a template before any session has asked for it. Its events are queued until a session takes it. */
  startAhead(template: Template) {
    const { server } = this.workspace.app;
    this.wasMadeAhead = true;
    this.work
      .add(async () => {
        await this.workspace.create(template);
        if (!this.closed.signal.aborted) server.set({ run: true, generation: 1 });
      })
      .then(() => server.settled(this.closed.signal))
      .then(() => server.app && this.log.info("The next demo is ready"))
      .catch((err) => this.closed.signal.aborted || this.log.error({ err }, "Could not get a workspace ready"));
  }

  async assignTo(id: string, token: string, onClosed: HostSession["onClosed"]) {
    this.log.setBindings({ sessionId: id });
    this.api.token = token;
    this.onClosed = onClosed;
    this.idleness.touch();
    await mkdir(this.folders.root, { recursive: true });
    await writeFile(this.folders.leaseFile, token);
  }

  /** The session's object decides, since only it knows whether a turn is coming. It agrees by releasing this host. */
  askToSleep(why: "idle" | "room") {
    const { lastUsedAt } = this.idleness;
    // The data is stored first, because a release ends the lease and with it the right to upload.
    void this.storeData().then(() => {
      if (why === "idle" && this.idleness.lastUsedAt > lastUsedAt) return;
      this.log.info("Asked to sleep");
      this.emit({ type: "sleepy" });
    });
  }

  /** Only the snapshot waits for a turn, and makes one wait. The upload runs beside it. */
  async storeData() {
    if (this.openState === "opened" && this.hasFolder)
      await this.workspace.data.store({ exclusively: this.betweenTurns });
  }

  /** Queues work that needs exclusive use of the workspace or the incoming repository. */
  readonly betweenTurns = <Result>(work: (closed: AbortSignal) => Promise<Result>): Promise<Result> =>
    this.work.add(() => work(this.closed.signal));

  /** With `storesData`, the app's data is stored once the app has stopped and a running turn has been rolled back. */
  async close({ storesData = false } = {}) {
    const mayStore = storesData && this.openState === "opened" && this.holdsLease && this.hasFolder;
    if (!mayStore) this.link.close();
    clearInterval(this.storeTimer);
    this.idleness.stop();
    this.closed.abort();
    await this.workspace.close(async () => {
      await this.work.onIdle();
      if (mayStore) await this.storeLastData();
    });
    this.link.close();
    // The lease file's time records when the session fell asleep.
    await utimes(this.folders.leaseFile, new Date(), new Date()).catch(() => {});
    // This removes the ready workspace's folder, or the link that replaced it.
    if (this.wasMadeAhead) await rm(this.folders.root, { recursive: true, force: true });
  }

  /** The session's own requests have been aborted by now, so the upload needs a client of its own. */
  private async storeLastData() {
    // If the Worker has gone too, retrying would only keep this host beside its successor.
    const signal = AbortSignal.any([AbortSignal.timeout(STORE_ON_STOP_MS), this.link.socketEnded]);
    const blobs = new BlobStore(new WorkerApi(this.api.publicUrl, this.api.token, signal));
    await this.workspace.data.store({ blobs });
    await this.link.acknowledged(signal);
  }

  /** A closing run reports nothing but its data, so that the next run repeats the turn and starts the server. */
  private emit(event: HostEvent) {
    if (this.closed.signal.aborted && event.type !== "data_stored") return;
    // Time spent starting is not idle time.
    if (event.type === "server_state" && event.state.status === "running") this.idleness.touch();
    this.link.emit(event);
  }

  private handleCommand(command: Command) {
    if (this.closed.signal.aborted) return;
    const { app, prefetcher, preview, checks, turns } = this.workspace;
    this.idleness.touch(command.type === "keep_awake");
    switch (command.type) {
      case "open":
        return void this.work.add(() => this.open(command));
      case "set_server":
        if (!app.server.set(command)) return;
        prefetcher.forget();
        return checks.forget();
      case "run_turn":
        return this.startTurn(command.turn);
      case "run_job":
        return void this.startJob(command.id, command.job);
      case "prepare":
        if (this.work.pending > 0 || !app.server.app) return;
        return void this.work
          .add(() => this.workspace.prepare(command))
          .catch((err) => this.log.warn({ err }, "Codex did not start ahead of a request"));
      case "stop_turn":
        return this.turns.get(command.turnId)?.abort();
      case "answer":
        return turns.onAnswer(command);
      case "run_checks":
        return void this.work.add(() => this.closed.signal.aborted || this.workspace.runChecks(command.commit));
      case "set_review":
        this.workspace.plainSite.keepBack(command.keptBack);
        return this.visits.allow(command);
      case "page_error":
        return preview.errors.note(command.message);
    }
  }

  private async open(command: OpenCommand) {
    if (this.openState !== "new") return;
    this.openState = "opened";
    try {
      const base = await this.workspace.open(command);
      if (base) this.emit({ type: "base_saved", ...base });
    } catch (err) {
      this.openState = "failed";
      if (!this.closed.signal.aborted) this.log.error({ err }, "Could not open a workspace");
      const detail = this.disk.isFull()
        ? DISK_FULL
        : "The project's files could not be loaded. The host's log has the cause.";
      this.emit({ type: "open_failed", detail });
    }
  }

  private async startJob(id: string, job: unknown) {
    if (this.jobIds.has(id)) return;
    this.jobIds.add(id);
    this.runningJobs++;
    this.emit({ type: "job_ended", id, ...(await runJob(this, job)) });
    this.runningJobs--;
    this.idleness.touch();
  }

  private startTurn(request: TurnAssignment) {
    if (this.turns.has(request.id)) return;
    const stop = new AbortController();
    this.turns.set(request.id, stop);
    this.work
      .add(async () => {
        if (this.openState === "failed" || this.closed.signal.aborted) return;
        const log = this.log.child({ turnId: request.id });
        const startedAt = Date.now();
        log.info("Turn started");
        const ended = await this.workspace.turns.run(request, AbortSignal.any([stop.signal, this.closed.signal]));
        this.emit(ended);
        log.info({ outcome: ended.outcome.kind, durationMs: Date.now() - startedAt }, "Turn ended");
        this.idleness.touch();
      })
      .catch((error) => this.closed.signal.aborted || this.link.refuse(error, request.id));
  }
}
