import { describe, expect, it } from "vitest";
import { CELEBRATIONS } from "../../web/chat/phrases.ts";
import { rememberUnsent } from "../../web/chat/unsent-memory.ts";
import { createChat, liveChat, message, turnState, workingChat } from "./chat-fixture.ts";
import { freezeTime, pass } from "./fake-network.ts";

freezeTime();

const verdict = (seq: number, text = "It is blue now.") =>
  message(seq, "assistant", text, { result: { kind: "changed" } });

describe("working", () => {
  it("lasts without a gap from the send to the verdict", async () => {
    const { chat, state, entry, turns } = await liveChat();
    expect(state.phase).toBe("idle");
    chat.send("Make it blue");
    expect(state.phase).toBe("working");
    entry(message(1, "user", "Make it blue", { request_id: "id1" }));
    expect(state.phase).toBe("working");
    turns(turnState(1, "m1"));
    entry(verdict(2));
    expect(state.phase).toBe("done");
  });

  it("changes its playful word every 10 seconds", async () => {
    const { state, random } = await workingChat();
    const first = state.playfulWord;
    random.mockReturnValue(0.5);
    await pass(9_999);
    expect(state.playfulWord).toBe(first);
    await pass(1);
    expect(state.playfulWord).not.toBe(first);
  });

  it("goes on while another message is queued", async () => {
    const { state, entry, status, turns } = await workingChat();
    entry(message(2, "user", "And bigger"));
    turns(turnState(2, "m1", ["m2"]));
    entry(verdict(3));
    status("done.");
    expect(state.phase).toBe("working");
  });

  it("is not ended by a verdict that is older than the turn state", async () => {
    const { state, entry, turns } = await workingChat();
    turns(turnState(3, "m2"));
    entry(verdict(3));
    expect(state.phase).toBe("working");
  });

  it("ends when a reconnect finds no turn", async () => {
    const { state, network, turns } = await workingChat();
    network.drop();
    await pass(1_000);
    network.establish();
    turns(turnState(1));
    expect(state.phase).toBe("done");
  });

  it.each(["Changes applied", "I updated 3 files", "Please check the preview", "It applied successfully", "✅ Blue"])(
    "is ended by the remark %j, but not by a user who says so",
    async (text) => {
      const { state, entry } = await workingChat();
      entry(message(2, "user", text));
      expect(state.phase).toBe("working");
      entry(message(3, "assistant", text));
      expect(state.phase).toBe("done");
    },
  );
});

describe("completion", () => {
  it("refreshes once, 600 ms after the verdict, and does not celebrate as well", async () => {
    const { entry, status, shown, onTurnSettled } = await workingChat();
    entry(verdict(2));
    status("done.");
    await pass(599);
    expect(onTurnSettled).not.toHaveBeenCalled();
    await pass(5_000);
    expect(onTurnSettled).toHaveBeenCalledOnce();
    expect(shown()).toEqual(["Make it blue", "It is blue now."]);
  });

  it.each([
    ["status", 300],
    ["message", 500],
  ])("celebrates a bare done %s after %i ms, once", async (source, delayMs) => {
    const { state, entry, status, shown } = await workingChat();
    if (source === "status") status("done.");
    else entry(message(2, "assistant", "Done. 3s"));
    expect(state.phase).toBe("done");
    await pass(delayMs - 1);
    expect(shown()).toEqual(["Make it blue"]);
    await pass(1);
    expect(shown()).toEqual(["Make it blue", "✅ Ship It!"]);
    status("done.");
    await pass(1_000);
    expect(shown()).toHaveLength(2);
  });

  it("drops the celebration when the summary is right behind", async () => {
    const { entry, status, shown } = await workingChat();
    status("done.");
    await pass(200);
    entry(verdict(2));
    await pass(1_000);
    expect(shown()).toEqual(["Make it blue", "It is blue now."]);
  });

  it("has 30 different celebrations", () => {
    expect(new Set(CELEBRATIONS).size).toBe(30);
  });

  it.each([
    [true, "", "assistant", "Changes applied. Check the preview to confirm everything looks good."],
    [false, "", "system", "Codex was unable to apply this change. Review the status output for details."],
    [false, "Out of paint.", "system", "Out of paint."],
  ])("words a summary with ok %s and text %j", async (ok, text, role, content) => {
    const { state, network } = await workingChat();
    network.deliver({ type: "summary", data: { ok, text } });
    expect(state.notes).toMatchObject([{ role, content }]);
    expect(state.phase).toBe("done");
  });
});

