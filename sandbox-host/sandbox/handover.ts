import { on } from "node:events";
import { Server } from "node:net";
import * as z from "zod";
import type { Service } from "./sandbox.ts";

const HANDOVER_TIMEOUT_MS = 60_000;

/** Receives the listeners that a script opened with `handOver`. The script goes on once it is sent an answer. */
export async function receiveListeners({ child }: Service, count: number): Promise<Server[]> {
  const listeners: Server[] = [];
  const messages = on(child, "message", { close: ["exit"], signal: AbortSignal.timeout(HANDOVER_TIMEOUT_MS) });
  for await (const [, handle] of messages) {
    if (listeners.push(z.instanceof(Server).parse(handle)) === count) return listeners;
  }
  for (const listener of listeners) listener.close();
  throw new Error("The sandbox ended before it had started");
}

export const portOf = (listener: Server) => z.object({ port: z.number() }).parse(listener.address()).port;
