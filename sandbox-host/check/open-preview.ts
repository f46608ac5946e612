import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { keepNewest } from "../sandbox/keep-newest.ts";
import { endpointOf } from "./baseline.ts";
import { PreviewErrors } from "./preview-errors.ts";
import { SharedViews } from "./shared-views.ts";

/** A page that takes up an edit asks for its first file within this time, and for the others more often than that. */
const FIRST_REQUEST_MS = 250;
const QUIET_MS = 100;
const MAX_WAIT_FOR_QUIET_MS = 2_000;
const MAX_SAVES = 200;
const NO_SUCH_ROUTE = [404, 405, 415];
const BAD_REQUEST = [400, 422, ...NO_SUCH_ROUTE];

/** What the previews that people have open tell the check. */
export class OpenPreview {
  readonly views = new SharedViews();
  readonly errors: PreviewErrors;
  /** For each endpoint that saves, this has the files with which it last worked. */
  private readonly saves = new Map<string, string>();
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
  noteAnswer({ method = "GET", url = "" }: IncomingMessage, status: number, version: string) {
    const endpoint = endpointOf({ method, path: url, status });
    const workedAt = this.saves.get(endpoint);
    if (method !== "GET" && status < 400) keepNewest(this.saves.set(endpoint, version), MAX_SAVES);
    // Bad input is refused too, so that counts only where the same save worked until this version, and not since.
    const hasStopped = workedAt ? workedAt !== version && BAD_REQUEST.includes(status) : NO_SUCH_ROUTE.includes(status);
    const isRefused = method !== "GET" && hasStopped && !url.startsWith("/__");
    if (status === 500 || isRefused) this.errors.note(`${method} ${url.replace(/\?.*/, "")} answered ${status}`);
  }

  /** Leaves the cores to an open page until it has taken up an edit. */
  async letGoFirst() {
    if (this.sockets === 0) return;
    const start = performance.now();
    const quietAt = () => (this.lastRequestAt > start ? this.lastRequestAt + QUIET_MS : start + FIRST_REQUEST_MS);
    while (performance.now() < Math.min(start + MAX_WAIT_FOR_QUIET_MS, quietAt())) await setTimeout(QUIET_MS / 5);
  }
}
