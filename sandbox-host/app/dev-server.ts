import { randomUUID } from "node:crypto";
import { setImmediate, setTimeout } from "node:timers/promises";
import PQueue from "p-queue";
import type { Logger } from "pino";
import type { BlockedHost, ServerState } from "../../worker/protocol/api/preview.ts";
import { LogTail } from "../sandbox/log-tail.ts";
import type { Guard } from "../sandbox/sandbox.ts";
import type { Files } from "../source/files.ts";
import { ServerHung } from "./explain-failure.ts";
import { type AppStatus, type LaunchContext, launch, PHASE_LIMITS_MS, type RunningApp } from "./launch.ts";
import { LaunchFailure } from "./plan.ts";
import { effectOf } from "./refresh.ts";

/** A server that crashes after starting is restarted after each of these delays, and then left down. */
const CRASH_DELAYS_MS = [500, 1_000, 2_000, 4_000, 8_000];
/** A server that has run this long resets its crash count. */
const STABLE_AFTER_MS = 60_000;
/** A request that arrives during a start is held this long, so that the page simply loads. */
const HOLD_REQUEST_MS = 10_000;
/** A start is overdue after `afterMs`, plus `times` the duration of the last start. */
const OVERDUE = { afterMs: 8_000, times: 3 };
const MAX_BLOCKED_HOSTS = 10;

const DOWN = { port: null, error: null };

type DesiredState = { run: boolean; generation: number };

export type Project = Omit<LaunchContext, "signal" | "logs" | "guard" | "onBlocked" | "onPhase" | "onStatus">;

type Deps = {
  /** This is called again for each start. */
  project(): Promise<Project>;
  onState(state: ServerState, generation: number): void;
  onGeneration?(): void;
  onBlocked?(blocked: BlockedHost): void;
  guard: Guard;
  log: Logger;
};

/** Keeps a session's dev server in the desired state that the session's object last sent. */
export class DevServer {
  readonly logs = new LogTail();
  state: ServerState = { status: "stopped", ...DOWN };
  /** This is set while the server is running. */
  app: RunningApp | undefined;
  /** This changes whenever a process of the app starts, and so forgets what it held in memory. */
  runId = "";
  lastStartMs = Number.POSITIVE_INFINITY;
  private readonly deps: Deps;
  private readonly steps = new PQueue({ concurrency: 1 });
  private readonly blocked = new Map<string, BlockedHost>();
  private desired: DesiredState = { run: false, generation: 0 };
  private standing: AppStatus = {};
  private current = new AbortController();
  private change = Promise.withResolvers<void>();

  constructor(deps: Deps) {
    this.deps = deps;
  }

  get isWanted(): boolean {
    return this.desired.run;
  }

  /** Applies the desired state, and returns whether its generation is new. */
  set(desired: DesiredState): boolean {
    const isNew = desired.generation !== this.desired.generation;
    this.desired = desired;
    if (isNew) {
      this.blocked.clear();
      this.lastStartMs = Number.POSITIVE_INFINITY;
      this.relaunch();
      this.deps.onGeneration?.();
    } else this.report(this.state);
    return isNew;
  }

  /** Stops whatever is running or starting, and starts again if the desired state says to run. */
  relaunch(run = this.desired.run) {
    this.desired = { ...this.desired, run };
    const signal = this.cancel();
    this.report({ status: this.desired.run ? "starting" : "stopped", ...DOWN });
    if (this.desired.run) void this.steps.add(() => this.keepRunning(signal));
  }

  /** Makes changed files take effect. Returns whether the page must be reloaded for that. */
  async refresh(paths: string[], files: Files): Promise<boolean> {
    const { app } = this;
    const effect = await effectOf(paths, app, files);
    // The next start may be slow, because it compiles new packages and runs new migrations.
    if (effect.isSlow) this.lastStartMs = Number.POSITIVE_INFINITY;
    if (!app || app !== this.app || effect.restartsAll) {
      this.relaunch();
      return false;
    }
    if (effect.parts.length === 0) return effect.reloads;
    await Promise.all(effect.parts.map(app.restartPart));
    this.runId = randomUUID();
    // Yielding lets a crash be reported before anyone assumes that the app is running.
    await setImmediate();
    return true;
  }

  /** Stops the server until the next `relaunch` or `set`, neither of which starts it before `work` is done. */
  async pause(work = async () => {}) {
    this.cancel();
    await this.steps.add(work);
  }

