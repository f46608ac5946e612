import { evictDurableObject, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { SCENARIOS } from "../../worker/protocol/api/demos.ts";
import { CloseCode, PING_TEXT } from "../../worker/protocol/api/frames.ts";
import { MAX_QUEUED_TURNS, MAX_TURN_MS } from "../../worker/protocol/common/limits.ts";
import { blobRef, checkpoint } from "../support/host-answers.ts";
import { call, chatFrame, newSession, ok, openChat, openSocket, register, request } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { attachesOf, changed, dialAsHost } from "./support/scripted-host.ts";

let user: Awaited<ReturnType<typeof register>>;
let id: string;
let host: Awaited<ReturnType<typeof dialAsHost>>;
let chat: Awaited<ReturnType<typeof openChat>>;

const object = () => env.SESSIONS.getByName(id);
const messages = () => ok(user, "GET", `/api/sessions/${id}/messages`);
const post = (content, requestId?) =>
  call(user, "POST", `/api/sessions/${id}/messages`, { content, role: "user", requestId });

async function loseHost() {
  const attaches = attachesOf(id).length;
  host.close();
  await expect.poll(() => attachesOf(id).length).toBeGreaterThan(attaches);
}

beforeEach(async () => {
  user = await register("demo");
  id = await newSession(user);
  host = await dialAsHost(id);
  host.emit({ type: "base_saved", checkpoint: checkpoint() });
  chat = await openChat(user, id);
});

describe("the log", () => {
  test("a turn streams progress, then ends with one summary and a version", async () => {
    chat.send(chatFrame("Make it blue", "r1"));
    expect(await chat.next("chat_response")).toMatchObject({ seq: 1, requestId: "r1" });
    const turn = await host.nextTurn();
    host.emit({ type: "turn_progress", turnId: turn.id, status: "applying", detail: "Updating the header" });
    host.endTurn(turn, changed("It is blue."));

    expect(await chat.next("summary")).toMatchObject({ seq: 2, data: { text: "It is blue.", ok: true } });
    expect((await chat.next("session_status")).data).toMatchObject({ turn: null, last_seq: 2 });
    expect(chat.frames.filter(({ type }) => type === "status").map(({ data }) => data.text)).toEqual([
      "working",
      "applying",
      "done.",
    ]);
    expect(await ok(user, "GET", `/api/sessions/${id}/versions`)).toMatchObject([
      { id: 1, made_by: null },
      { id: 2, files: ["src/App.tsx"] },
    ]);
  });

  test("a requestId makes a send idempotent across the socket and REST", async () => {
    const saved = (await post("Once only", "same")).body;
    chat.send(chatFrame("Once only", "same"));
    await chat.next("chat_response");
    expect((await chat.next("chat_response")).data.message).toEqual(saved);
    expect((await post("Once only", "same")).body).toEqual(saved);
    expect((await post("Something else", "same")).status).toBe(409);

    host.endTurn(await host.nextTurn(), changed());
    await chat.next("summary");
    expect((await chat.next("session_status")).data).toMatchObject({ turn: null, queued: [] });
    expect(await messages()).toHaveLength(2);
  });

  test("time rises strictly with seq, even when the clock steps back", async () => {
    for (const text of ["a", "b", "c"]) chat.send(chatFrame(text));
    await expect.poll(messages).toHaveLength(3);
    vi.setSystemTime(Date.now() - 5_000);
    await post("d");
    const log = await messages();
    expect(log.map(({ content }) => content)).toEqual(["a", "b", "c", "d"]);
    expect([...new Set(log.map(({ created_at }) => created_at))].sort()).toEqual(
      log.map(({ created_at }) => created_at),
    );
  });

  test("a client that reconnects gets the rest, with the turn's state, across an eviction", async () => {
    const sent = [(await post("one")).body, (await post("two")).body, (await post("three")).body];
    const turn = await host.nextTurn();
    await evictDurableObject(object());
    host.endTurn(turn, changed("First done."));
    await chat.next("summary");

    const late = await openChat(user, id, "&after=2");
    const { data } = await late.next("session_status");
    expect(late.frames.map(({ type, seq }) => seq ?? type)).toEqual(["connection_established", 3, 4, "session_status"]);
    expect(data).toMatchObject({ turn: { message_id: sent[1].id }, queued: [{ message_id: sent[2].id }] });
  });

  test("an idle session answers pings by itself and keeps no alarm", async () => {
    chat.send(PING_TEXT);
    await chat.next("pong");
    await runInDurableObject(object(), async (_instance, state) => {
      expect(state.getWebSocketAutoResponseTimestamp(state.getWebSockets("chat")[0])).not.toBeNull();
      expect(await state.storage.getAlarm()).toBeNull();
    });
  });

  test("a full queue refuses the next message without storing it", async () => {
    for (let count = 0; count <= MAX_QUEUED_TURNS; count++) chat.send(chatFrame(`number ${count}`, `r${count}`));
    expect(await chat.next("error")).toMatchObject({
      requestId: `r${MAX_QUEUED_TURNS}`,
      data: { code: "too_many_requests" },
    });
    expect(await messages()).toHaveLength(MAX_QUEUED_TURNS);
  });

  test("typing what a button says counts as clicking it", async () => {
    await post(`${SCENARIOS[0].title.toUpperCase()}, please.`);
    const first = await host.nextTurn();
    expect(first.task).toEqual({ type: "scenario", name: SCENARIOS[0].name });

    const places = [
      { id: "p1", label: "Header" },
      { id: "p2", label: "Footer" },
    ];
    let turn = first;
    for (const [typed, chosen] of [
      ["the footer", ["p2"]],
      ["1", ["p1"]],
      ["All of them!", "all"],
      ["3", undefined],
    ]) {
      host.endTurn(turn, { kind: "which_place", from: "a", to: "b", total: 2, places });
      await chat.next("summary");
      await post(typed);
      turn = await host.nextTurn();
      expect(turn.task?.places).toEqual(chosen);
    }
  });
});

describe("hosts", () => {
  test("an event that is sent twice counts once", async () => {
    await post("one");
    await post("two");
    const turn = await host.nextTurn();
    const ended = { type: "turn_ended", turnId: turn.id, outcome: changed(), modelAnswered: true };
    host.emit(ended);
    host.emit(ended, host.seq);
    host.emit(ended);
    await expect.poll(() => host.frames.findLast(({ type }) => type === "ack")?.seq).toBe(host.seq);
    expect((await messages()).map(({ role }) => role)).toEqual(["user", "user", "assistant"]);
  });

  test("the same run carries on after its socket drops", async () => {
    await post("one");
    const turn = await host.nextTurn();
    await loseHost();
    expect(attachesOf(id).at(-1).input.runId).toBe(host.runId);
    const back = await dialAsHost(id, host);
    back.endTurn(turn, changed("Carried on."));
    expect((await chat.next("summary")).data.text).toBe("Carried on.");
  });

  test("another host gets the checkpoints, the conversation and the turn; the first is fenced off", async () => {
    const conversation = { format: 1, threadId: "t", path: "rollout", file: blobRef() };
    await post("one");
    await post("two");
    host.endTurn(await host.nextTurn(), changed(), { conversation });
    const turn = await host.nextTurn();
    await loseHost();

    const second = await dialAsHost(id);
    const opened = await second.next("open");
    expect(opened.checkpoints.map(({ commit }) => commit[0])).toEqual(["a", "b"]);
    expect(opened.conversation).toEqual(conversation);
    expect(await second.nextTurn()).toEqual(turn);

    expect(await (await dialAsHost(id, host)).closed).toBe(CloseCode.replaced);
    expect((await request(host, "PUT", `/api/host/blobs/${crypto.randomUUID()}/0`, "stale")).status).toBe(409);
    expect((await host.modelAccess(turn)).code).toBe("conflict");
  });

  test("a lease reaches its own session's files only", async () => {
    const older = blobRef();
    const path = `/api/host/blobs/${older.id}/0`;
    await request(host, "PUT", path, "older");
    expect((await call(host, "GET", path)).body).toBe("older");
    expect((await call(await dialAsHost(await newSession(user)), "GET", path)).status).toBe(404);
  });

  test("with no host the message stays, the chat is readable, and the turn ends with a retry", async () => {
    outside.services["host.test"] = () => Promise.reject(new Error("connection refused"));
    host.close();
    await post("Anyone there?");
    while (await runDurableObjectAlarm(object()));
    const [kept, reply] = await messages();
    expect(kept.content).toBe("Anyone there?");
    expect(reply).toMatchObject({ role: "system", result: { kind: "failed" }, actions: [{ type: "retry" }] });
    expect((await ok({}, "GET", "/api/health")).host.reachable).toBe(false);
  });

  test("a turn that never ends is ended, and its host fenced off", async () => {
    await post("Go on for ever");
    const turn = await host.nextTurn();
    vi.setSystemTime(Date.now() + 2 * MAX_TURN_MS);
    const revived = await dialAsHost(id, host);
    await revived.next("open");
    await runDurableObjectAlarm(object());
    expect((await chat.next("summary")).data.ok).toBe(false);
    expect(await revived.closed).toBe(CloseCode.replaced);
    expect((await revived.modelAccess(turn)).code).toBe("conflict");
  });

  test("the preview channel follows the server, and ignores a report about an earlier start", async () => {
    const preview = await openSocket(user, `/api/preview/ws/${id}`);
    expect((await preview.next("server_status")).data.status).toBe("starting");
    const running = { status: "running", port: 5173, error: null };
    host.emit({ type: "server_state", state: running, generation: 1 });
    expect((await preview.next("server_status")).data).toMatchObject({ running: true, server_info: { port: 5173 } });

    await ok(user, "POST", `/api/dev-servers/stop/${id}`);
    host.emit({ type: "server_state", state: running, generation: 1 });
    const change = { event_type: "modified", file_path: "a.ts", should_reload: false };
    host.emit({ type: "file_change", change });
    expect((await preview.next("file_change")).data).toEqual(change);
    expect((await ok(user, "GET", `/api/dev-servers/status/${id}`)).status).toBe("stopped");
  });
});

test("the log can be read a page at a time", async () => {
  const owner = await register();
  const path = `/api/sessions/${await newSession(owner)}`;
  for (const content of ["a", "b", "c", "d", "e"]) await ok(owner, "POST", `${path}/messages`, { content });
  const read = async (query) =>
    (await ok(owner, "GET", `${path}/messages?${query}`)).map(({ content }) => content).join("");
  const queries = ["", "limit=2", "limit=2&before=4", "after=3", "limit=0", "before=1"];
  expect(await Promise.all(queries.map(read))).toEqual(["abcde", "de", "bc", "de", "", ""]);
  expect((await ok(owner, "GET", `${path}?limit=1`)).messages).toMatchObject([{ content: "e" }]);
  expect((await call(owner, "GET", `${path}/messages?limit=-1`)).body.detail).toMatch(/^limit:/);
});
