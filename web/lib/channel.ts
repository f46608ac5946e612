import type * as z from "zod";
import { CloseCode, PING_TEXT } from "../../worker/protocol/api/frames.ts";
import { type Clock, Timer } from "./clock.ts";

const MAX_RETRIES = 5;
const FIRST_RETRY_MS = 1_000;
const PING_INTERVAL_MS = 30_000;
/** A connection that died without a close event can be detected only by its silence. */
const SILENCE_LIMIT_MS = 10_000;
const NORMAL_CLOSE = 1000;
const ABNORMAL_CLOSE = 1006;
const FINAL_CLOSE_CODES: number[] = [CloseCode.invalidToken, CloseCode.forbidden, CloseCode.notFound];

export interface SocketEvents {
  message(text: string): void;
  close(code: number): void;
}

export interface Socket {
  send(text: string): void;
  close(): void;
}

/** "offline" means that retries have run out. "refused" means that the server said no, so retrying is pointless. */
export type LinkState = "connecting" | "live" | "retrying" | "offline" | "refused";

interface ChannelOptions<Frame> {
  clock: Clock;
  schema: z.ZodType<Frame>;
  maxRetryDelayMs?: number;
  /** While true, pings carry a timestamp, which tells the server that someone is looking. */
  isWatched?(): boolean;
  connect(events: SocketEvents): Socket;
  onFrame(frame: Frame): void;
  onState(state: LinkState): void;
}

/** Wraps a socket that decodes its frames, pings, and reconnects with a doubling delay. */
export class Channel<Frame extends { type: string }> {
  readonly #options: ChannelOptions<Frame>;
  readonly #retry: Timer;
  readonly #ping: Timer;
  readonly #silence: Timer;
  #socket: Socket | null = null;
  #state: LinkState = "offline";
  #retries = 0;

  constructor(options: ChannelOptions<Frame>) {
    this.#options = options;
    this.#retry = new Timer(options.clock);
    this.#ping = new Timer(options.clock);
    this.#silence = new Timer(options.clock);
  }

  open() {
    this.#retries = 0;
    this.#setState("connecting");
    this.#connect();
  }

  close() {
    const socket = this.#socket;
    this.#socket = null;
    for (const timer of [this.#retry, this.#ping, this.#silence]) timer.clear();
    socket?.close();
  }

  /** Reconnects, or checks that the connection survived. Call it when the tab or the network comes back. */
  wake() {
    if (this.#state === "offline" || this.#state === "retrying") this.open();
    else if (this.#state === "live") this.#probe();
  }

  send(text: string) {
    if (this.#state === "live") this.#socket?.send(text);
  }

  #connect() {
    this.close();
    const socket = this.#options.connect({
      message: (text) => this.#socket === socket && this.#receive(text),
      close: (code) => this.#socket === socket && this.#lost(code),
    });
    this.#socket = socket;
    this.#expectAnswer();
  }

  #receive(text: string) {
    const frame = this.#decode(text);
    if (!frame) return;
    this.#silence.clear();
    // The server accepts even a socket that it is about to refuse, so only this frame counts as success.
    if (frame.type === "connection_established") {
      this.#retries = 0;
      this.#ping.repeat(PING_INTERVAL_MS, () => this.#probe());
      this.#setState("live");
      if (this.#options.isWatched?.()) this.#probe();
    }
    this.#options.onFrame(frame);
  }

  /** Skips a frame that it cannot read, since a newer server may send frames that this tab does not know. */
  #decode(text: string): Frame | undefined {
    try {
      return this.#options.schema.parse(JSON.parse(text));
    } catch {
      return undefined;
    }
  }

  #probe() {
    const { clock, isWatched } = this.#options;
    this.#expectAnswer();
    this.send(isWatched?.() ? JSON.stringify({ type: "ping", timestamp: clock.now() }) : PING_TEXT);
  }

  #expectAnswer() {
    if (!this.#silence.isSet) this.#silence.set(SILENCE_LIMIT_MS, () => this.#lost(ABNORMAL_CLOSE));
  }

  #lost(code: number) {
    this.close();
    if (code === CloseCode.roleChanged) return this.open();
    if (FINAL_CLOSE_CODES.includes(code)) return this.#setState("refused");
    if (code === NORMAL_CLOSE || this.#retries >= MAX_RETRIES) return this.#setState("offline");
    const delayMs = Math.min(FIRST_RETRY_MS * 2 ** this.#retries++, this.#options.maxRetryDelayMs ?? Infinity);
    this.#retry.set(delayMs, () => this.#connect());
    this.#setState("retrying");
  }

  #setState(state: LinkState) {
    this.#state = state;
    this.#options.onState(state);
  }
}
