import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { checkDestination } from "../../sandbox-host/sandbox/egress/policy.ts";
import { EgressProxy } from "../../sandbox-host/sandbox/egress/proxy.ts";
import { serveOnLoopback } from "../support/loopback.ts";

// Only rulings are tested with these addresses: the look-up is a table, and nothing connects.
const DNS = {
  "api.example.com": ["8.8.8.8"],
  "rebind.example.com": ["8.8.8.8", "10.0.0.5"],
  "mapped.example.com": ["::ffff:127.0.0.1"],
  "db.corp.example.com": ["10.0.0.6"],
};
const RULES = {
  trusted: ["*.corp.example.com:443"],
  publicOnly: [...Object.keys(DNS), "gone.example.com", "10.0.0.7"],
};

test.each([
  ["api.example.com", 443, { address: "8.8.8.8" }, true],
  ["db.corp.example.com", 443, { address: "10.0.0.6" }, true],
  ["db.corp.example.com", 22, { refusal: "private" }, true],
  ["rebind.example.com", 443, { refusal: "private" }, true],
  ["mapped.example.com", 443, { refusal: "private" }, true],
  ["gone.example.com", 443, { refusal: "unknown_name" }, true],
  ["10.0.0.7", 80, { refusal: "private" }, false],
  ["secret-data.example.net", 443, { refusal: "not_allowed" }, false],
  ["evilcorp.example.com", 443, { refusal: "not_allowed" }, false],
])("%s:%i is ruled %j", async (hostname, port, decision, isLookedUp) => {
  const asked = [];
  const lookUp = async (name) => asked.push(name) && DNS[name].map((address) => ({ address }));
  expect(await checkDestination(RULES, { hostname, port }, lookUp)).toEqual(decision);
  expect(asked).toEqual(isLookedUp ? [hostname] : []);
});

test("the proxy carries plain requests and tunnels to what is allowed, and reports the rest", async () => {
  const [allowed, other] = await Promise.all(
    [1, 2].map(() => serveOnLoopback(({ url }, response) => response.end(url))),
  );
  const blocked = [];
  const proxy = new EgressProxy({ trusted: [`127.0.0.1:${allowed.port}`], publicOnly: [] }, (host) =>
    blocked.push(host),
  );
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  proxy.serve(listener);
  const through = (method, path) =>
    request({ port: listener.address().port, host: "127.0.0.1", method, path, agent: false }).end();

  const [plain] = await once(through("GET", `${allowed.url}/a?b`), "response");
  expect(await text(plain)).toBe("/a?b");
  const [, tunnel] = await once(through("CONNECT", `127.0.0.1:${allowed.port}`), "connect");
  tunnel.write("GET /tunnelled HTTP/1.0\r\n\r\n");
  expect(await text(tunnel)).toMatch(/\/tunnelled$/);

  expect((await once(through("GET", other.url), "response"))[0].statusCode).toBe(403);
  expect((await once(through("CONNECT", `127.0.0.1:${other.port}`), "connect"))[0].statusCode).toBe(403);
  expect(blocked).toEqual(Array(2).fill({ host: `127.0.0.1:${other.port}`, can_allow: false }));
  for (const server of [proxy, allowed, other]) server.close();
});
