import { expect, it } from "vitest";
import { CloseCode, PING_TEXT } from "../../worker/protocol/api/frames.ts";
import { liveChat } from "./chat-fixture.ts";
import { freezeTime, pass } from "./fake-network.ts";

freezeTime();

it("retries five times, doubling from 1 s, then waits to be woken", async () => {
  const { chat, state, network } = await liveChat();
  expect(await network.failUntilGivenUp()).toEqual([1_000, 2_000, 4_000, 8_000, 16_000]);
  expect(state.link).toBe("offline");
  chat.wake();
  expect(await network.failUntilGivenUp()).toHaveLength(5);
});

it("starts the schedule afresh after a success", async () => {
  const { network } = await liveChat();
  network.drop();
  await pass(1_000);
  network.establish();
  expect((await network.failUntilGivenUp())[0]).toBe(1_000);
});

it.each([1000, CloseCode.invalidToken, CloseCode.notFound])("does not retry after close code %i", async (code) => {
  const { network } = await liveChat();
  network.drop(code);
  await pass(60_000);
  expect(network.sockets).toHaveLength(1);
});

it("pings every 30 s with the text that does not wake the server", async () => {
  const { network } = await liveChat();
  await pass(89_999);
  expect(network.current.sent).toEqual([PING_TEXT, PING_TEXT]);
});

it("replaces a connection that stops answering, and ignores it afterwards", async () => {
  const { state, network } = await liveChat();
  const silent = network.current;
  network.answersPings = false;
  await pass(41_000);
  network.establish();
  silent.events.close(1006);
  expect([silent.closed, network.sockets.length, state.link]).toEqual([true, 2, "live"]);
});

it("skips frames that it cannot read", async () => {
  const { state, network } = await liveChat();
  for (const text of ["{", '{"type":"from_the_future"}', '{"type":"chat_response"}'])
    network.current.events.message(text);
  expect(state).toMatchObject({ link: "live", stored: [], notice: null });
});

it("leaves nothing running once stopped", async () => {
  const { chat, network } = await liveChat();
  network.drop();
  chat.stop();
  await pass(60_000);
  expect(network.sockets).toHaveLength(1);
});
