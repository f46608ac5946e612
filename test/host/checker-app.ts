import { once } from "node:events";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";

export const html =
  (body, status = 200) =>
  (_request, response) =>
    response.writeHead(status, { "content-type": "text/html" }).end(`<!doctype html><body>${body}`);

export const script = (code, body = "") => html(`${body}<script type="module">${code}</script>`);

export const redirect = (location) => (_request, response) => response.writeHead(302, { location }).end();

/** An app on a Unix socket. Tests add to its routes, and every WebSocket is greeted. */
export async function serveApp(socketPath, port = 4321) {
  const routes = {};
  const server = createServer((request, response) =>
    (routes[request.url.split("?")[0]] ?? html("Nothing here", 404))(request, response),
  );
  new WebSocketServer({ server }).on("connection", (socket) => socket.on("error", () => {}).send("hello"));
  await once(server.listen(socketPath), "listening");
  return {
    routes,
    target: { socketPath, port },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
