import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { PreviewErrors } from "./preview-errors.ts";
import { SharedViews } from "./shared-views.ts";

/** A page that takes up an edit asks for its first file within this time, and for the others more often than that. */
const FIRST_REQUEST_MS = 250;
const QUIET_MS = 100;
const MAX_WAIT_FOR_QUIET_MS = 2_000;

/** What the previews that people have open tell the check. */
export class OpenPreview {
  readonly views = new SharedViews();
  readonly errors: PreviewErrors;
  private sockets = 0;
  private lastRequestAt = 0;

  constructor(onLaterError: (message: string) => void) {
    this.errors = new PreviewErrors(onLaterError);
  }

  /** An app that polls for its data would never leave a pause. */
  noteRequest({ headers }: IncomingMessage) {
    if (headers["sec-fetch-dest"] !== "empty") this.lastRequestAt = performance.now();
  }

  noteSocket(socket: Duplex) {
    this.sockets++;
    socket.once("close", () => this.sockets--);
  }

  /** An app often keeps quiet about a request that failed. */
  noteAnswer({ method, url = "" }: IncomingMessage, status: number) {
    if (status === 500) this.errors.note(`${method} ${url.replace(/\?.*/, "")} answered 500`);
  }

  /** Leaves the cores to an open page until it has taken up an edit. */
  async letGoFirst() {
    if (this.sockets === 0) return;
    const start = performance.now();
    const quietAt = () => (this.lastRequestAt > start ? this.lastRequestAt + QUIET_MS : start + FIRST_REQUEST_MS);
    while (performance.now() < Math.min(start + MAX_WAIT_FOR_QUIET_MS, quietAt())) await setTimeout(QUIET_MS / 5);
  }
}