it("asks the host to get ready once, and again after a turn", async () => {
  const { chat, network, entry } = await liveChat();
  const hints = () => network.current.sent.filter((text) => JSON.parse(text).type === "prepare");
  chat.prepare();
  chat.prepare();
  expect(hints()).toHaveLength(1);
  entry(message(1, "assistant", "Done.", { result: { kind: "changed" } }));
  chat.prepare();
  expect(hints()).toHaveLength(2);
});

it("takes a quick second click on Stop for the same turn", async () => {
  const { chat, http, turns } = await workingChat();
  await chat.stopTurn();
  turns(turnState(2, "m2"));
  await chat.stopTurn();
  await pass(1_500);
  await chat.stopTurn();
  expect(http.stopTurn.mock.calls).toEqual([["turn-m1"], ["turn-m2"]]);
});

it("brings the composer and an undelivered message through a reload, and sends that once more under its id", async () => {
  const kept = new Map();
  const storage = { getItem: (key) => kept.get(key) ?? null, setItem: (key, text) => kept.set(key, text) };
  const before = await liveChat();
  rememberUnsent(before.state, storage, "session");
  before.chat.setMode("ask");
  before.chat.suggest("Add a map", "map-view");
  before.chat.setDraft("And then");
  await pass(0);

  const after = createChat();
  rememberUnsent(after.state, storage, "session");
  await after.chat.start();
  after.network.establish();
  expect(after.state).toMatchObject({ draft: "And then", mode: "ask", pending: [{ mode: "ask" }] });
  expect(after.state.pending[0].intent).toBeUndefined();
  expect(after.sentRequestIds()).toEqual(["id1"]);
});

it.each([
  ["a reply's choice", (chat) => chat.send("All of them", { answers: "m2" })],
  ["a fix", (chat) => chat.sendFix({ content: "Fix it" })],
  ["a retry", (chat) => chat.retryTurn("turn")],
  ["an undo", (chat) => chat.actOnVersion("undo", 2)],
  ["a restore", (chat) => chat.actOnVersion("restore", 2)],
])("with Ask on, %s waits until the user turns Ask off for it", async (_, act) => {
  const { chat, state, http } = await liveChat();
  const sent = () => state.pending.length + http.retryTurn.mock.calls.length + http.actOnVersion.mock.calls.length;
  chat.setMode("ask");
  await act(chat);
  chat.setMode("change");
  chat.runHeld();
  expect([sent(), state.notice]).toEqual([0, null]);

  chat.setMode("ask");
  await act(chat);
  expect([sent(), state.notice?.kind]).toEqual([0, "held"]);
  chat.runHeld();
  expect([sent(), state.mode]).toEqual([1, "change"]);
});

it("with Ask on, a question can be run again and a version checked", async () => {
  const actions = [{ type: "retry", label: "Retry", turn_id: "turn" }];
  const { chat, http } = await liveChat([
    message(1, "user", "Why?", { mode: "ask" }),
    message(2, "system", "Failed", { result: { kind: "failed", message_id: "m1" }, actions }),
  ]);
  chat.setMode("ask");
  await chat.retryTurn("turn");
  await chat.actOnVersion("check", 2);
  expect([http.retryTurn.mock.calls.length, http.actOnVersion.mock.calls.length]).toEqual([1, 1]);
});
