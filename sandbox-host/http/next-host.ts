import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { AppError } from "../../worker/protocol/common/errors.ts";
import {
  ASK_NEXT_HOST,
  PREVIEW_DOWN_HEADER,
  PreviewDown,
  type SignedRequest,
  STATUS_HEADER,
} from "../../worker/protocol/host/calls.ts";

export const notOpen = () => new AppError("host_unavailable", "The workspace is not open. Try again in a moment.");

/** Answers for a session that is not on this host. The Worker sees this only if no host that was asked holds it. */
export function askNextHost({ target, path }: SignedRequest, response: ServerResponse) {
  const refusal = notOpen();
  const [status, body] = target === "control" && path === "/logs" ? [200, []] : [refusal.status, refusal.body];
  const headers = { [STATUS_HEADER]: status, [PREVIEW_DOWN_HEADER]: PreviewDown.notHere };
  response.writeHead(ASK_NEXT_HOST, { ...headers, "content-type": "application/json" }).end(JSON.stringify(body));
}

export function askNextHostForSocket(socket: Duplex) {
  const down = `${PREVIEW_DOWN_HEADER}: ${PreviewDown.notHere}`;
  socket.end(`HTTP/1.1 ${ASK_NEXT_HOST} Forbidden\r\n${down}\r\nconnection: close\r\n\r\n`);
}

/** On these statuses, the load balancer would ask the next host, or Cloudflare would show its own error page. */
const INTERCEPTED_STATUSES = [ASK_NEXT_HOST, 502, 504];

/** Returns a status that reaches the Worker untouched, and the header from which the Worker restores the real one. */
export const encodeStatus = (status: number) =>
  INTERCEPTED_STATUSES.includes(status)
    ? { status: 400, headers: { [STATUS_HEADER]: `${status}` } }
    : { status, headers: {} };

/** Keeps proxies from altering an app's response on its way to the Worker. */
export function keepIntact(answer: IncomingMessage) {
  const { status, headers } = encodeStatus(answer.statusCode ?? 200);
  delete answer.headers[STATUS_HEADER];
  Object.assign(answer.headers, headers);
  answer.statusCode = status;
  if (answer.headers["content-type"]?.includes("html"))
    answer.headers["cache-control"] = [answer.headers["cache-control"], "no-transform"].filter(Boolean).join(", ");
}

/** An app may close a socket without responding, which a load balancer would count as this host's failure. */
export function respondBeforeClose(socket: Socket) {
  const end = socket.end;
  const writtenBefore = socket.bytesWritten;
  socket.end = (...args: unknown[]) => {
    const isSilent = socket.writable && socket.bytesWritten === writtenBefore && !args[0];
    if (isSilent) socket.write("HTTP/1.1 502 Bad Gateway\r\nconnection: close\r\n\r\n");
    return Reflect.apply(end, socket, args);
  };
}
