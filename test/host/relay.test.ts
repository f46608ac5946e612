import { once } from "node:events";
import { createServer } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { pickModel } from "../../sandbox-host/codex/choose-model.ts";
import { ModelMeter } from "../../sandbox-host/codex/model-meter.ts";
import { Relay } from "../../sandbox-host/codex/relay.ts";
import { failInStream, held, refuse, say, startModelService, streamEvents } from "../support/model-service.ts";

const relay = new Relay("ticket");
const delays = [];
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
  relay.meter = new ModelMeter(
    async (rejected) => ({
      granted: true,
      payer: "chatgpt",
      bearer: bearerFor(rejected),
      baseUrl: model.url,
    }),
    { onDelay: (sentence) => delays.push(sentence) },
  );
  delays.length = 0;
  return relay.meter;
}

async function post({ url = relayUrl, path = "/v1/responses", ticket = "ticket", input = [] } = {}) {
  const body = JSON.stringify({ model: "gpt-6.3-astra", stream: true, store: false, input });
  const headers = { authorization: `Bearer ${ticket}`, "session-id": "thread-1" };
  const response = await fetch(url + path, { method: "POST", headers, body }).catch(() => undefined);
  return { status: response?.status, text: await response?.text().catch(() => "") };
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

test("a refreshed token is hidden where the service quotes it", async () => {
  const error = { code: "invalid_image", message: "Bad image from fresh" };
  model.script(streamEvents({ type: "response.failed", response: { error } }));
  const meter = beginTurn((rejected) => (rejected === "stale" ? "fresh" : "stale"));
  await post();
  expect(meter.failed.reason.detail).toBe("Bad image from …");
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
  [{ type: "response.incomplete", response: { incomplete_details: { reason: "content_filter" } } }, "against_policy"],
  [{ type: "error", code: "misalignment_policy_violation", message: "Stopped" }, "against_policy"],
  [{ type: "response.failed", response: { error: { code: "invalid_image", message: "Bad image" } } }, "model_refused"],
])("an error after HTTP 200 ends the turn: %j", async (event, reason) => {
  model.script(streamEvents(event));
  const meter = beginTurn();
  await post();
  expect([meter.failed.reason.reason, meter.answered]).toEqual([reason, false]);
});

test.each([
  [{ code: "invalid_encrypted_content" }, "conversation_refused"],
  [{ param: "input[7].call_id", message: "Invalid id" }, "conversation_refused"],
  [{ message: "No tool output found for function call call_1." }, "conversation_refused"],
  [{ param: "service_tier", message: "Invalid service_tier argument" }, "model_refused"],
])("a 400 with %j is %s", async (error, reason) => {
  model.script(refuse(400, { error: { type: "invalid_request_error", ...error } }));
  const meter = beginTurn();
  await post();
  expect(meter.failed.reason.reason).toBe(reason);
});

test.each([
  ["seconds", () => refuse(429, { error: { code: "slow_down" } }, { "retry-after": "1" })],
  ["milliseconds", () => refuse(503, { error: { code: "server_is_overloaded" } }, { "retry-after-ms": "1000" })],
  ["a date", () => refuse(503, {}, { "retry-after": new Date(Date.now() + 2_100).toUTCString() })],
  ["a stream's words", () => failInStream("rate_limit_exceeded", "Limit reached. Please try again in 1.0s.")],
])("the next call waits as it was told in %s, and the user hears why", async (_how, busy) => {
  const times = [];
  const timed = (step) => () => times.push(Date.now()) && step();
  model.script(
    timed(busy),
    timed(() => say("hello")),
  );
  const meter = beginTurn();
  await post();
  expect((await post()).text).toContain("hello");
  expect(times[1] - times[0]).toBeGreaterThan(990);
  expect([meter.failed.aborted, delays[0], delays.at(-1)]).toEqual([
    false,
    expect.stringMatching(/is busy. Waiting/),
    null,
  ]);
});

test("a turn that has been paid for outlasts the four tries that report an outage", async () => {
  const outage = Array(6).fill(refuse(500, {}));
  model.script(say("hello"), ...outage, ...outage);
  const paid = beginTurn();
  for (let calls = 0; calls < 7; calls++) await post();
  const unpaid = beginTurn();
  for (let calls = 0; calls < 4; calls++) await post();
  expect([paid.failed.aborted, unpaid.failed.aborted]).toEqual([false, true]);
});

test("silence is left for Codex to retry", async () => {
  const impatient = new Relay("ticket", 50);
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const silent = held(say("too late"));
  model.script(silent);
  impatient.meter = beginTurn();
  expect((await post({ url: `http://127.0.0.1:${impatient.serve(listener)}` })).status).toBe(500);
  expect([impatient.meter.failed.aborted, delays]).toEqual([false, ["The model did not answer. Trying again"]]);
  silent.release();
  impatient.close();
});

test("outside a turn the tools are listed and do nothing, and without the ticket not even that", async () => {
  const ask = (method, params, ticket = "ticket") =>
    fetch(`${relayUrl}/mcp`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${ticket}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
  expect(await (await ask("tools/list", {})).text()).toContain("run_checks");
  expect(await (await ask("tools/call", { name: "diff", arguments: {} })).text()).toContain(
    "only while a request runs",
  );
  expect((await ask("tools/list", {}, "guess")).status).toBe(403);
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
