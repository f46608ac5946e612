import { vi } from "vitest";
import type { ChatDeps } from "../../web/chat/chat-deps.ts";
import { ChatStore } from "../../web/chat/chat-store.ts";
import { timeline } from "../../web/chat/timeline.ts";
import { systemClock } from "../../web/lib/clock.ts";
import { ChatClientFrame } from "../../worker/protocol/api/frames.ts";
import type { Message, TurnState } from "../../worker/protocol/api/messages.ts";
import { FakeNetwork } from "./fake-network.ts";

const EPOCH = Date.parse("2026-01-01T00:00:00Z");

export function message(seq: number, role: Message["role"], content: string, rest: Partial<Message> = {}): Message {
  return { id: `m${seq}`, seq, role, content, created_at: new Date(EPOCH + seq).toISOString(), ...rest };
}

export function turnState(lastSeq: number, running?: string, queued: string[] = []): TurnState {
  return {
    session_id: "session",
    turn: running ? { id: `turn-${running}`, message_id: running, status: "working", detail: null } : null,
    queued: queued.map((id) => ({ id: `turn-${id}`, message_id: id })),
    last_seq: lastSeq,
  };
}

export function createChat(messages: Message[] = []) {
  const network = new FakeNetwork();
  const cursors: number[] = [];
  const time = new Date(EPOCH).toISOString();
  const session = {
    id: "session",
    title: "Test",
    description: null,
    demo_id: null,
    created_at: time,
    updated_at: time,
  };
  const http = {
    session: vi.fn<ChatDeps["http"]["session"]>(async () => ({ ...session, messages })),
    messages: vi.fn<ChatDeps["http"]["messages"]>(async () => messages),
    send: vi.fn<ChatDeps["http"]["send"]>(),
    stopTurn: vi.fn<ChatDeps["http"]["stopTurn"]>(),
    retryTurn: vi.fn<ChatDeps["http"]["retryTurn"]>(),
    withdrawTurn: vi.fn<ChatDeps["http"]["withdrawTurn"]>(),
    actOnVersion: vi.fn<ChatDeps["http"]["actOnVersion"]>(),
  };
  const random = vi.fn(() => 0);
  const onTurnSettled = vi.fn();
  const onProjectSwitched = vi.fn();
  const onCheckRevised = vi.fn();
  const shareLocation = vi.fn<ChatDeps["shareLocation"]>(() => ({}));
  let ids = 0;
  const chat = new ChatStore({
    clock: systemClock,
    random,
    newId: () => `id${++ids}`,
    shareLocation,
    onCheckRevised,
    connect(afterSeq, events) {
      cursors.push(afterSeq);
      return network.connect(events);
    },
    http,
    onTurnSettled,
    onProjectSwitched,
  });

  return {
    chat,
    state: chat.state,
    network,
    http,
    cursors,
    shareLocation,
    onCheckRevised,
    random,
    onTurnSettled,
    onProjectSwitched,
    shown: () => timeline(chat.state).map(({ content }) => content),
    sentRequestIds: () =>
      network.current.sent
        .map((text) => ChatClientFrame.parse(JSON.parse(text)))
        .flatMap((frame) => (frame.type === "chat_message" ? [frame.requestId] : [])),
    entry(entry: Message) {
      const { seq, content: text, request_id: requestId, result } = entry;
      if (result)
        network.deliver({ type: "summary", data: { text, ok: result.kind !== "failed", message: entry }, seq });
      else network.deliver({ type: "chat_response", data: { message: entry }, seq, requestId });
    },
    status: (text: string, detail?: string) => network.deliver({ type: "status", data: { text, detail } }),
    turns: (data: TurnState) => network.deliver({ type: "session_status", data }),
  };
}

export async function liveChat(messages: Message[] = []) {
  const fixture = createChat(messages);
  await fixture.chat.start();
  fixture.network.establish();
  return fixture;
}

/** A chat in which the user's first message is being worked on. */
export async function workingChat() {
  const fixture = await liveChat([message(1, "user", "Make it blue")]);
  fixture.turns(turnState(1, "m1"));
  return fixture;
}
