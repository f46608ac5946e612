import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** An HTTP server on loopback, by default on a free port. `handle` gets the whole body, and a throw becomes a 500. */
export async function serveOnLoopback(handle, requestedPort = 0) {
  const server = createServer(async (request, response) => {
    try {
      await handle(request, response, await buffer(request));
    } catch (error) {
      response.writeHead(500).end(String(error));
    }
  });
  await once(server.listen(requestedPort, "127.0.0.1"), "listening");
  const { port } = server.address();
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export function sendJson(response, status, body) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
