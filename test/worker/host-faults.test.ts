import { evictDurableObject, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, describe, expect, test } from "vitest";
import { CloseCode } from "../../worker/protocol/api/frames.ts";
import { ok } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { attachesOf, changed, dialAsHost } from "./support/scripted-host.ts";
import { type HostedSession, startedSession } from "./support/session.ts";

const RUNNING = { status: "running", port: 5173, error: null };
const FAILED = { result: { kind: "failed" }, actions: [{ type: "retry" }] };

let session: HostedSession;

const object = () => env.SESSIONS.getByName(session.id);
const exec = (query) => runInDurableObject(object(), (_, { storage }) => storage.sql.exec(query).toArray());
const post = (path, body?) => ok(session.user, "POST", `/api/sessions/${session.id}/${path}`, body);

async function nextAttach(cause) {
  const before = attachesOf(session.id).length;
  await cause();
  await expect.poll(() => attachesOf(session.id).length).toBeGreaterThan(before);
}

const dropSocket = () => nextAttach(() => session.host.close());

beforeEach(async () => {
  session = await startedSession();
});

describe("a dropped socket", () => {
  const generationsOf = ({ frames }) => frames.flatMap(({ generation }) => generation ?? []);

  test.each([
    ["during a turn", () => session.ask().then(dropSocket)],
    [
      "with an eviction",
      () =>
        session
          .ask()
          .then(dropSocket)
          .then(() => evictDurableObject(object())),
    ],
    ["before a message", () => disconnect().then(() => post("messages", { content: "Go" }))],
    ["before Start", () => disconnect().then(() => ok(session.user, "POST", `/api/dev-servers/start/${session.id}`))],
  ])("%s leaves the dev server be", async (_when, drop) => {
    session.host.emit({ type: "server_state", state: RUNNING, generation: 1 });
    await session.host.next("ack");
    await drop();
    const back = await dialAsHost(session.id, session.host);
    await back.next("set_server");
    expect([generationsOf(session.host), generationsOf(back)]).toEqual([[1], [1]]);
    expect(await session.status()).toMatchObject(RUNNING);
  });

  async function disconnect() {
    session.host.close();
    await expect.poll(() => ok(session.user, "GET", "/api/dev-servers/status")).toMatchObject([{ status: "stopped" }]);
  }
});

describe("a turn ends at once, and its host is fenced off,", () => {
  test.each([
    ["an event that is not JSON", () => session.host.send("{")],
    ["an outcome that does not decode", (turn) => session.host.endTurn(turn, { kind: "unheard_of" })],
    [
      "an outcome that cannot be stored",
      async (turn) => {
        await exec("CREATE TRIGGER refuse BEFORE INSERT ON versions BEGIN SELECT RAISE(ABORT, 'full'); END");
        session.host.endTurn(turn, changed());
      },
    ],
  ])("after %s", async (_what, spoil) => {
    const turn = await session.ask();
    await post("messages", { content: "The next" });
    await nextAttach(() => spoil(turn));
    expect(await session.reply()).toMatchObject(FAILED);
    expect(await session.host.closed).toBe(CloseCode.replaced);

    const next = await dialAsHost(session.id);
    expect((await next.next("open")).checkpoints).toHaveLength(1);
    expect((await next.nextTurn()).text).toBe("The next");
  });

  test.each([
    ["task", `UPDATE turns SET task = '{"type":"unheard_of"}' WHERE position = 2`],
    ["message", `UPDATE messages SET extras = '{"mode":"unheard_of"}' WHERE seq = 2`],
    ["attachment", `INSERT INTO attachments VALUES ('id', '{}', 1)`],
  ])("when a stored %s keeps its request from being built", async (_what, spoil) => {
    const first = await session.ask();
    const second = await post("messages", { content: "The second" });
    await exec(spoil);
    session.host.endTurn(first, changed());
    expect((await session.reply()).result.kind).toBe("changed");
    const reply = await session.reply();
    expect(reply).toMatchObject({ ...FAILED, result: { kind: "failed", message_id: second.id } });
    expect(await ok(session.user, "GET", `/api/sessions/${session.id}/messages`)).toHaveLength(4);
    await post(`turns/${reply.actions[0].turn_id}/retry`);
  });

  test("when the host cannot be told its checkpoints", async () => {
    await session.ask();
    await dropSocket();
    await exec("UPDATE versions SET checkpoint = '{}'");
    expect(await (await dialAsHost(session.id)).closed).toBe(CloseCode.replaced);
    expect(await session.reply()).toMatchObject(FAILED);
  });
});

test("between turns, an event that does not decode shows as the server's error", async () => {
  session.host.emit({ type: "server_state", state: "unheard_of" });
  expect(await session.host.closed).toBe(CloseCode.replaced);
  expect(await session.status()).toMatchObject({ status: "error", failure: { kind: "host" } });
});

describe.each([
  ["is stopped with no host", () => post("stop")],
  [
    "is given up",
    async () => {
      outside.services["host.test"] = () => Promise.reject(new Error("connection refused"));
      while (await runDurableObjectAlarm(object()));
    },
  ],
  [
    "fails on another host",
    async () => {
      const other = await dialAsHost(session.id);
      const turn = await other.nextTurn();
      other.emit({ type: "turn_progress", turnId: turn.id, status: "working", detail: null, modelAnswered: false });
      other.endTurn(turn, { kind: "failed", reason: "model_unavailable" }, { modelAnswered: false });
    },
  ],
])("a turn that loses its host and %s", (_how, finish) => {
  test.each([
    ["counts if the model had answered", true, 1],
    ["is free if it had not", false, 0],
  ])("%s", async (_what, modelAnswered, used) => {
    env.DEMO_API_KEY = "sk-demo";
    const turn = await session.ask();
    expect((await session.host.modelAccess(turn)).granted).toBe(true);
    session.host.emit({ type: "turn_progress", turnId: turn.id, status: "working", detail: null, modelAnswered });
    await session.host.next("ack");
    await dropSocket();
    await env.DB.prepare("UPDATE sessions SET updated_at = 0 WHERE id = ?").bind(session.id).run();
    await finish();
    // The session's row is touched after the quota is settled.
    const touchedAt = () => env.DB.prepare("SELECT updated_at FROM sessions WHERE id = ?").bind(session.id).first();
    await expect.poll(touchedAt).not.toEqual({ updated_at: 0 });
    expect(await ok(session.user, "GET", "/api/auth/message-limit-status")).toMatchObject({ used });
  });
});

test("cleanup asks the host to keep the app's data, and only deletion erases it", async () => {
  const erasures = () =>
    outside.hostCalls.filter(({ sessionId, path }) => sessionId === session.id && path !== "/attach");
  await ok(session.user, "POST", "/api/dev-servers/cleanup");
  expect(erasures()).toMatchObject([{ method: "POST", path: "/cleanup" }]);
  await ok(session.user, "DELETE", `/api/sessions/${session.id}`);
  expect(erasures()).toMatchObject([{ path: "/cleanup" }, { method: "DELETE", path: "/session" }]);
});
