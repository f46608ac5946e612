import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { Socket } from "node:net";
import { getProxyForUrl } from "proxy-from-env";
import { isLoopback } from "../../../worker/protocol/common/settings.ts";
import type { Destination } from "./policy.ts";

/** Our own processes talk to each other on loopback, and a proxy's loopback would be another computer's. */
const ALWAYS_DIRECT = "localhost,127.0.0.1,::1,[::1]";

/** Sends this process's own calls through HTTPS_PROXY and HTTP_PROXY, except for NO_PROXY. Says whether one is set. */
export function followOperatorProxy(env = process.env): boolean {
  const given = (name: string) => env[name.toLowerCase()] || env[name];
  // People often leave the scheme out, as curl lets them.
  const address = (name: string) => given(name)?.replace(/^(?!\w+:\/\/)/, "http://");
  const HTTP_PROXY = address("HTTP_PROXY");
  const HTTPS_PROXY = address("HTTPS_PROXY");
  const skipped = given("NO_PROXY");
  if (!HTTP_PROXY && !HTTPS_PROXY) return false;
  const NO_PROXY = skipped === "*" ? skipped : [skipped, ALWAYS_DIRECT].filter(Boolean).join();
  for (const [name, value] of Object.entries({ HTTP_PROXY, HTTPS_PROXY, NO_PROXY }))
    if (value) Object.assign(env, { [name]: value, [name.toLowerCase()]: value });
  http.setGlobalProxyFromEnv(env);
  return true;
}

/** Gives the operator's proxy for a sandbox's call, if it needs one. */
export function proxyFor(url: URL): URL | undefined {
  return isLoopback(url.hostname) ? undefined : (URL.parse(getProxyForUrl(url.href)) ?? undefined);
}

function proxyHeaders({ username, password }: URL): Record<string, string> {
  const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  return username ? { "proxy-authorization": `Basic ${credentials}` } : {};
}

/** Starts a request to the proxy itself. */
export function requestViaProxy(proxy: URL, options: http.RequestOptions) {
  const headers = { ...options.headers, ...proxyHeaders(proxy) };
  return (proxy.protocol === "https:" ? https : http).request(proxy.origin, { ...options, headers, agent: false });
}

export async function tunnelThrough(proxy: URL, { hostname, port }: Destination): Promise<Socket> {
  const path = `${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`;
  const [{ statusCode }, socket, head] = await once(
    requestViaProxy(proxy, { method: "CONNECT", path, headers: { host: path } }).end(),
    "connect",
  );
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`The proxy answered ${statusCode} for ${path}`);
  }
  socket.unshift(head);
  return socket;
}
