import type { HostLink } from "../host/host-link.ts";
import type { ServerControl } from "../host/server-control.ts";
import { logError, logInfo } from "../lib/log.ts";
import { MINUTE_MS } from "../lib/time.ts";
import type { TurnState } from "../protocol/api/messages.ts";
import { AppError } from "../protocol/common/errors.ts";
import { MAX_TURN_MS } from "../protocol/common/limits.ts";
import type { HostEvent } from "../protocol/host/frames.ts";
import type { TurnAssignment, TurnOutcome } from "../protocol/host/turns.ts";
import type { Clients } from "../sockets/clients.ts";
import type { Turn, TurnQueue } from "../storage/turn-queue.ts";
import type { TurnEnd } from "./turn-end.ts";

/** Retries back off with jitter, so that a host that was down does not get all its sessions at once. */
const attachDelayMs = (tries: number) => (tries < 4 ? 2_000 : 4_000) * (0.5 + Math.random());
/** Tries are counted, not timed, so that a turn survives the whole product being off for a while. */
const MAX_ATTACH_TRIES = 10;
/** A turn that has lost this many hosts may be what crashes them. */
const MAX_RUNS_PER_TURN = 3;
const WATCH_INTERVAL_MS = 15_000;
const MAX_STEPS = 100;
const OVERDUE_MS = 15_000;
const MAX_WAIT_FOR_ROOM_MS = 30 * MINUTE_MS;

const WAITING_FOR_ROOM = "Waiting for room: the host is busy with other sessions. This starts by itself.";
const OUT_OF_STEP = "reshape lost track of this workspace. Your work is safe; start the preview again.";

type Deps = {
  sessionId: string;
  queue: TurnQueue;
  link: Pick<HostLink, "isConnected" | "send">;
  server: Pick<ServerControl, "startIfStopped" | "wake" | "status" | "releaseHost" | "fail">;
  clients: Pick<Clients, "toChat" | "toPerson">;
  lastSeq(): number;
  setAlarm(time: number): void;
  refusalOf(turn: Turn): string | undefined;
  requestFor(turn: Turn): TurnAssignment;
  record(turn: Turn, end: TurnEnd): void;
};

/** Sends the first open turn to a host, and ensures that it ends exactly once whatever happens to that host. */
export class TurnRunner {
  constructor(private readonly deps: Deps) {}

  get runningTurnId() {
    return this.deps.queue.running()?.id;
  }

  /** Tells whether the running turn has waited so long that it should evict a session that is only being viewed. */
  get isOverdue() {
    return this.waitedMs > OVERDUE_MS;
  }

  private get waitedMs() {
    return Date.now() - (this.deps.queue.running()?.startedAt ?? Date.now());
  }

  requireIdle() {
    if (this.runningTurnId) throw new AppError("conflict", "A change is under way. Try again when it has finished.");
  }

  state(): TurnState {
    const { sessionId, queue, lastSeq } = this.deps;
    const running = queue.running();
    const [first, ...queued] = queue.open();
    const steps = running?.steps.length ? running.steps : undefined;
    const turn = first && running ? { ...first, status: running.status, detail: running.detail, steps } : null;
    return { session_id: sessionId, turn, queued, last_seq: lastSeq() };
  }

  /** Call this after the queue has changed. */
  advance() {
    const { sessionId, queue, server, clients } = this.deps;
    clients.toChat({ type: "session_status", data: this.state() });
    const next = queue.running();
    if (!next || next.startedAt) return;
    const turn = queue.find(next.id);
    const why = turn && this.deps.refusalOf(turn);
    if (why) return this.end({ outcome: { kind: "refused", why } });
    logInfo("Turn started", { sessionId, turnId: next.id });
    queue.updateRun(next.id, { startedAt: Date.now() });
    clients.toChat({ type: "status", data: { text: "working" } });
    server.startIfStopped();
    this.watch();
    this.dispatch();
  }

  /** Wraps every exchange with a host. After an error the host's state is unknown, so its run is abandoned. */
  guardHostExchange(exchange: () => void) {
    const { sessionId, server } = this.deps;
    const turnId = this.runningTurnId;
    try {
      exchange();
    } catch (error) {
      logError("An exchange with the host failed", error, { sessionId, turnId });
      server.releaseHost();
      if (!turnId) server.fail(OUT_OF_STEP, "host");
      else if (turnId === this.runningTurnId) this.end({ outcome: { kind: "failed", reason: "internal" } });
      else this.advance();
    }
  }

