import http from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import * as z from "zod";
import { CloseCode, PING_TEXT, PONG_TEXT } from "../../worker/protocol/api/frames.ts";
import { decodeJson } from "../../worker/protocol/common/errors.ts";
import { HOST_LOST_MS, HOST_PING_MS } from "../../worker/protocol/host/calls.ts";
import { HostCommand, type HostEvent, type NumberedEvent } from "../../worker/protocol/host/frames.ts";
import { log } from "../log.ts";
import type { WorkerApi } from "./worker-api.ts";

const MAX_REDIAL_DELAY_MS = 5_000;
/** After this long without a Worker, nobody can be watching the session. */
const GIVE_UP_AFTER_MS = 5 * 60_000;

export type Command = Exclude<HostCommand, { type: "ack" }>;
export type CloseReason = "deleted" | "released";
type Endpoint = Pick<WorkerApi, "publicUrl" | "headers">;
type Listener = { onCommand(command: Command): void; onClosed(reason: CloseReason): void };

/** The envelope is the part that can still be read of a command that does not decode. */
const Envelope = z.object({
  type: z.string(),
  turn: z.object({ id: z.string() }).optional().catch(undefined),
});

/** Manages the socket to a session's object. Events are kept, and resent, until they are acknowledged. */
export class WorkerLink {
  private readonly api: Endpoint;
  private readonly runId: string;
  private readonly listener: Listener;
  private outbox: NumberedEvent[] = [];
  private lastSeq = 0;
  private socket: WebSocket | undefined;
  private timer: NodeJS.Timeout | undefined;
  private lastHeardAt = Date.now();
  /** This is the send time of the last answered message. The answer may have sat unread while this host was frozen. */
  private confirmedAt = Date.now();
  private greeted = Promise.withResolvers<void>();

  constructor(api: Endpoint, runId: string, listener: Listener) {
    this.api = api;
    this.runId = runId;
    this.listener = listener;
  }

  /** Returns false once the session may have moved to another host. */
  get holdsLease(): boolean {
    // The close event comes some time after the socket is known to have ended.
    const isEnding = this.socket !== undefined && this.socket.readyState >= WebSocket.CLOSING;
    return !isEnding && Date.now() - this.confirmedAt < HOST_LOST_MS;
  }

  /** This signal aborts when the present socket ends. */
  get socketEnded(): AbortSignal {
    const ended = new AbortController();
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.once("close", () => ended.abort());
    else ended.abort();
    return ended.signal;
  }

  /** Connects with the API's current token. Resolves when the session's object has sent its first command. */
  connect(): Promise<void> {
    this.greeted.resolve();
    this.greeted = Promise.withResolvers();
    this.dial(0);
    return this.greeted.promise;
  }

  emit(event: HostEvent) {
    const numbered = { seq: ++this.lastSeq, event };
    this.outbox.push(numbered);
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(numbered));
  }

  /** Resolves when the Worker has every event, or the signal aborts. */
  async acknowledged(signal: AbortSignal) {
    while (this.outbox.length > 0 && !signal.aborted) await sleep(20);
  }

  /** Answers a command that could not be carried out, so that nobody waits for it. */
  refuse(err: unknown, turnId?: string) {
    log.error({ err, turnId }, "Could not carry out a command");
    this.emit(
      turnId === undefined
        ? { type: "open_failed", detail: "The sandbox host could not follow the app. Its log has the cause." }
        : { type: "turn_ended", turnId, outcome: { kind: "failed", reason: "internal" }, modelAnswered: false },
    );
  }

  close() {
    clearTimeout(this.timer);
    const { socket } = this;
    this.socket = undefined;
    if (socket) this.confirmedAt = 0;
    socket?.terminate();
  }

  private dial(failures: number) {
    this.close();
    const socket = new WebSocket(`${this.api.publicUrl}/api/host/socket?runId=${this.runId}`, {
      headers: this.api.headers,
      // Without an explicit agent, the library would bypass the operator's proxy.
      agent: (this.api.publicUrl.startsWith("https:") ? https : http).globalAgent,
      handshakeTimeout: HOST_PING_MS,
    });
    this.socket = socket;
    let wasGreeted = false;
    const dialledAt = Date.now();
    const pingTimes: number[] = [];

    socket.on("error", (error) => log.debug({ err: error }, "The socket to the Worker failed"));
    socket.on("open", () => {
      const openedAt = Date.now();
      for (const numbered of this.outbox) socket.send(JSON.stringify(numbered));
      this.timer = setInterval(() => {
        if (Date.now() - Math.max(openedAt, this.lastHeardAt) > HOST_LOST_MS) return socket.terminate();
        pingTimes.push(Date.now());
        socket.send(PING_TEXT);
      }, HOST_PING_MS);
    });
    socket.on("message", (data) => {
      const text = data.toString();
      if (socket !== this.socket || !this.receive(text)) return;
      if (!wasGreeted) this.confirmedAt = dialledAt;
      if (text === PONG_TEXT) this.confirmedAt = pingTimes.shift() ?? this.confirmedAt;
      wasGreeted = true;
    });
    socket.on("close", (code) => {
      if (socket === this.socket) this.afterClose(code, wasGreeted ? 0 : failures + 1);
    });
  }

  private receive(text: string): boolean {
    let envelope: z.infer<typeof Envelope> | undefined;
    try {
      envelope = decodeJson(Envelope, text);
      // An error frame is ignored, because the close code that follows it carries the refusal.
      if (envelope.type === "error") return false;
      const command = text === PONG_TEXT ? undefined : decodeJson(HostCommand, text);
      if (command?.type === "ack") this.outbox = this.outbox.filter(({ seq }) => seq > command.seq);
      else if (command) this.listener.onCommand(command);
    } catch (error) {
      this.refuse(error, envelope?.turn?.id);
    }
    this.lastHeardAt = Date.now();
    this.greeted.resolve();
    return true;
  }

  private afterClose(code: number, failures: number) {
    this.close();
    const isRefused = code === CloseCode.replaced || code === CloseCode.invalidToken;
    if (code === CloseCode.notFound) this.listener.onClosed("deleted");
    else if (isRefused || Date.now() - this.lastHeardAt > GIVE_UP_AFTER_MS) this.listener.onClosed("released");
    else this.timer = setTimeout(() => this.dial(failures), Math.min(MAX_REDIAL_DELAY_MS, 100 * 2 ** failures));
  }
}
