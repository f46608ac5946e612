// Stands where an app's back end would, and passes each request on to its staging API through the egress proxy.
import http from "node:http";
import https from "node:https";
import { pipeline } from "node:stream";

/** Teams admit their developers' usual addresses. */
const USUAL_ORIGINS = [3000, 5173, 8080, 4200].map((port) => `http://localhost:${port}`);

const [port, address = ""] = process.argv.slice(2);
const api = new URL(address);
const base = api.pathname.replace(/\/$/, "");
const transport = api.protocol === "https:" ? https : http;
const agent = new transport.Agent({ keepAlive: true, proxyEnv: { ...process.env, NO_PROXY: "", no_proxy: "" } });

const targetOf = (path = "/") => api.origin + (path.startsWith(base) ? path : base + path);

/** @param {string} origin @param {string | undefined} path @returns {Promise<boolean>} */
const admits = (origin, path) =>
  new Promise((resolve) => {
    const headers = { origin, "access-control-request-method": "GET" };
    transport
      .request(targetOf(path), { method: "OPTIONS", headers, agent }, (answer) =>
        resolve([origin, "*"].includes(`${answer.resume().headers["access-control-allow-origin"]}`)),
      )
      .on("error", () => resolve(false))
      .end();
  });

/** @type {string | undefined} */
let admitted;

/** Some APIs refuse any other origin outright, so the page poses as one that they admit. @param {string} own @param {string | undefined} path */
async function originFor(own, path) {
  for (const origin of new Set([own, ...USUAL_ORIGINS]))
    if (!admitted && (await admits(origin, path))) admitted = origin;
  return admitted ?? own;
}

/** @param {http.IncomingMessage} request */
async function forward({ method, url, headers: { origin, referer, ...rest } }) {
  const posed = origin && (await originFor(origin, url));
  const headers = { ...rest, host: api.host, ...(posed && { origin: posed, referer: `${posed}/` }) };
  return transport.request(targetOf(url), { method, headers, agent });
}

/** @param {http.IncomingMessage} request */
const corsFor = ({ headers }) => ({
  "access-control-allow-origin": headers.origin ?? "*",
  "access-control-allow-credentials": "true",
  "access-control-allow-methods": headers["access-control-request-method"] ?? "GET",
  "access-control-allow-headers": headers["access-control-request-headers"] ?? "",
});

http
  .createServer(async (request, response) => {
    const cors = corsFor(request);
    if (request.headers["access-control-request-method"]) return response.writeHead(204, cors).end();
    const outgoing = await forward(request);
    outgoing.on("error", ({ message }) => {
      console.log(`${api.host} did not answer: ${message}`);
      if (response.headersSent) response.destroy();
      else response.writeHead(502, cors).end();
    });
    outgoing.on("response", (answer) => {
      const { location, "set-cookie": cookies, ...headers } = answer.headers;
      response.writeHead(answer.statusCode ?? 502, {
        ...headers,
        ...cors,
        ...(location && { location: location.replace(api.origin, `http://localhost:${port}`) }),
        ...(cookies && { "set-cookie": cookies.map((cookie) => cookie.replace(/; *domain=[^;]*/i, "")) }),
      });
      pipeline(answer, response, () => {});
    });
    request.pipe(outgoing);
  })
  .on("upgrade", async (request, socket) => {
    const outgoing = await forward(request);
    socket.on("error", () => outgoing.destroy());
    outgoing.on("error", () => socket.destroy()).on("response", () => socket.destroy());
    outgoing.end().on("upgrade", ({ headers }, upstream, head) => {
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
      socket.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
      socket.write(head);
      pipeline(socket, upstream, socket, () => {});
    });
  })
  .listen(Number(port), "127.0.0.1");
