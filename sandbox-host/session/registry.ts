import { existsSync } from "node:fs";
import { readdir, readFile, rm, stat } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import PQueue from "p-queue";
import { AppError } from "../../worker/protocol/common/errors.ts";
import type { Attach } from "../../worker/protocol/host/calls.ts";
import { log } from "../log.ts";
import { removeLayers } from "../sandbox/overlays.ts";
import { freeFolders, sessionFolders, sessionsFolder } from "./folders.ts";
import { HostSession } from "./host-session.ts";
import { ReadyWorkspace } from "./ready-workspace.ts";
import { WorkerApi } from "./worker-api.ts";
import type { CloseReason } from "./worker-link.ts";
import type { HostContext } from "./workspace.ts";

const HOUR_MS = 60 * 60_000;
const DIAL_TIMEOUT_MS = 10_000;
/** A new session waits this long for another to fall asleep. */
const MAKE_ROOM_MS = 3_000;

/** Tracks the sessions that are live on this host. */
export class Registry {
  readonly ready: ReadyWorkspace;
  readonly host: HostContext;
  private readonly live = new Map<string, HostSession>();
  /** This holds each session's last pending step. An old run must be gone before a new one uses its folder. */
  private readonly steps = new Map<string, Promise<unknown>>();
  /** Admissions run one at a time, so that two new sessions cannot both take the last slot. */
  private readonly admissions = new PQueue({ concurrency: 1 });

  constructor(host: HostContext) {
    this.host = host;
    this.ready = new ReadyWorkspace(host);
  }

  /** Returns undefined for a run that may have been replaced, since its files would be stale. */
  get(id: string): HostSession | undefined {
    const session = this.live.get(id);
    return session?.holdsLease ? session : undefined;
  }

  get load(): number {
    return this.host.capacity.load;
  }

  get isDiskFull(): boolean {
    return this.host.disk.isFull();
  }

  async attach(id: string, request: Attach) {
    const { token, runId } = request;
    const session = await this.inOrder(id, async () => {
      const held = this.live.get(id);
      if (held?.runId === runId && held.hasFolder) return held;
      await this.closeNow(id);
      return this.admissions.add(() => this.admit(id, request));
    });
    const timedOut = setTimeout(DIAL_TIMEOUT_MS, true, { ref: false });
    if (await Promise.race([session.connect(token), timedOut])) {
      throw new AppError("host_unavailable", "The sandbox host cannot reach the app at its PUBLIC_URL.");
    }
  }

  erase(id: string): Promise<void> {
    return this.inOrder(id, async () => {
      await this.closeNow(id);
      const { root, layers, twin } = sessionFolders(this.host.hostFolder, id);
      for (const folder of [layers, twin.layers]) await removeLayers(folder);
      await rm(root, { recursive: true, force: true });
    });
  }

  /** Frees the processes and the disk, but keeps the app's data. */
  cleanUp(id: string): Promise<void> {
    return this.inOrder(id, async () => {
      await this.closeNow(id);
      await this.free(id);
    });
  }

  /** Frees long-sleeping sessions' disk, and erases sessions that were deleted while this host was unreachable. */
  async sweep(signal: AbortSignal) {
    const { hostFolder, settings } = this.host;
    for (const id of await readdir(sessionsFolder(hostFolder))) {
      const { leaseFile, source, installStamp } = sessionFolders(hostFolder, id);
      const token = await readFile(leaseFile, "utf8").catch(() => undefined);
      if (!token || this.live.has(id) || signal.aborted) continue;
      await this.inOrder(id, async () => {
        const hasSleptLong = Date.now() - (await stat(leaseFile)).mtimeMs > settings.KEEP_PACKAGES_HOURS * HOUR_MS;
        if (hasSleptLong && !this.live.has(id) && [source.host, installStamp].some(existsSync)) await this.free(id);
      }).catch((err) => log.error({ err, sessionId: id }, "Could not free a session's disk"));
      const answer = await new WorkerApi(settings.PUBLIC_URL, token, signal)
        .request("GET", "/lease")
        .catch((error) => error);
      if (answer instanceof AppError && answer.code === "session_not_found") await this.erase(id);
    }
    await this.host.packages.tidy();
  }

  /** Ends each run whose folder has been deleted. The next run rebuilds it from what is stored. */
  async closeDeleted() {
    for (const [id, session] of this.live) {
      if (session.hasFolder) continue;
      // A new session has no lease file until it has been admitted.
      await this.inOrder(id, async () => this.live.get(id) === session && !session.hasFolder && this.closeNow(id));
    }
  }

  async closeAll() {
    await Promise.allSettled(this.steps.values());
    await this.ready.close();
    await Promise.all(
      [...this.live.keys()].map((id) => this.inOrder(id, () => this.closeNow(id, { storesData: true }))),
    );
  }

  private async admit(id: string, { token, isNewDemo, isOverdue = false }: Attach): Promise<HostSession> {
    await this.makeRoom(isOverdue);
    const onClosed = (reason: CloseReason) => {
      session.log.info({ reason }, "Session left");
      const leave = () => this.inOrder(id, async () => this.live.get(id) === session && this.closeNow(id));
      (reason === "deleted" ? this.erase(id) : leave()).catch((err) =>
        log.error({ err, sessionId: id }, "Could not close a session"),
      );
    };
    const session =
      (isNewDemo && this.ready.take(id)) || new HostSession(this.host, sessionFolders(this.host.hostFolder, id));
    this.live.set(id, session);
    this.host.capacity.sessions = this.live.size;
    await session.assignTo(id, token, onClosed);
    session.log.info("Session attached");
    return session;
  }

  private async makeRoom(isOverdue: boolean) {
    const isFull = () => this.host.capacity.isFull;
    await this.host.capacity.endIdleTwins();
    if (!isFull()) return;
    const [longestIdle] = [...this.live.values()]
      .filter(({ idleness }) => idleness.canYield(isOverdue))
      .sort(
        ({ idleness: a }, { idleness: b }) => Number(a.isWatched) - Number(b.isWatched) || a.lastUsedAt - b.lastUsedAt,
      );
    longestIdle?.askToSleep("room");
    for (const deadline = Date.now() + MAKE_ROOM_MS; longestIdle && isFull() && Date.now() < deadline; )
      await setTimeout(20);
    if (isFull())
      throw new AppError(
        "host_busy",
        "The host is busy with other sessions. This one starts as soon as there is room.",
      );
  }

  private free(id: string) {
    return freeFolders(this.host.machine.isolation, sessionFolders(this.host.hostFolder, id));
  }

  private async closeNow(id: string, options?: { storesData: boolean }) {
    const session = this.live.get(id);
    this.live.delete(id);
    this.host.capacity.sessions = this.live.size;
    await session?.close(options);
  }

  private inOrder<Result>(id: string, step: () => Promise<Result>): Promise<Result> {
    const result = (this.steps.get(id) ?? Promise.resolve()).then(step);
    const settled: Promise<unknown> = Promise.allSettled([result]).then(
      () => this.steps.get(id) === settled && this.steps.delete(id),
    );
    this.steps.set(id, settled);
    return result;
  }
}
