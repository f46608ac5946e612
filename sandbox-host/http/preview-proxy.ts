import { Agent, type IncomingMessage, type ServerResponse } from "node:http";
import { type Duplex, finished } from "node:stream";
import { createProxyServer, proxyUpgrade } from "httpxy";
import {
  BASIC_COOKIE,
  CALL_FAILED_HEADER,
  PREVIEW_DOWN_HEADER,
  PREVIEW_ORIGIN_HEADER,
  PreviewDown,
  SESSION_HEADER,
  SIGNATURE_HEADER,
} from "../../worker/protocol/host/calls.ts";
import type { RunningApp } from "../app/launch.ts";
import { CHECK_HEADER } from "../check/browser/app-client.ts";
import { isRefusedByCors, type Route, redirectWithin, routeOf, withoutMark } from "./app-ports.ts";
import { keepIntact, respondBeforeClose } from "./next-host.ts";

/** The app must not see our own headers, or those that reveal that it is behind a proxy. */
const HIDDEN_HEADERS = [
  SIGNATURE_HEADER,
  SESSION_HEADER,
  PREVIEW_ORIGIN_HEADER,
  CHECK_HEADER,
  "x-forwarded-host",
  "x-forwarded-proto",
  "forwarded",
];
const REDIRECT_HEADERS = ["location", "x-action-redirect", "x-nextjs-redirect"];
const PROBE_AFTER_MS = 5_000;
/** This allows for a page's first compilation, and is below the 125 seconds after which Cloudflare gives up. */
const PAGE_TIMEOUT_MS = 90_000;

// The timeout is below the five seconds after which Node closes an idle connection, perhaps just as it is reused.
const agent = new Agent({ keepAlive: true, timeout: 4_000 });
/** This reuses no connection, since a connection's first request fixes its port and its Basic sign-in handling. */
const oneOff = new Agent();

const routes = new WeakMap<IncomingMessage, { route: Route; pagePort: number }>();

const proxy = createProxyServer().on("proxyRes", (answer, request) => {
  const { route, pagePort } = routes.get(request) ?? {};
  keepIntact(answer);
  if (!route || !pagePort) return;
  const { headers } = answer;
  for (const name of REDIRECT_HEADERS) {
    const value = headers[name];
    if (typeof value === "string") headers[name] = redirectWithin(value, route, pagePort);
  }
  if (isRefusedByCors(request, answer, route)) headers[CALL_FAILED_HEADER] = "cors";
});

/** Makes the request look like a visit to the app's own localhost port, so that its host and origin checks pass. */
function rewriteAsLocalhost(request: IncomingMessage, route: Route) {
  const { headers } = request;
  const previewOrigin = String(headers[PREVIEW_ORIGIN_HEADER]);
  for (const name of HIDDEN_HEADERS) delete headers[name];
  request.url = route.path;
  headers.host = `localhost:${route.port}`;
  if (route.port !== route.from && headers["sec-fetch-dest"] === "empty") headers.origin ??= previewOrigin;
  for (const name of ["origin", "referer"] as const) {
    const value = headers[name];
    if (value && `${value}/`.startsWith(`${previewOrigin}/`))
      headers[name] = `http://localhost:${route.from}${withoutMark(value.slice(previewOrigin.length))}`;
  }
}

export async function proxyRequest(request: IncomingMessage, response: ServerResponse, app?: RunningApp) {
  const answerDown = (why: string = PreviewDown.notRunning) => {
    if (response.headersSent) response.destroy();
    else response.writeHead(503, { [PREVIEW_DOWN_HEADER]: why }).end();
  };
  if (!app) return answerDown();
  if (request.url === "/" && app.entry !== "/") return void response.writeHead(302, { location: app.entry }).end();
  const route = routeOf(request, app.port);
  // A path that starts with two slashes would lead to another host.
  if (route.sendOnTo) return void response.writeHead(307, { location: route.sendOnTo.replace(/^[/\\]+/, "/") }).end();
  const isPages = route.port === app.port;
  const isUsual = isPages && !request.headers.cookie?.includes(BASIC_COOKIE);
  rewriteAsLocalhost(request, route);
  routes.set(request, { route, pagePort: app.port });
  const proxyTimeout = request.headers.accept?.includes("text/html") ? PAGE_TIMEOUT_MS : undefined;
  const askedAt = Date.now();
  const doubt = setInterval(() => (response.headersSent ? clearInterval(doubt) : app.checkLiveness()), PROBE_AFTER_MS);
  await proxy
    .web(request, response, { target: { socketPath: app.socketPath }, agent: isUsual ? agent : oneOff, proxyTimeout })
    .catch(() =>
      answerDown(
        proxyTimeout && Date.now() - askedAt >= proxyTimeout
          ? PreviewDown.silent
          : isPages
            ? undefined
            : PreviewDown.noSuchPort,
      ),
    )
    .finally(() => clearInterval(doubt));
}

export async function proxySocket(request: IncomingMessage, socket: Duplex, head: Buffer, app?: RunningApp) {
  if (!app)
    return void socket.end(
      `HTTP/1.1 503 Service Unavailable\r\n${PREVIEW_DOWN_HEADER}: ${PreviewDown.notRunning}\r\nconnection: close\r\n\r\n`,
    );
  rewriteAsLocalhost(request, routeOf(request, app.port));
  respondBeforeClose(request.socket);
  const target = { socketPath: app.socketPath };
  const upstream = await proxyUpgrade(target, request, socket, head, { xfwd: false }).catch(
    () => void request.socket.destroySoon(),
  );
  // A pipe forwards only an orderly end, so an error must destroy the other side here.
  finished(socket, (error) => error && upstream?.destroy());
  return upstream;
}

const CLOSE_FRAME = 0x88;

/** Developer tools take their commands over Vite's hot-reload socket, so a reviewer's may only listen. */
export function muteHotReload({ headers }: IncomingMessage, socket: Duplex, upstream: Duplex) {
  if (!headers["sec-websocket-protocol"]?.includes("vite-hmr")) return;
  socket.unpipe(upstream);
  socket.on("data", (frame: Buffer) => frame[0] === CLOSE_FRAME && socket.destroy());
  socket.on("end", () => socket.destroy()).resume();
}
