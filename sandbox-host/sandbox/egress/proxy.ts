import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { connect, type Server, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { createProxyServer } from "httpxy";
import type { BlockedHost } from "../../../worker/protocol/preview.ts";
import { log } from "../../log.ts";
import { askProxy, proxyFor, tunnelThrough } from "./operator-proxy.ts";
import { checkDestination, type Destination, destinationOf, type EgressRules, formatDestination } from "./policy.ts";

const plainProxy = createProxyServer();

function join(client: Duplex, server: Socket) {
  client.on("error", () => server.destroy()).pipe(server);
  server.on("error", () => client.destroy()).pipe(client);
}

function relayThrough(proxy: URL, url: URL, request: IncomingMessage, response: ServerResponse) {
  const outgoing = askProxy(proxy, { method: request.method, path: url.href, headers: request.headers });
  const onEnd = (error: unknown) => error && response.destroy();
  outgoing.on("error", onEnd).on("response", (answer) => {
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), onEnd);
  });
  pipeline(request, outgoing, onEnd);
}

/** A sandbox's one way out: an HTTP proxy on a port inside it, which reaches only what the rules admit. */
export class EgressProxy {
  private readonly rules: EgressRules;
  private readonly onBlocked: (blocked: BlockedHost) => void;
  private readonly listeners: Server[] = [];
  private readonly sockets = new Set<Socket>();

  private readonly http = createServer(async (request, response) => {
    const url = URL.parse(request.url ?? "");
    const way = url?.protocol === "http:" ? await this.wayTo(url) : undefined;
    if (!url || !way) return response.writeHead(403).end("This host is blocked in the preview.\n");
    request.headers.host = url.host;
    if (way instanceof URL) return relayThrough(way, url, request, response);
    request.url = url.pathname + url.search;
    const target = { host: way, hostname: way, port: destinationOf(url).port };
    await plainProxy.web(request, response, { target }).catch(() => response.destroy());
  }).on("connect", async (request, client, head) => {
    client.on("error", () => client.destroy());
    const url = URL.parse(`https://${request.url}`);
    const way = url && (await this.wayTo(url));
    if (!way) return client.end("HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n");
    try {
      const server = await this.open(way, destinationOf(url));
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      server.write(head);
      join(client, server);
    } catch (err) {
      if (way instanceof URL) log.warn({ err }, "The operator's proxy did not pass a connection on");
      client.destroy();
    }
  });

  constructor(rules: EgressRules, onBlocked: (blocked: BlockedHost) => void) {
    this.rules = rules;
    this.onBlocked = onBlocked;
  }

  serve(listener: Server) {
    this.listeners.push(listener.on("connection", (socket) => this.http.emit("connection", this.track(socket))));
  }

  /** Makes a port of the host's own loopback appear at the same number inside the sandbox. */
  forward(listener: Server, port: number) {
    this.listeners.push(listener.on("connection", (socket) => join(this.track(socket), this.dial("localhost", port))));
  }

  close() {
    for (const listener of this.listeners) listener.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private dial(host: string, port: number) {
    return this.track(connect({ host, port, noDelay: true }));
  }

  private track(socket: Socket) {
    this.sockets.add(socket);
    return socket.once("close", () => this.sockets.delete(socket));
  }

  private async open(way: string | URL, destination: Destination): Promise<Socket> {
    if (way instanceof URL) return this.track(await tunnelThrough(way, destination));
    const server = this.dial(way, destination.port);
    await once(server, "connect");
    return server;
  }

  /** The address to connect to, or the operator's proxy. Undefined for what is not admitted. */
  private async wayTo(url: URL): Promise<string | URL | undefined> {
    const [destination, proxy] = [destinationOf(url), proxyFor(url)];
    const decision = await checkDestination(this.rules, destination);
    if ("address" in decision) return proxy ?? decision.address;
    // A company's network often leaves public names to its proxy.
    if (decision.refusal === "unknown_name") return proxy;
    this.onBlocked({ host: formatDestination(destination), can_allow: decision.refusal === "not_allowed" });
    return undefined;
  }
}
