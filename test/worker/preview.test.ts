import { env } from "cloudflare:workers";
import { beforeEach, expect, test } from "vitest";
import { PREVIEW_DOWN_HEADER } from "../../worker/protocol/host/calls.ts";
import { call, newSession, ok, register } from "./support/client.ts";
import { outside } from "./support/outside.ts";

const BRIDGE = '<script src="/__reshape/bridge.js"></script>';

let user: Awaited<ReturnType<typeof register>>;
let id: string;
let origin: string;

const serve = (body, headers = {}) => {
  outside.preview = () => new Response(body, { headers: { "content-type": "text/html", ...headers } });
};

beforeEach(async () => {
  user = await register();
  id = await newSession(user);
  origin = (await ok(user, "GET", `/api/dev-servers/status/${id}`)).preview_url;
});

test.each([
  ["/?v=1", "/"],
  ["", "/"],
  ["/listings/a%20b?q=x+y&v=2", "/listings/a%20b?q=x+y"],
  ["//other.example/?v=3", "//other.example/"],
])("the proxy route sends %s to the preview's own origin", async (asked, expected) => {
  const { status, headers } = await call({ cookie: user.ownCookie }, "GET", `/api/preview/proxy/${id}${asked}`);
  expect([status, headers.get("location")]).toEqual([302, origin + expected]);
});

test.each(["/api/auth/me", "/openapi.json", "/docs", "/auth/callback"])(
  "%s on a preview host goes to the app",
  async (path) => {
    serve("the app's own page", { "content-type": "text/plain" });
    expect((await call(user, "GET", origin + path)).body).toBe("the app's own page");
    expect(outside.hostCalls.at(-1)).toMatchObject({ target: "preview", sessionId: id, method: "GET", path });
  },
);

test("a guessed label and a foreign host name reach nothing", async () => {
  outside.hostCalls = [];
  expect((await call({}, "GET", origin.replace("5173-", "5174-"))).status).toBe(404);
  expect((await call(user, "GET", "http://rebound.example:8000/api/auth/me")).status).toBe(404);
  expect(outside.hostCalls).toEqual([]);
});

test.each([
  [
    '<html><head><meta charset="utf-8"><script>a</script></head></html>',
    `<html><head><meta charset="utf-8">${BRIDGE}<script>a</script></head></html>`,
  ],
  ["<!doctype html><h1>Hi</h1><p>there", `<!doctype html>${BRIDGE}<h1>Hi</h1><p>there`],
])("the bridge is injected once, before the page's own scripts: %#", async (page, expected) => {
  serve(page);
  expect((await call({}, "GET", origin)).body).toBe(expected);
  expect((await call({}, "GET", origin, undefined, { "sec-fetch-dest": "empty" })).body).toBe(page);
});

test("the workspace may frame an app that forbids framing, and the rest of its policy stays", async () => {
  serve("<p>", { "x-frame-options": "DENY", "content-security-policy": "frame-ancestors 'none'; img-src 'self'" });
  const { headers } = await call({}, "GET", origin);
  expect(headers.has("x-frame-options")).toBe(false);
  expect(headers.get("content-security-policy")).toBe(
    "frame-ancestors 'self' http://localhost:8000 http://127.0.0.1:8000, img-src 'self'",
  );
});

test.each([
  ["default-src 'none'; img-src *", "default-src 'self' ; img-src *", BRIDGE],
  [
    "script-src 'nonce-abc' 'strict-dynamic'",
    "script-src 'self' 'nonce-abc' 'strict-dynamic'",
    BRIDGE.replace(">", ' nonce="abc">'),
  ],
])("the policy %s admits the bridge", async (policy, expected, tag) => {
  serve("<p>", { "content-security-policy": policy });
  const { headers, body } = await call({}, "GET", origin);
  expect([headers.get("content-security-policy").split(", ")[1], body]).toEqual([expected, `${tag}<p>`]);
});

test("a server that is not up gives a page that says so", async () => {
  outside.preview = () => new Response(null, { status: 503, headers: { [PREVIEW_DOWN_HEADER]: "1" } });
  expect(await call({}, "GET", origin)).toMatchObject({ status: 503, body: expect.stringContaining("starting") });
});

test("a deployment without its own secrets refuses to serve", async () => {
  env.AUTH_SECRET = "";
  expect(await call({}, "GET", "/api/health")).toMatchObject({
    status: 503,
    body: { detail: expect.stringContaining("AUTH_SECRET") },
  });
});
