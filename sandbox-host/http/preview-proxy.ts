import { Agent, type IncomingMessage, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { createProxyServer, proxyUpgrade } from "httpxy";
import { PREVIEW_DOWN_HEADER, SESSION_HEADER, SIGNATURE_HEADER } from "../../worker/protocol/host.ts";
import type { PreviewTarget } from "../dev-server/dev-server.ts";

const agent = new Agent({ keepAlive: true });
const proxy = createProxyServer({ agent });

/** The app sees an ordinary local request, and nothing with which it could call the host. */
function disguise(request: IncomingMessage, { port }: PreviewTarget) {
  delete request.headers[SIGNATURE_HEADER];
  delete request.headers[SESSION_HEADER];
  request.headers.host = `localhost:${port}`;
}

export async function proxyRequest(request: IncomingMessage, response: ServerResponse, target?: PreviewTarget) {
  const answerDown = () => {
    if (response.headersSent) response.destroy();
    else response.writeHead(503, { [PREVIEW_DOWN_HEADER]: "1" }).end();
  };
  if (!target) return answerDown();
  disguise(request, target);
  await proxy.web(request, response, { target: { socketPath: target.socketPath } }).catch(answerDown);
}

export async function proxySocket(request: IncomingMessage, socket: Duplex, head: Buffer, target?: PreviewTarget) {
  if (!target)
    return void socket.end(
      `HTTP/1.1 503 Service Unavailable\r\n${PREVIEW_DOWN_HEADER}: 1\r\nconnection: close\r\n\r\n`,
    );
  disguise(request, target);
  await proxyUpgrade({ socketPath: target.socketPath }, request, socket, head, { xfwd: false }).catch(() =>
    socket.destroy(),
  );
}
