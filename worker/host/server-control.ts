import * as z from "zod";
import { toAppError } from "../lib/errors.ts";
import { logInfo } from "../lib/log.ts";
import type { ServerAction } from "../protocol/api/preview.ts";
import { type ServerFailure, ServerState, type SharedStatus, StartPhase } from "../protocol/api/preview.ts";
import type { Clients } from "../sockets/clients.ts";
import type { SessionInfo } from "../storage/session-values.ts";
import { Stored } from "../storage/stored.ts";
import type { HostLink } from "./host-link.ts";

const STOPPED: ServerState = { status: "stopped", port: null, error: null };
const STARTING: ServerState = { status: "starting", port: null, error: null };

const DesiredState = z.object({ run: z.boolean(), generation: z.number() });
const ImportProgress = z.object({ phase: StartPhase.optional(), error: z.string().optional() });

/** Tracks the dev server's desired state, the state that the host last reported, and whether the host is connected. */
export class ServerControl {
  private readonly desired;
  private readonly state;
  private readonly importing;
  /** This is true while an attach is pending. It is not stored, since no attach outlives the object. */
  private isWaking = false;
  private announced = "";

  constructor(
    storage: SyncKvStorage,
    private readonly info: SessionInfo,
    private readonly link: Pick<HostLink, "isConnected" | "send" | "attach" | "abandonRun">,
    private readonly clients: Pick<Clients, "toEachStatus">,
  ) {
    this.desired = new Stored(storage, "server-wish", DesiredState.default({ run: false, generation: 0 }));
    this.state = new Stored(storage, "server-state", ServerState.default(STOPPED));
    this.importing = new Stored(storage, "import-progress", ImportProgress.default({}));
  }

  status(): SharedStatus {
    const { phase, error } = this.importing.get();
    const state = phase ? { ...STARTING, phase } : this.present();
    return {
      ...state,
      session_id: this.info.id,
      running: state.status === "running",
      server_info: state.port === null ? null : { port: state.port },
      import_error: error,
    };
  }

  /** A new generation restarts the server, so "start" spares one that should run and may only have lost its socket. */
  control(action: ServerAction) {
    const { run, generation } = this.desired.get();
    if (action === "start" && run && this.state.get().status !== "error") return;
    this.desired.set({ run: action !== "stop", generation: generation + 1 });
    this.isWaking = action !== "stop";
    this.publish(action === "stop" ? STOPPED : STARTING);
    this.syncHost();
  }

  /** Starts the server for a turn. A failed server is not restarted, since the turn may be the one that fixes it. */
  startIfStopped() {
    if (!this.desired.get().run) this.control("start");
  }

  /** Keeps the session awake, or wakes it, because someone is looking at it. */
  watched() {
    this.link.send({ type: "keep_awake" });
    void this.wake({ evenIfAsleep: true });
  }

  /** Finds a host for a server that should run. Polls do not wake a sleeping one. A failure shows in the status. */
  async wake({ evenIfAsleep }: { evenIfAsleep: boolean }) {
    const { asleep } = this.state.get();
    if (!this.desired.get().run || this.link.isConnected || (asleep && !evenIfAsleep)) return;
    this.isWaking = true;
    this.publish(asleep ? STARTING : this.state.get());
    await this.link.attach().catch((error) => {
      const { message, code } = toAppError(error);
      logInfo("Attach failed", { sessionId: this.info.id, code });
      if (this.desired.get().run && !this.link.isConnected) this.fail(message, code === "host_busy" ? "busy" : "host");
    });
  }

  hostConnected(isNewRun: boolean) {
    this.isWaking = false;
    this.publish(isNewRun && this.desired.get().run ? STARTING : this.state.get());
    this.syncHost();
  }

  hostLost() {
    this.isWaking = false;
    this.announce();
  }

  /** The host stops the session's processes when it loses its lease. */
  releaseHost() {
    this.link.abandonRun();
    this.hostLost();
  }

  sleep() {
    this.state.set({ ...STOPPED, asleep: this.desired.get().run });
    this.releaseHost();
    logInfo("Session fell asleep", { sessionId: this.info.id });
  }

  /** Ignores a report about an earlier generation, which says nothing about the current one. */
  report(state: ServerState, generation: number) {
    if (generation === this.desired.get().generation) this.publish(state);
  }

  fail(error: string, kind: ServerFailure["kind"]) {
    this.publish({ status: "error", port: null, error, failure: { kind } });
  }

  /** While an import has a phase, the status shows that phase instead of the old project's server. */
  showImport(progress: z.infer<typeof ImportProgress>) {
    this.importing.set(progress);
    this.announce();
  }

  private syncHost() {
    this.link.send({ type: "set_server", ...this.desired.get() });
  }

  /** The state that a host last reported is valid only while that host is connected. */
  private present(): ServerState {
    const state = this.state.get();
    if (this.link.isConnected || state.status === "error" || state.asleep) return state;
    return this.isWaking ? STARTING : STOPPED;
  }

  private publish(state: ServerState) {
    if (JSON.stringify(state) !== JSON.stringify(this.state.get())) this.state.set(state);
    this.announce();
  }

  private announce() {
    const data = this.status();
    if (JSON.stringify(data) !== this.announced) this.clients.toEachStatus(data);
    this.announced = JSON.stringify(data);
  }
}
