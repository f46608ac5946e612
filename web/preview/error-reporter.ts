import { type Clock, Timer } from "../lib/clock.ts";

const GAP_MS = 1_000;
const MAX_WAITING = 5;

/** Forwards the page's errors at one a second, so that a page that fails in a loop cannot flood the socket. */
export class ErrorReporter {
  readonly #send: (message: string) => void;
  readonly #gap: Timer;
  readonly #waiting = new Set<string>();

  constructor(clock: Clock, send: (message: string) => void) {
    this.#send = send;
    this.#gap = new Timer(clock);
  }

  report(message: string) {
    if (this.#waiting.size < MAX_WAITING) this.#waiting.add(message);
    if (!this.#gap.isSet) this.#sendNext();
  }

  /** Drops queued errors, which belong to an earlier page or earlier files and would be blamed on the next. */
  clear() {
    this.#waiting.clear();
    this.#gap.clear();
  }

  #sendNext() {
    const [message] = this.#waiting;
    if (message === undefined) return;
    this.#waiting.delete(message);
    this.#send(message);
    this.#gap.set(GAP_MS, () => this.#sendNext());
  }
}
