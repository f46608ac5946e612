import { once } from "node:events";
import { connect, type Server, type Socket } from "node:net";
import { portOf } from "../../sandbox/handover.ts";
import { type AppTarget, LOOPBACK_NAMES } from "./report.ts";

const MAX_CONNECTIONS = 512;

// SOCKS 5, from RFC 1928.
const NO_AUTHENTICATION = Buffer.of(5, 0);
const CONNECTED = Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0);
const NOT_ALLOWED = Buffer.of(5, 2, 0, 1, 0, 0, 0, 0, 0, 0);
const connectRequest = (host: string, port: number) =>
  Buffer.of(5, 1, 0, 3, host.length, ...Buffer.from(host), port >> 8, port & 255);

/**
 * The browser's only way out: a SOCKS proxy that joins the app's ports on `localhost` to its socket and refuses all else.
 * It copies bytes, so WebSockets need nothing more, and it never opens a network connection.
 */
export class Gateway {
  readonly port: number;
  private readonly listener: Server;
  private readonly clients = new Set<Socket>();
  private target: AppTarget | undefined;

  constructor(listener: Server) {
    this.listener = listener;
    this.port = portOf(listener);
    listener.maxConnections = MAX_CONNECTIONS;
    listener.on("error", () => this.close());
    listener.on("connection", (client) => {
      this.clients.add(client);
      client.on("error", () => client.destroy()).on("close", () => this.clients.delete(client));
      this.serve(client).catch(() => client.destroy());
    });
  }

  /** Also ends every connection to the previous target. */
  leadTo(target: AppTarget | undefined) {
    this.target = target;
    for (const client of this.clients) client.destroy();
  }

  close() {
    this.listener.close();
    this.leadTo(undefined);
  }

  private async serve(client: Socket) {
    // Chromium writes each step whole and then waits for the answer.
    await once(client, "data");
    client.setNoDelay().write(NO_AUTHENTICATION);
    const [request] = await once(client, "data");
    const { target } = this;
    const isFor = (name: string, port: number) => connectRequest(name, port).equals(request);
    const isOthers = [...(target?.ports ?? [])].some((port) => LOOPBACK_NAMES.some((name) => isFor(name, port)));
    if (!target || !(isFor("localhost", target.port) || isOthers)) return void client.end(NOT_ALLOWED);

    const app = connect(target.socketPath).on("error", () => client.destroy());
    client.on("close", () => app.destroy()).write(CONNECTED);
    client.pipe(app).pipe(client);
  }
}
