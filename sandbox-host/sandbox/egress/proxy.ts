import { once } from "node:events";
import http, { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import { connect, isIP, type Server, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import tls from "node:tls";
import { createProxyServer } from "httpxy";
import type { BlockedHost } from "../../../worker/protocol/api/preview.ts";
import { log } from "../../log.ts";
import { proxyFor, requestViaProxy, tunnelThrough } from "./operator-proxy.ts";
import { checkDestination, type Destination, destinationOf, type EgressRules, formatDestination } from "./policy.ts";

type Outgoing = { method: string; headers: Record<string, string>; body: Buffer | undefined; ca: string[] | undefined };

const plainProxy = createProxyServer();

function join(client: Duplex, server: Socket) {
  client.on("error", () => server.destroy()).pipe(server);
  server.on("error", () => client.destroy()).pipe(client);
}

function relayThrough(proxy: URL, url: URL, request: IncomingMessage, response: ServerResponse) {
  const outgoing = requestViaProxy(proxy, { method: request.method, path: url.href, headers: request.headers });
  const onEnd = (error: unknown) => error && response.destroy();
  outgoing.on("error", onEnd).on("response", (answer) => {
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), onEnd);
  });
  pipeline(request, outgoing, onEnd);
}

/** The proxy is a sandbox's one way out. It listens on a port inside, and reaches only what the rules allow. */
export class EgressProxy {
  private readonly rules: EgressRules;
  private readonly onBlocked: (blocked: BlockedHost) => void;
  private readonly listeners: Server[] = [];
  private readonly sockets = new Set<Socket>();

  private readonly http = createServer(async (request, response) => {
    const url = URL.parse(request.url ?? "");
    const route = url?.protocol === "http:" ? await this.routeTo(url) : undefined;
    if (!url || !route) return response.writeHead(403).end("This host is blocked in the preview.\n");
    request.headers.host = url.host;
    if (route instanceof URL) return relayThrough(route, url, request, response);
    request.url = url.pathname + url.search;
    const target = { host: route, hostname: route, port: destinationOf(url).port };
    await plainProxy.web(request, response, { target }).catch(() => response.destroy());
  }).on("connect", async (request, client, head) => {
    client.on("error", () => client.destroy());
    const url = URL.parse(`https://${request.url}`);
    const route = url && (await this.routeTo(url));
    if (!route) return client.end("HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n");
    try {
      const server = await this.open(route, destinationOf(url));
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      server.write(head);
      join(client, server);
    } catch (err) {
      if (route instanceof URL) log.warn({ err }, "The operator's proxy did not pass a connection on");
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

  /** Sends a request of the host's own under the same rules. Rejects if the destination is not allowed or not found. */
  async send(url: URL, { method, headers, body, ca }: Outgoing): Promise<IncomingMessage> {
    const route = await this.routeTo(url);
    if (!route) throw new Error(`${url.host} cannot be reached`);
    const options = { method, headers: { ...headers, host: url.host } };
    const direct = async () => {
      const destination = destinationOf(url);
      const socket = await this.open(route, destination);
      const { hostname: host } = destination;
      const secured = () => tls.connect({ socket, host, ca, servername: isIP(host) ? undefined : host });
      const createConnection = url.protocol === "https:" ? secured : () => socket;
      return (url.protocol === "https:" ? https : http).request(url, { ...options, createConnection });
    };
    const isRelayed = route instanceof URL && url.protocol === "http:";
    const request = isRelayed ? requestViaProxy(route, { ...options, path: url.href }) : await direct();
    request.on("socket", (socket) => this.track(socket)).on("error", () => {});
    const [response] = await once(request.end(body), "response");
    return response;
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

  private async open(route: string | URL, destination: Destination): Promise<Socket> {
    if (route instanceof URL) return this.track(await tunnelThrough(route, destination));
    const server = this.dial(route, destination.port);
    await once(server, "connect");
    return server;
  }

  /** Gives the address to connect to, or the operator's proxy. Returns undefined if the destination is not allowed. */
  private async routeTo(url: URL): Promise<string | URL | undefined> {
    const destination = destinationOf(url);
    const proxy = proxyFor(url);
    const decision = await checkDestination(this.rules, destination);
    if ("address" in decision) return proxy ?? decision.address;
    // A company's network often leaves public names to its proxy.
    if (decision.refusal === "unknown_name") return proxy;
    this.onBlocked({ host: formatDestination(destination), can_allow: decision.refusal === "not_allowed" });
    return undefined;
  }
}