  hostConnected(isNewRun: boolean) {
    const running = this.deps.queue.running();
    if (!running) return;
    if (isNewRun && running.stopRequested) return this.end({ outcome: { kind: "stopped" } });
    if (isNewRun && running.runs >= MAX_RUNS_PER_TURN)
      return this.end({ outcome: { kind: "failed", reason: "host_lost" } });
    this.deps.queue.updateRun(running.id, { attachTries: 0, ...(isNewRun && { deadline: null, steps: [] }) });
    if (running.detail === WAITING_FOR_ROOM) this.showDetail(running.id, null);
    if (isNewRun && running.steps.length > 0) this.advance();
    this.dispatch();
  }

  progress({ turnId, status, detail, modelAnswered }: Extract<HostEvent, { type: "turn_progress" }>) {
    if (turnId !== this.runningTurnId) return;
    // `modelAnswered` is never reset, so it still holds when the turn moves to another host.
    this.deps.queue.updateRun(turnId, { status, detail, modelAnswered: modelAnswered || undefined });
    this.deps.clients.toChat({ type: "status", data: { text: status, detail } });
  }

  step({ turnId, text }: Extract<HostEvent, { type: "turn_step" }>) {
    const { queue, clients } = this.deps;
    const running = queue.running();
    if (running?.id !== turnId || running.steps.length >= MAX_STEPS || running.steps.at(-1) === text) return;
    queue.updateRun(turnId, { steps: [...running.steps, text] });
    clients.toChat({ type: "step", data: { turn_id: turnId, text } });
  }

  showBrowser({ turnId, image }: Extract<HostEvent, { type: "browser_view" }>) {
    const { queue, clients } = this.deps;
    const running = queue.running();
    if (running?.id === turnId)
      clients.toPerson(running.author.id, { type: "browser_view", data: { turn_id: turnId, image } });
  }

  stop(onlyTurnId?: string) {
    const { queue, link } = this.deps;
    const turnId = this.runningTurnId;
    if (!turnId || turnId !== (onlyTurnId ?? turnId)) return;
    if (!link.isConnected) return this.giveUp({ kind: "stopped" });
    queue.updateRun(turnId, { stopRequested: true });
    link.send({ type: "stop_turn", turnId });
  }

  withdraw(turn: Turn) {
    this.deps.record(turn, { outcome: { kind: "stopped" } });
    this.advance();
  }

  end(end: TurnEnd): void {
    const { sessionId, queue, record } = this.deps;
    const running = queue.running();
    const turn = running && queue.find(running.id);
    if (!turn) return;
    record(turn, { ...end, modelAnswered: end.modelAnswered || running.modelAnswered });
    logInfo("Turn ended", {
      sessionId,
      turnId: turn.id,
      outcome: end.outcome.kind,
      reason: end.outcome.kind === "failed" ? end.outcome.reason : undefined,
      durationMs: running.startedAt && Date.now() - running.startedAt,
      runs: running.runs,
    });
    this.advance();
  }

  /** Runs from the alarm, and when the host's socket closes. */
  watch() {
    const { queue, link, server, setAlarm } = this.deps;
    const running = queue.running();
    if (!running) return;
    if (link.isConnected) {
      if (running.deadline && Date.now() > running.deadline)
        return this.giveUp({ kind: "failed", reason: "turn_too_long" });
    } else {
      const { error, failure } = server.status();
      if (failure?.kind === "busy") {
        if (this.waitedMs > MAX_WAIT_FOR_ROOM_MS) return this.giveUp({ kind: "failed", reason: "no_room" });
        if (running.detail !== WAITING_FOR_ROOM) this.showDetail(running.id, WAITING_FOR_ROOM);
      } else if (running.attachTries >= MAX_ATTACH_TRIES) {
        return this.giveUp({ kind: "failed", reason: "host_lost", detail: error ?? undefined });
      } else queue.updateRun(running.id, { attachTries: running.attachTries + 1 });
      server.startIfStopped();
      void server.wake({ evenIfAsleep: true });
    }
    setAlarm(Date.now() + (link.isConnected ? WATCH_INTERVAL_MS : attachDelayMs(running.attachTries)));
  }

  private showDetail(turnId: string, detail: string | null) {
    this.progress({ type: "turn_progress", turnId, status: "working", detail });
  }

  /** The host may still be working on the turn, so its run is fenced off before the turn ends without it. */
  private giveUp(outcome: TurnOutcome) {
    this.deps.server.releaseHost();
    this.end({ outcome });
  }

  private dispatch() {
    const { link, queue, requestFor } = this.deps;
    const running = queue.running();
    if (!running || !link.isConnected) return;
    if (running.deadline === null) {
      queue.updateRun(running.id, { runs: running.runs + 1, deadline: Date.now() + MAX_TURN_MS + MINUTE_MS });
    }
    this.guardHostExchange(() => {
      link.send({ type: "run_turn", turn: requestFor(queue.requireDecoded(running.id)) });
      for (const answer of running.answers) link.send({ type: "answer", ...answer });
      if (running.stopRequested) link.send({ type: "stop_turn", turnId: running.id });
    });
  }
}
