// Changes a visit's headers on its way to the app: for a host name, for HTTP Basic sign-in, and for a server that speaks HTTPS.
import { createServer, request as send } from "node:http";
import { request as sendSecurely } from "node:https";
import { pipeline } from "node:stream";

/** @type {import("./protocol.ts").BasicCookie} */
const BASIC_COOKIE = "__reshape_basic";
const BASIC = new RegExp(`(?:^|; *)${BASIC_COOKIE}=([\\w+/=]*)`);
/** Next.js refuses its own requests from a host name that its settings do not list. */
const NEXT_INTERNAL_PATH = /^\/(_next\/|__nextjs)/;

export const hasBasicSignIn = (/** @type {string} */ head) => head.includes(`${BASIC_COOKIE}=`);

/** @param {import("node:http").IncomingMessage} request @param {string | null} hostName */
function headersFor({ headers: given, url = "" }, hostName) {
  const headers = { ...given };
  const basic = BASIC.exec(given.cookie ?? "")?.[1];
  if (basic) {
    headers.authorization ??= `Basic ${basic}`;
    headers.cookie = given.cookie?.replace(BASIC, "").replace(/^; */, "");
    if (!headers.cookie) delete headers.cookie;
  }
  if (!hostName || NEXT_INTERNAL_PATH.test(url)) return headers;
  headers.host = given.host?.replace(/^[^:]+/, hostName);
  // Another port's origin stays, since the app's CORS rule names it as developers reach it.
  for (const name of /** @type {const} */ (["origin", "referer"])) {
    const own = `http://${given.host}`;
    if (`${given[name]}/`.startsWith(`${own}/`)) headers[name] = given[name]?.replace(own, `http://${headers.host}`);
  }
  return headers;
}

/** @param {import("node:http").IncomingMessage} answer @param {string | null} hostName */
function headersFrom({ rawHeaders }, hostName) {
  return rawHeaders.map((value, at) => {
    const name = at % 2 === 1 ? rawHeaders[at - 1]?.toLowerCase() : undefined;
    if (!hostName || !name) return value;
    if (name === "set-cookie") return value.replace(/; *domain=[^;]*/i, "");
    const url = /^(location|x-action-redirect|x-nextjs-redirect)$/.test(name) ? URL.parse(value) : null;
    return url?.hostname === hostName ? Object.assign(url, { protocol: "http:", hostname: "localhost" }).href : value;
  });
}

/**
 * Returns a function that takes over a connection. All of its requests go to one port.
 * @param {string | null} hostName @param {Set<number>} securePorts
 * @returns {(socket: import("node:net").Socket, port: number) => void}
 */
export function headerRewriter(hostName, securePorts) {
  /** @type {WeakMap<object, number>} */
  const ports = new WeakMap();
  const forward = (/** @type {import("node:http").IncomingMessage} */ request) => {
    const { method, url: path, socket } = request;
    const to = { host: "127.0.0.1", port: ports.get(socket), agent: false };
    const headers = headersFor(request, hostName);
    const isSecure = securePorts.has(to.port ?? 0);
    for (const name of /** @type {const} */ (["origin", "referer"]))
      if (isSecure && headers[name])
        headers[name] = headers[name].replace(`http://${headers.host}`, `https://${headers.host}`);
    // A development certificate is one that the project has made for itself.
    const options = { ...to, method, path, headers, rejectUnauthorized: false };
    return (isSecure ? sendSecurely : send)(options).on("error", () => socket.destroy());
  };
  const headOf = (/** @type {import("node:http").IncomingMessage} */ { statusCode, statusMessage, rawHeaders }) =>
    `HTTP/1.1 ${statusCode} ${statusMessage}\r\n${rawHeaders.map((text, at) => text + (at % 2 ? "\r\n" : ": ")).join("")}\r\n`;

  const server = createServer({ maxHeaderSize: 128 * 1024 }, (request, response) => {
    const outgoing = forward(request).on("response", (answer) => {
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, headersFrom(answer, hostName)), () => {});
      response.flushHeaders();
    });
    response.on("close", () => outgoing.destroy());
    request.pipe(outgoing);
  }).on("upgrade", (request, socket, head) => {
    forward(request)
      .on("response", (answer) => socket.end(headOf(answer)))
      .on("upgrade", (answer, inner, innerHead) => {
        socket.write(Buffer.concat([Buffer.from(headOf(answer), "latin1"), innerHead]));
        inner.write(head);
        pipeline(socket, inner, socket, () => {});
      })
      .end();
  });
  return (socket, port) => {
    ports.set(socket, port);
    server.emit("connection", socket);
  };
}
