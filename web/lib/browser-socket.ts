import { socketAddress } from "./address.ts";
import { API_BASE } from "./api-base.ts";
import type { Socket, SocketEvents } from "./channel.ts";
import { requestToken } from "./token-storage.ts";

export function openSocket(path: string, query: Record<string, string>, events: SocketEvents): Socket {
  const token = requestToken();
  const search = new URLSearchParams({ ...query, ...(token ? { token } : { anonymous: "true" }) });
  const socket = new WebSocket(`${socketAddress(API_BASE)}${path}?${search}`);
  socket.addEventListener("message", ({ data }) => typeof data === "string" && events.message(data));
  socket.addEventListener("close", ({ code }) => events.close(code));
  return { send: (text) => socket.send(text), close: () => socket.close(1000) };
}
