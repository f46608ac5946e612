import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { WebSocket } from "ws";
import { freePort } from "../../scripts/launcher/ports.ts";
import { register } from "../support/api-user.ts";
import { now, percentile, quiet, until } from "./measuring.ts";
import { benchProduct } from "./watched-page.ts";

const SESSIONS = 200;
const SOCKETS_EACH = 5;
const MESSAGES_EACH = 50;
const PER_SECOND = 200;
/** In this time every session object wakes and starts a turn, so these seconds are reported apart. */
const WAKING_SECONDS = 2;
const MAX_P99_MS = 250;

/** No host runs, since this is about the log and its sockets. Each message is stored, queued and sent to all five. */
export async function sockets(bench) {
  const product = await benchProduct(bench, { SANDBOX_HOST_URL: `http://127.0.0.1:${await freePort()}` });
  const user = await register(product);
  const sentAt = new Map();
  const delays = { waking: [], awake: [] };
  const countDelivered = () => delays.waking.length + delays.awake.length;

  async function listen({ id }) {
    const socket = new WebSocket(`${product.url}/api/chat/ws?sessionId=${id}&token=${user.token}&after=0`);
    const heard = [];
    socket.on("message", (text) => {
      const { message } = JSON.parse(text).data;
      if (message) heard.push(message.id);
      if (message?.role !== "user") return;
      const phase = message.request_id < WAKING_SECONDS * PER_SECOND ? "waking" : "awake";
      delays[phase].push(now() - sentAt.get(message.request_id));
    });
    bench.cleanUp.defer(() => socket.terminate());
    await once(socket, "open");
    return { socket, heard };
  }

  const rooms = [];
  while (rooms.length < SESSIONS) {
    // One address may create only so many sessions in a minute.
    const session = await user.starterSession().catch((error) => {
      if (!/answered 429/.test(error.message)) throw error;
      return setTimeout(2_000);
    });
    if (session) rooms.push({ session, tabs: await Promise.all(Array(SOCKETS_EACH).fill(session).map(listen)) });
  }

  await quiet();
  const total = SESSIONS * MESSAGES_EACH;
  const start = now();
  for (let index = 0; index < total; index++) {
    const early = start + (1_000 * index) / PER_SECOND - now();
    if (early > 1) await setTimeout(early);
    const { socket } = rooms[index % SESSIONS].tabs[Math.floor(index / SESSIONS) % SOCKETS_EACH];
    sentAt.set(`${index}`, now());
    socket.send(
      JSON.stringify({
        type: "chat_message",
        requestId: `${index}`,
        data: { message: { content: `Request ${index}` } },
      }),
    );
  }
  await until("every message has arrived", () => countDelivered() >= total * SOCKETS_EACH).catch(() => {});

  let disordered = 0;
  for (const { session, tabs } of rooms) {
    const heard = tabs.map(({ heard }) => [...heard]);
    const log = (await session.messages()).map(({ id }) => id);
    disordered += heard.filter((ids) => ids.some((id, index) => id !== log[index])).length;
  }
  const lost = total * SOCKETS_EACH - countDelivered();
  const describe = (values) =>
    `p50 ${Math.round(percentile(values, 0.5))} ms, p99 ${Math.round(percentile(values, 0.99))} ms`;
  const isMet = percentile(delays.awake, 0.99) <= MAX_P99_MS;
  bench.note(
    [
      `Sockets: ${SESSIONS * SOCKETS_EACH} on ${SESSIONS} sessions took ${total} messages at ${PER_SECOND} a second.`,
      `${lost} deliveries lost, ${disordered} sockets out of order.`,
      `Once awake: ${describe(delays.awake)} (at most ${MAX_P99_MS}: ${isMet ? "met" : "missed"}).`,
      `In the first ${WAKING_SECONDS} s, while the objects wake: ${describe(delays.waking)}.`,
    ].join(" "),
  );
  if (lost > 0 || disordered > 0) process.exitCode = 1;
}
