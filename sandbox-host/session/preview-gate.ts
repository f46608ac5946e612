import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { setTimeout } from "node:timers/promises";

/** A page that is taking up an edit asks for its files more often than this. */
const QUIET_MS = 250;
const MAX_WAIT_FOR_QUIET_MS = 2_000;

/** Keeps open previews from seeing files that are put back for a moment. */
export class PreviewGate {
  private readonly sockets = new Set<Duplex>();
  private lastRequestAt = 0;
  private knock = new AbortController();
  private opened: Promise<unknown> = Promise.resolve();

  /** Resolves when a request may go on to the app. An app that polls for its data would never leave a pause. */
  async pass({ headers }: IncomingMessage) {
    if (headers["sec-fetch-dest"] === "empty" && !headers.upgrade) return;
    this.lastRequestAt = performance.now();
    this.knock.abort();
    await this.opened;
  }

  follow(socket: Duplex) {
    this.sockets.add(socket.once("close", () => this.sockets.delete(socket)));
  }

  /** Leaves the dev server and the cores to an open page until it has taken up an edit. */
  async letPreviewGoFirst() {
    if (this.sockets.size === 0) return;
    this.lastRequestAt = performance.now();
    await this.goesQuiet();
  }

  /**
   * `work` must wind up when its signal aborts, since someone is then waiting for a page.
   * Hot-reload messages arrive afterwards, when the files that they name are the present ones again.
   */
  async closedDuring(work: (someoneWaits: AbortSignal) => Promise<void>) {
    if (!(await this.goesQuiet())) return;
    const held = [...this.sockets];
    for (const socket of held) socket.cork();
    this.knock = new AbortController();
    const working = work(this.knock.signal);
    this.opened = Promise.allSettled([working]);
    await working.finally(() => {
      for (const socket of held) socket.uncork();
    });
  }

  private async goesQuiet(): Promise<boolean> {
    const deadline = performance.now() + MAX_WAIT_FOR_QUIET_MS;
    while (performance.now() < this.lastRequestAt + QUIET_MS) {
      if (performance.now() > deadline) return false;
      await setTimeout(QUIET_MS / 5);
    }
    return true;
  }
}
