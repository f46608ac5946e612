import { describe, expect, it } from "vitest";
import { CHAT_TEXT } from "../../web/chat/wording.ts";
import { ApiError } from "../../web/lib/api-error.ts";
import { CloseCode } from "../../worker/protocol/api/frames.ts";
import { MAX_MESSAGE_CHARS } from "../../worker/protocol/common/limits.ts";
import { createChat, liveChat, message } from "./chat-fixture.ts";
import { freezeTime, pass } from "./fake-network.ts";

freezeTime();

const saved = (seq = 1) => message(seq, "user", "Hello", { request_id: "id1" });

describe("over the socket", () => {
  it("shows a message once, before and after its acknowledgement", async () => {
    const { chat, state, entry, shown, http } = await liveChat();
    chat.setDraft("  Hello \n");
    chat.sendDraft();
    expect([shown(), state.draft]).toEqual([["Hello"], ""]);
    entry(saved());
    entry(saved());
    await pass(20_000);
    expect([shown(), state.pending]).toEqual([["Hello"], []]);
    expect(http.send).not.toHaveBeenCalled();
  });

  it("takes nothing before the session has loaded, nothing blank, and nothing while sending", async () => {
    expect(createChat().chat.send("Hello")).toBe(false);
    const { chat } = await liveChat();
    expect([chat.send(" \n"), chat.send("Hello"), chat.send("Again")]).toEqual([false, true, false]);
  });

  it("leaves an oversized message in the composer", async () => {
    const { chat, state } = await liveChat();
    chat.setDraft("x".repeat(MAX_MESSAGE_CHARS + 1));
    chat.sendDraft();
    expect(state.draft).toHaveLength(MAX_MESSAGE_CHARS + 1);
    expect(state.notice?.text).toContain("at most 32000 characters");
  });

  it("gives a refused message back, ahead of what was typed since", async () => {
    const { chat, state, network, shown } = await liveChat();
    chat.send("Hello");
    chat.setDraft("More");
    network.deliver({
      type: "error",
      data: { code: "too_many_requests", detail: "The queue is full." },
      requestId: "id1",
    });
    expect(state).toMatchObject({ draft: "Hello\n\nMore", notice: { text: "The queue is full." }, phase: "done" });
    expect(shown()).toEqual([]);
  });

  it("resends an unacknowledged message under the same requestId after a reconnect", async () => {
    const { chat, network, sentRequestIds } = await liveChat();
    chat.send("Hello");
    network.drop();
    await pass(1_000);
    network.establish();
    expect(sentRequestIds()).toEqual(["id1"]);
  });

  it("falls back to HTTP under the same requestId when no acknowledgement comes", async () => {
    const { chat, state, http, shown } = await liveChat();
    http.send.mockResolvedValue(saved());
    chat.send("Hello");
    await pass(5_000);
    expect(http.send).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ requestId: "id1" }));
    expect([shown(), state.pending]).toEqual([["Hello"], []]);
  });
});

describe("with the socket down", () => {
  async function savedOffline(seq = 1) {
    const fixture = await liveChat();
    fixture.http.send.mockResolvedValue(saved(seq));
    fixture.network.drop();
    fixture.chat.send("Hello");
    await pass(0);
    return fixture;
  }

  it("saves over HTTP and says so until the connection is back", async () => {
    const { state, network, shown } = await savedOffline();
    expect([shown(), state.notice?.text]).toEqual([["Hello"], CHAT_TEXT.savedOffline]);
    await pass(1_000);
    network.establish();
    expect(state.notice).toBeNull();
  });

  it("still asks for the entries before the saved one", async () => {
    const { cursors } = await savedOffline(7);
    await pass(1_000);
    expect(cursors).toEqual([0, 0]);
  });

  it("does not run the message again on Retry, and fetches the reply over HTTP", async () => {
    const { chat, http, shown } = await savedOffline();
    http.messages.mockResolvedValue([saved(), message(2, "assistant", "Hi", { result: { kind: "unchanged" } })]);
    await chat.reconnect();
    expect(http.send).toHaveBeenCalledOnce();
    expect(shown()).toEqual(["Hello", "Hi"]);
  });

  it("takes the same text typed next as that retry, and after that as a new message", async () => {
    const { chat, state, network, shown, sentRequestIds } = await savedOffline();
    await pass(1_000);
    network.establish();
    chat.send("Hello");
    expect([shown(), sentRequestIds(), state.notice?.text]).toEqual([["Hello"], [], CHAT_TEXT.alreadySaved]);
    chat.send("Hello");
    expect(sentRequestIds()).toEqual(["id2"]);
  });

  it("keeps a message that could not be saved either, and sends it when it can", async () => {
    const { chat, state, network, http, entry, shown, sentRequestIds } = await liveChat();
    http.send.mockRejectedValue(new TypeError("Failed to fetch"));
    network.drop();
    chat.send("Hello");
    await pass(0);
    chat.send("Hello");
    await pass(0);
    expect(shown()).toEqual(["Hello", CHAT_TEXT.troubleConnecting]);
    expect(state).toMatchObject({ notice: { text: CHAT_TEXT.sendFailed }, phase: "done" });

    await pass(1_000);
    network.establish();
    expect(sentRequestIds()).toEqual(["id1"]);
    entry(saved());
    expect([shown(), state.notice]).toEqual([["Hello"], null]);
  });
});

describe("the session", () => {
  it("is resumed after the last entry seen", async () => {
    const { network, entry, cursors } = await liveChat([message(1, "user", "a")]);
    entry(message(2, "assistant", "b"));
    network.drop();
    await pass(1_000);
    expect(cursors).toEqual([1, 2]);
  });

  it("is reported missing when it is deleted while open", async () => {
    const { state, network, http } = await liveChat();
    http.session.mockRejectedValue(new ApiError(404, "session_not_found", "Session not found."));
    network.drop(CloseCode.notFound);
    await pass(0);
    expect(state.load).toBe("missing");
  });

  it("opens no socket when it cannot be loaded", async () => {
    const { chat, state, network, http } = createChat();
    http.session.mockRejectedValue(new TypeError("Failed to fetch"));
    await chat.start();
    expect(state).toMatchObject({ load: "failed", loadError: "Failed to fetch session" });
    expect(network.sockets).toEqual([]);
  });
});
