import { once } from "node:events";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { fetchPage } from "../../sandbox-host/check/browser/without-browser.ts";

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

/** Opens each path in the checker's browser, or asks the server alone if it has none. */
export async function inspectPages(checker, { paths, changedFiles = [], ...rest }) {
  const visit = { signal: new AbortController().signal, timeouts: checker.timeouts, ...rest };
  const result = { full: true, pages: [] };
  for (const path of paths) {
    const url = new URL(path, `http://localhost:${visit.target.port}`);
    const report = await checker.inTab(visit, url, async (tab) => tab.report);
    result.full &&= report !== undefined;
    result.pages.push(report ?? (await fetchPage(visit, path, url, changedFiles)));
  }
  return result;
}
