import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { AppError } from "../../worker/protocol/errors.ts";
import {
  ASK_NEXT_HOST,
  PREVIEW_DOWN_HEADER,
  PreviewDown,
  type SignedRequest,
  STATUS_HEADER,
} from "../../worker/protocol/host.ts";

/** For a session that is not here. The Worker gets this answer only when no host that was asked holds it. */
export function askNextHost({ target, path }: SignedRequest, response: ServerResponse) {
  const notOpen = new AppError("host_unavailable", "The workspace is not open. Try again in a moment.");
  const [status, body] = target === "control" && path === "/logs" ? [200, []] : [notOpen.status, notOpen.body];
  const headers = { [STATUS_HEADER]: status, [PREVIEW_DOWN_HEADER]: PreviewDown.notHere };
  response.writeHead(ASK_NEXT_HOST, { ...headers, "content-type": "application/json" }).end(JSON.stringify(body));
}

export function askNextHostForSocket(socket: Duplex) {
  const down = `${PREVIEW_DOWN_HEADER}: ${PreviewDown.notHere}`;
  socket.end(`HTTP/1.1 ${ASK_NEXT_HOST} Forbidden\r\n${down}\r\nconnection: close\r\n\r\n`);
}

/** Keeps an app's own answer from being taken for ours. The Worker puts its status back. */
export function keepFromNextHost(answer: IncomingMessage) {
  delete answer.headers[STATUS_HEADER];
  if (answer.statusCode !== ASK_NEXT_HOST) return;
  answer.headers[STATUS_HEADER] = `${ASK_NEXT_HOST}`;
  answer.statusCode = 400;
}

/** An app may hang up on a socket without a word, which a load balancer would count as this host's failure. */
export function answerBeforeHangingUp(socket: Socket) {
  const [end, writtenBefore] = [socket.end, socket.bytesWritten];
  socket.end = (...args: unknown[]) => {
    const isSilent = socket.writable && socket.bytesWritten === writtenBefore && !args[0];
    if (isSilent) socket.write("HTTP/1.1 502 Bad Gateway\r\nconnection: close\r\n\r\n");
    return Reflect.apply(end, socket, args);
  };
}
