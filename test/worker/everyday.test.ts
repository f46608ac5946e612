import { runDurableObjectAlarm } from "cloudflare:test";
import { describe, expect, test, vi } from "vitest";
import { MINUTE_MS } from "../../worker/lib/time.ts";
import { sessionObject } from "../../worker/storage/stubs.ts";
import { HEALTH } from "../support/host-answers.ts";
import { PNG } from "../support/images.ts";
import { call, newSession, ok, openChat, PASSWORD, register } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { attachesOf, changed, dialAsHost } from "./support/scripted-host.ts";
import { startedSession } from "./support/session.ts";

const sessionIds = async (who) => (await ok(who, "GET", "/api/sessions/")).map(({ id }) => id);

describe("a demo account", () => {
  test.each(["token", "cookie"])("brings its sessions to the account that its %s signs in to", async (how) => {
    const demo = await register("demo");
    const { email } = await register();
    const id = await newSession(demo);
    const who = how === "token" ? demo : { cookie: demo.ownCookie };
    expect((await call(who, "POST", "/api/auth/login", { email, password: "wrong 12345" })).status).toBe(401);
    const { access_token: token } = await ok(who, "POST", "/api/auth/login", { email, password: PASSWORD });
    expect(await sessionIds({ token })).toEqual([id]);
  });

  test("keeps its sessions when it registers again, and a full account's stay its own", async () => {
    const demo = await register("demo");
    const full = await register();
    const [id] = [await newSession(demo), await newSession(full)];
    expect(await sessionIds(await register("demo", demo))).toEqual([id]);
    expect(await sessionIds(await register("demo", full))).toEqual([]);
  });

  test("holds no address against a sign-up, which gets none of its work", async () => {
    const demo = await register("demo");
    const id = await newSession(demo);
    const { access_token: token } = await ok({}, "POST", "/api/auth/register", {
      email: demo.email,
      password: PASSWORD,
    });
    expect([await sessionIds({ token }), await sessionIds(demo)]).toEqual([[], [id]]);
  });
});

test.each([
  ["is down", () => new Response("", { status: 503 })],
  ["cannot be reached", () => Promise.reject(new Error("No route"))],
])("a key is not connected while the service %s", async (_, service) => {
  const user = await register();
  outside.services["model.test"] = service;
  const { body } = await call(user, "POST", "/api/codex-auth/auth/api-key", { api_key: "sk-good-1" });
  expect(body.detail).toContain("could not be checked");
  expect(await ok(user, "GET", "/api/codex-auth/auth/status")).toMatchObject({ connected: false });
});

test("a second Stop for one turn spares the next, and a reply names its request", async () => {
  const { user, id, host, ask, reply } = await startedSession();
  const first = await ask("Make it blue");
  await ok(user, "POST", `/api/sessions/${id}/messages`, { content: "Make it red" });
  const stop = (query) => ok(user, "POST", `/api/sessions/${id}/stop${query}`);
  await stop(`?turn_id=${first.id}`);
  host.endTurn(first, { kind: "stopped" });
  expect((await reply()).result).toMatchObject({ kind: "stopped", request: "Make it blue" });
  const second = await host.nextTurn();
  await stop(`?turn_id=${first.id}`);
  await stop("");
  await expect.poll(() => host.frames.at(-1).turnId).toBe(second.id);
  expect(host.frames.filter(({ type }) => type === "stop_turn").map(({ turnId }) => turnId)).toEqual([
    first.id,
    second.id,
  ]);
});

test.each([
  ["The price comes from pricing.ts, whatever the plan.", undefined],
  ["**Plan:**\n1. Add a banner.", "Carry out this plan"],
])("in Ask, %j offers %s", async (text, label) => {
  const { host, ask, reply } = await startedSession();
  host.endTurn(await ask("Well?", { mode: "ask" }), { kind: "unchanged", madeBy: "codex", reply: text });
  expect((await reply()).actions?.[0].label).toBe(label);
});

test.each([
  ["ask", "turn Ask off"],
  ["change", 'type Change "old text"'],
])("without a model, a request in %s mode is told what works now", async (mode, hint) => {
  const { host, ask, reply } = await startedSession();
  host.endTurn(await ask("Well?", { mode }), { kind: "failed", reason: "no_credential" });
  expect((await reply()).content).toContain(hint);
});