  /** Runs `work` while nothing of the app runs, with no restart. Returns undefined if a start got in the way. */
  async whileSuspended<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const isStarting = () => this.desired.run && this.state.status === "starting";
    if (isStarting()) await this.target();
    if (isStarting()) return undefined;
    const { app, current } = this;
    const isUndisturbed = () => this.current === current && this.app === app;
    const working = app ? app.whileSuspended(work) : this.steps.add(work);
    await Promise.allSettled([working]);
    return isUndisturbed() ? working : undefined;
  }

  close(): Promise<void> {
    // A turn that is being rolled back must not start the server again.
    this.desired = { run: false, generation: this.desired.generation };
    return this.pause();
  }

  /** Resolves when the server is no longer starting. */
  async settled(signal: AbortSignal) {
    const aborted = Promise.withResolvers<void>();
    signal.addEventListener("abort", () => aborted.resolve(), { once: true });
    while (this.state.status === "starting" && !signal.aborted)
      await Promise.race([this.change.promise, aborted.promise]);
  }

  /** Works like `settled`, but gives up on a start far slower than the last. Install and build time does not count. */
  async settledOrOverdue(signal: AbortSignal) {
    while (this.state.status === "starting" && !signal.aborted) {
      const left = OVERDUE.afterMs + OVERDUE.times * this.lastStartMs - this.startingForMs;
      if (left <= 0) return;
      await this.settled(AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(Math.min(left, OVERDUE.afterMs)))]));
    }
  }

  async target(): Promise<RunningApp | undefined> {
    if (!this.app) await this.settled(AbortSignal.timeout(HOLD_REQUEST_MS));
    return this.app;
  }

  private get startingForMs(): number {
    const { phase } = this.state;
    return phase?.name === "starting" ? Date.now() - Date.parse(phase.started_at) : 0;
  }

  private cancel(): AbortSignal {
    this.current.abort();
    this.current = new AbortController();
    this.app = undefined;
    return this.current.signal;
  }

  private async keepRunning(cancelled: AbortSignal) {
    const overBudget = new AbortController();
    const signal = AbortSignal.any([cancelled, overBudget.signal]);
    const aborted = new Promise<undefined>((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
    try {
      for (let crashes = 0, hangs = 0, hasRun = false; ; crashes++) {
        let failure: unknown;
        try {
          const app = await this.start(signal, overBudget);
          const startedAt = Date.now();
          hasRun = true;
          if (!signal.aborted) {
            this.app = app;
            this.runId = randomUUID();
            this.lastStartMs = this.startingForMs;
            this.report({ status: "running", port: app.port, error: null });
          }
          failure = await Promise.race([app.crashed, aborted]);
          if (this.app === app) {
            this.app = undefined;
            this.report({ status: "starting", ...DOWN });
          }
          await app.stop();
          if (Date.now() - startedAt > STABLE_AFTER_MS) {
            crashes = 0;
            hangs = 0;
          }
        } catch (error) {
          failure = error;
        }
        signal.throwIfAborted();
        const delay = hasRun ? CRASH_DELAYS_MS[crashes] : undefined;
        // Each hang takes half a minute to detect, so a hung server gets only one more try.
        const isHung = failure instanceof ServerHung;
        if (delay === undefined || (isHung && ++hangs > 1)) throw failure;
        this.logs.add(`The server stopped ${isHung ? "answering" : "by itself"}, and is being started again.`);
        this.report({ status: "starting", ...DOWN });
        await setTimeout(delay, undefined, { signal });
      }
    } catch (error) {
      if (!cancelled.aborted) this.fail(overBudget.signal.reason ?? error);
    }
  }

  private async start(signal: AbortSignal, overBudget: AbortController): Promise<RunningApp> {
    const { project, guard } = this.deps;
    signal.throwIfAborted();
    this.standing = {};
    const context = await project();
    const is_imported = context.settings.source !== null;
    this.standing = { is_imported };
    return launch({
      ...context,
      signal,
      logs: this.logs,
      onBlocked: (blocked) => this.noteBlocked(blocked),
      guard: (service) =>
        guard(service, (sentence) => overBudget.abort(new LaunchFailure(sentence, { kind: "start" }))),
      onStatus: (standing) => {
        if (signal.aborted) return;
        this.standing = { ...standing, is_imported };
        this.report(this.state);
      },
      onPhase: (name) => {
        // The install and the build have done without these.
        if (name === "starting")
          for (const { host, by_install } of this.blocked.values()) if (by_install) this.blocked.delete(host);
        const started_at = new Date().toISOString();
        const deadline_at = new Date(Date.now() + PHASE_LIMITS_MS[name]).toISOString();
        this.report({ status: "starting", ...DOWN, phase: { name, started_at, deadline_at } });
      },
    });
  }

  noteBlocked(blocked: BlockedHost) {
    this.deps.onBlocked?.(blocked);
    const known = this.blocked.get(blocked.host);
    if (!known && this.blocked.size >= MAX_BLOCKED_HOSTS) return;
    // A known host is logged again, since the install may get by without a host that the next command needs.
    if (!blocked.by_check) this.logs.addOnce(`Blocked: ${blocked.host}`);
    const needOf = ({ by_install, by_check }: BlockedHost) => (by_install ? 0 : by_check ? 1 : 2);
    if (known && needOf(blocked) <= needOf(known)) return;
    this.blocked.set(blocked.host, blocked);
    this.report(this.state);
  }

  private fail(error: unknown) {
    if (!(error instanceof LaunchFailure)) this.deps.log.error({ err: error }, "Could not start a dev server");
    const { message, failure } =
      error instanceof LaunchFailure
        ? error
        : new LaunchFailure("The preview could not start. Please try again.", { kind: "host" });
    this.report({ status: "error", port: null, error: message, failure });
  }

  private report(state: ServerState) {
    const { parts, is_imported, has_back_end, earlier_data_at, data_loss, ...own } = state;
    this.state = {
      ...own,
      ...(state.status !== "stopped" && this.standing),
      blocked_hosts: [...this.blocked.values()],
    };
    this.deps.onState(this.state, this.desired.generation);
    this.change.resolve();
    this.change = Promise.withResolvers();
  }
}
