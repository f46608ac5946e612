import { once } from "node:events";
import { createServer } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { pickModel } from "../../sandbox-host/codex/choose-model.ts";
import { ModelMeter } from "../../sandbox-host/codex/model-meter.ts";
import { Relay } from "../../sandbox-host/codex/relay.ts";
import { say, startModelService, streamEvents } from "../support/model-service.ts";

const relay = new Relay("ticket");
let model: Awaited<ReturnType<typeof startModelService>>;
let relayUrl: string;

beforeAll(async () => {
  model = await startModelService({ isPlanToken: (token) => token === "fresh" });
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  relayUrl = `http://127.0.0.1:${relay.serve(listener)}`;
});

afterAll(() => {
  relay.close();
  model.close();
});

function beginTurn(bearerFor = (_rejected) => "fresh") {
  relay.meter = new ModelMeter(async (rejected) => ({
    granted: true,
    payer: "chatgpt",
    bearer: bearerFor(rejected),
    baseUrl: model.url,
  }));
  return relay.meter;
}

async function post({ path = "/v1/responses", ticket = "ticket", input = [] } = {}) {
  const body = JSON.stringify({ model: "gpt-6.3-astra", stream: true, store: false, input });
  const headers = { authorization: `Bearer ${ticket}`, "session-id": "thread-1" };
  const response = await fetch(relayUrl + path, { method: "POST", headers, body });
  return { status: response.status, text: await response.text() };
}

test("only the Responses route, with the ticket, during a turn, gets the credential", async () => {
  model.script(say("hello"));
  relay.meter = undefined;
  expect((await post()).status).toBe(403);
  beginTurn();
  expect((await post({ ticket: "guess" })).status).toBe(403);
  expect((await post({ path: "/v1/files" })).status).toBe(403);
  expect(model.calls).toEqual([]);
  expect((await post()).text).toContain("hello");
  expect(model.calls).toMatchObject([{ bearer: "fresh", headers: { "session-id": "thread-1" } }]);
});

test("a refused token is refreshed once, and the refusal's text stays out of the sandbox", async () => {
  model.script(say("hello"));
  beginTurn((rejected) => (rejected === "stale" ? "fresh" : "stale"));
  expect((await post()).status).toBe(200);

  const meter = beginTurn(() => "stale");
  expect((await post()).text).toBe("");
  expect(meter.failed.reason.reason).toBe("bad_credential");
});

test("a large request is compressed for the plan route", async () => {
  model.script(say("hello"));
  beginTurn();
  await post({ input: [{ role: "user", content: "x".repeat(2 ** 20) }] });
  expect(model.calls[0].headers["content-encoding"]).toBe("zstd");
});

test.each([
  [{ type: "error", error: { code: "subscription_sharing_usage_limit_exceeded" } }, "usage_limit"],
  [
    { type: "response.failed", response: { error: { code: "subscription_sharing_user_not_eligible" } } },
    "not_eligible",
  ],
  [{ type: "response.failed", response: { error: { code: "context_length_exceeded" } } }, "conversation_too_long"],
])("an error after HTTP 200 ends the turn: %j", async (event, reason) => {
  model.script(streamEvents(event));
  const meter = beginTurn();
  await post();
  expect([meter.failed.reason.reason, meter.answered]).toEqual([reason, false]);
});

test.each([
  ["chatgpt", "https://api.openai.com/v1", ["unknown", "gpt-5.5", "second", "best"], "second"],
  ["api_key", "https://api.openai.com/v1", ["second", "best"], "best"],
  ["api_key", "https://api.openai.com/v1", ["an-embedding"], "best"],
  ["demo_key", "http://localhost:11434/v1", ["local-model"], "local-model"],
  ["demo_key", "http://localhost:11434/v1", [], "best"],
])("%s at %s, offered %j, uses %s", (payer, baseUrl, offered, expected) => {
  expect(pickModel({ payer, baseUrl }, offered, ["best", "second", "gpt-5.5"])).toBe(expected);
});
