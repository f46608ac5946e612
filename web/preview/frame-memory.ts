import * as z from "zod";
import { decodeJson } from "../../worker/protocol/errors.ts";
import type { FrameMemory } from "./frame-store.ts";

const Stored = z.object({ route: z.string().startsWith("/"), allowForms: z.boolean() });
const key = (sessionId: string) => `preview:${sessionId}`;

/** A tab has its own memory. A new tab starts at the session's last route, with forms blocked again. */
export function recallFrame(sessionId: string): FrameMemory {
  try {
    return decodeJson(Stored, sessionStorage.getItem(key(sessionId)) ?? localStorage.getItem(key(sessionId)) ?? "");
  } catch {
    return { route: "/", allowForms: false };
  }
}

export function rememberFrame(sessionId: string, memory: FrameMemory) {
  sessionStorage.setItem(key(sessionId), JSON.stringify(memory));
  localStorage.setItem(key(sessionId), JSON.stringify({ ...memory, allowForms: false }));
}
