import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { hasEarlier } from "../../web/chat/timeline.ts";
import { createChat, message } from "./chat-fixture.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("a long chat opens at its end, goes back page by page, and leaves no gap when it loads again", async () => {
  const log = [];
  const write = (count) => {
    for (let added = 0; added < count; added++) log.push(message(log.length + 1, "user", "Hello"));
  };
  const range = ({ after = 0, before = Infinity, limit = Infinity }) =>
    log.filter(({ seq }) => seq > after && seq < before).slice(-limit);
  const { chat, http } = createChat();
  const session = await http.session({});
  http.session.mockImplementation(async (asked) => ({ ...session, messages: range(asked) }));
  http.messages.mockImplementation(async (asked) => range(asked));

  write(70);
  await chat.start();
  expect(chat.state.stored).toEqual(log.slice(40));
  chat.stop();
  write(45);
  await chat.start();
  await chat.loadEarlier();
  expect([chat.state.stored, hasEarlier(chat.state.stored)]).toEqual([log.slice(10), true]);
  await chat.loadEarlier();
  expect([chat.state.stored, hasEarlier(chat.state.stored)]).toEqual([log, false]);
});
