import type { IncomingMessage } from "node:http";
import type { Duplex, Writable } from "node:stream";

const CLOSE_FRAME = 0x88;

/** The responses and sockets that are open through a session's review link. */
export class Reviewers {
  private grant: string | null = null;
  private readonly open = new Set<Writable>();

  allowOnly(grant: string | null) {
    if (grant !== this.grant) for (const connection of this.open) connection.destroy();
    this.grant = grant;
  }

  /** Refuses a request that the Worker signed just before its link was revoked. */
  admit(grant: string, connection: Writable): boolean {
    if (grant !== this.grant || connection.destroyed) return false;
    this.open.add(connection);
    connection.once("close", () => this.open.delete(connection));
    return true;
  }
}

/** Developer tools take their commands over Vite's hot-reload socket, so a reviewer's may only listen. */
export function muteHotReload({ headers }: IncomingMessage, socket: Duplex, upstream: Duplex) {
  if (!headers["sec-websocket-protocol"]?.includes("vite-hmr")) return;
  socket.unpipe(upstream);
  socket.on("data", (frame: Buffer) => frame[0] === CLOSE_FRAME && socket.destroy());
  socket.on("end", () => socket.destroy()).resume();
}
