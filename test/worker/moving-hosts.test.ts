import { env } from "cloudflare:workers";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { CloseCode } from "../../worker/protocol/api/frames.ts";
import { PREVIEW_DOWN_HEADER, PreviewDown } from "../../worker/protocol/host/calls.ts";
import { call, newSession, ok, register } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { attachesOf, dialAsHost } from "./support/scripted-host.ts";

let user: Awaited<ReturnType<typeof register>>;
let id: string;
let host: Awaited<ReturnType<typeof dialAsHost>>;

const status = () => ok(user, "GET", `/api/dev-servers/status/${id}`);

async function visitThroughWrongHost() {
  outside.preview = () => new Response(null, { status: 403, headers: { [PREVIEW_DOWN_HEADER]: PreviewDown.notHere } });
  const headers = { accept: "text/html" };
  expect(await call({}, "GET", (await status()).preview_url, undefined, headers)).toMatchObject({ status: 503 });
}

beforeEach(async () => {
  user = await register();
  id = await newSession(user);
  host = await dialAsHost(id);
  const { generation } = await host.next("set_server");
  host.emit({ type: "server_state", state: { status: "running", port: 5173, error: null }, generation });
  await expect.poll(status).toMatchObject({ running: true });
});

afterEach(() => {
  env.LOG_LEVEL = "";
  vi.restoreAllMocks();
});

test("behind a balancer that asks one host only, a visit moves the session there", async () => {
  await visitThroughWrongHost();
  await expect.poll(() => attachesOf(id)).toHaveLength(2);
  await (await dialAsHost(id)).next("open");
  expect(await host.closed).toBe(CloseCode.replaced);
});

test("a visit does not move a turn", async () => {
  await ok(user, "POST", `/api/sessions/${id}/messages`, { content: "Make it blue", role: "user" });
  await host.nextTurn();
  await visitThroughWrongHost();
  expect(attachesOf(id)).toHaveLength(1);
});

test("one lease starts one run", async () => {
  const latecomer = await dialAsHost(id, { token: host.token });
  expect(await latecomer.closed).toBe(CloseCode.replaced);
  expect(await status()).toMatchObject({ running: true });
});

test.each([
  ["", []],
  ["info", ["Host fenced off", "Session fell asleep"]],
])("with LOG_LEVEL=%s a local install logs %j of a sleep", async (level, expected) => {
  env.LOG_LEVEL = level;
  const printed = vi.spyOn(console, "log").mockReturnValue();
  host.emit({ type: "sleepy" });
  await expect.poll(status).toMatchObject({ asleep: true });
  const lines = printed.mock.calls.map(([line]) => JSON.parse(line));
  expect(lines).toMatchObject(expected.map((msg) => ({ msg, sessionId: id })));
});
