import { once } from "node:events";
import { connect, type Server, type Socket } from "node:net";
import { portOf } from "../../sandbox/handover.ts";
import { type AppTarget, isLocalName } from "./report.ts";

const MAX_CONNECTIONS = 512;

// SOCKS 5, from RFC 1928.
const NO_AUTHENTICATION = Buffer.of(5, 0);
const CONNECTED = Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0);
const NOT_ALLOWED = Buffer.of(5, 2, 0, 1, 0, 0, 0, 0, 0, 0);
const CONNECT_BY_NAME = Buffer.of(5, 1, 0, 3);

function readConnectRequest(request: Buffer) {
  const isWhole = request.subarray(0, 4).equals(CONNECT_BY_NAME) && request.length === 7 + request.readUInt8(4);
  return isWhole
    ? { name: request.toString("latin1", 5, request.length - 2), port: request.readUInt16BE(request.length - 2) }
    : undefined;
}

/**
 * The browser's only way out: a SOCKS proxy that joins the app's ports on this machine to its socket and refuses all else.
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
    const { name = "", port = 0 } = readConnectRequest(request) ?? {};
    const isPage = name === "localhost" && port === target?.port;
    if (!target || !(isPage || (isLocalName(name) && target.ports?.has(port)))) return void client.end(NOT_ALLOWED);

    const app = connect(target.socketPath).on("error", () => client.destroy());
    client.on("close", () => app.destroy()).write(CONNECTED);
    client.pipe(app).pipe(client);
  }
}
