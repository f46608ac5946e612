import type { Duplex } from "node:stream";
import { setTimeout } from "node:timers/promises";

/** A page that is taking up an edit asks for its files more often than this. */
const QUIET_MS = 250;
const MAX_WAIT_FOR_QUIET_MS = 2_000;

/** Keeps open previews from seeing files that are put back for a moment. */
export class PreviewGate {
  private readonly sockets = new Set<Duplex>();
  private lastRequestAt = 0;
  private opened: Promise<unknown> = Promise.resolve();

  /** Resolves when a request may go on to the app. */
  async pass() {
    this.lastRequestAt = performance.now();
    await this.opened;
  }

  follow(socket: Duplex) {
    this.sockets.add(socket.once("close", () => this.sockets.delete(socket)));
  }

  /** Hot-reload messages arrive afterwards, when the files that they name are the present ones again. */
  async closedDuring<Result>(work: () => Promise<Result>): Promise<Result> {
    const deadline = performance.now() + MAX_WAIT_FOR_QUIET_MS;
    while (performance.now() < Math.min(deadline, this.lastRequestAt + QUIET_MS)) await setTimeout(QUIET_MS / 5);

    const held = [...this.sockets];
    for (const socket of held) socket.cork();
    const working = work();
    this.opened = Promise.allSettled([working]);
    return working.finally(() => {
      for (const socket of held) socket.uncork();
    });
  }
}