describe("an edit of selected elements", () => {
  const elements = [{ selector: "p", tag: "p", text: "Old" }];
  const edit = { type: "replace_in_selection", elements, from: "Old", to: "New" };

  test.each([
    ["all of them", "everywhere"],
    ["Just this one", "only_here"],
  ])("that reaches further is answered by typing %j", async (typed, scope) => {
    const { host, ask, reply } = await startedSession();
    host.endTurn(await ask('Change "Old" to "New"', { elements }), { kind: "changes_more", warning: "More.", edit });
    await reply();
    expect((await ask(typed)).task).toEqual({ ...edit, scope });
  });

  test("offers the one other place that has the text, and Ask takes no such offer", async () => {
    const { user, id, host, ask, reply } = await startedSession();
    const found = { from: "Old", to: "New", total: 1, places: [{ id: "p1", label: "Footer" }] };
    host.endTurn(await ask("Change it", { elements }), { kind: "which_place", ...found, isOutsideSelection: true });
    const { content, actions } = await reply();
    expect(content).toBe("“Old” is not in what you selected. It appears in one place. Should it change there?");
    const inAsk = { content: "Footer", intent: actions[0].intent, mode: "ask" };
    expect((await call(user, "POST", `/api/sessions/${id}/messages`, inAsk)).body.detail).toContain("only asks");
    expect((await ask("Yes")).task).toEqual({ type: "replace_text", from: "Old", to: "New", places: ["p1"] });
  });
});

test("a session says which suggestions are left, however little of its chat is asked for", async () => {
  const { user, id, host, ask, reply, goBack } = await startedSession();
  const left = async () => (await ok(user, "GET", `/api/sessions/${id}?limit=0`)).open_scenarios;
  const [name, ...others] = await left();
  host.endTurn(await ask("That one", { intent: { type: "scenario", name } }), changed());
  await reply();
  expect(await left()).toEqual(others);
  await goBack("undo", 2);
  expect(await left()).toEqual([name, ...others]);
});

test("an image that is cut short is refused", async () => {
  const { user, id } = await startedSession();
  const thumbnailOnly = "ffd8ffe10008ffd8ffd90000ffda0002010203";
  const cut = [
    PNG.slice(0, -8),
    ...[thumbnailOnly, "47494638396101000100", "524946464000000057454250565038"].map((hex) => Buffer.from(hex, "hex")),
  ];
  const upload = async (bytes) => (await call(user, "POST", `/api/sessions/${id}/attachments`, bytes)).body;
  for (const bytes of cut) expect((await upload(bytes)).detail).toContain("cut short");
  expect(await upload(Buffer.from(`${thumbnailOnly}ffd90000`, "hex"))).toMatchObject({ type: "image/jpeg" });
});

test("a line of the variables that holds none is named", async () => {
  const { user, id } = await startedSession();
  const { body } = await call(user, "PUT", `/api/projects/settings/${id}`, { env: "A=1\nset X=5" });
  expect(body.detail).toContain("Line 2 holds no variable");
});

test("a turn waits for room for as long as it takes, says so, and then runs", async () => {
  outside.hostRoutes["/attach"] = () => Response.json({ code: "host_busy", detail: "Busy." }, { status: 503 });
  const user = await register();
  const id = await newSession(user);
  const chat = await openChat(user, id);
  await ok(user, "POST", `/api/sessions/${id}/messages`, { content: "Make it blue" });
  vi.setSystemTime(Date.now() + MINUTE_MS);
  for (let tries = 0; tries < 20; tries++) await runDurableObjectAlarm(sessionObject(id));
  expect(chat.frames.findLast(({ type }) => type === "status").data.detail).toContain("Waiting for room");
  await expect.poll(() => attachesOf(id).at(-1).input.isOverdue).toBe(true);
  expect((await (await dialAsHost(id)).nextTurn()).text).toBe("Make it blue");
});

test("a host with a full disk is not healthy, and an import is refused before it is stored", async () => {
  const { user, id } = await startedSession();
  outside.hostRoutes["/health"] = () => Response.json({ ...HEALTH, disk_full: true });
  expect(await ok({}, "GET", "/api/health")).toMatchObject({ status: "degraded", host: { disk_full: true } });
  const { body } = await call(user, "POST", `/api/projects/import/${id}`, "PK", { "content-type": "application/zip" });
  expect(body.detail).toContain("disk");
});
