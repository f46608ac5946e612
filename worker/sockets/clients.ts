import { type ChatServerFrame, CloseCode, type PreviewServerFrame } from "../protocol/api/frames.ts";
import type { Message } from "../protocol/api/messages.ts";
import { type SharedStatus, statusFor } from "../protocol/api/preview.ts";
import type { Person } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import { type Channel, ClientAdmission } from "./admission.ts";
import { closeWithError } from "./upgrade.ts";

export const signedOut = () => new AppError("invalid_token", "Your sign-in has ended. Please sign in again.");

export function sendFrame(socket: WebSocket, frame: ChatServerFrame | PreviewServerFrame) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(frame));
}

export const isOk = ({ result }: Message) => result?.kind !== "failed" && result?.kind !== "kept";

export function frameOf(message: Message): ChatServerFrame {
  const { seq, content: text, result, request_id: requestId } = message;
  return result
    ? { type: "summary", data: { text, ok: isOk(message), message }, seq }
    : { type: "chat_response", data: { message }, seq, requestId };
}

const admissionOf = (socket: WebSocket) => ClientAdmission.parse(socket.deserializeAttachment());

export function sendStatus(socket: WebSocket, status: SharedStatus) {
  const { actor, previewUrl } = admissionOf(socket);
  sendFrame(socket, { type: "server_status", data: statusFor(actor.role, status, previewUrl) });
}

/** Sends frames to the browsers that are watching a session. */
export class Clients {
  constructor(private readonly ctx: DurableObjectState) {}

  toChat(frame: ChatServerFrame) {
    this.toAll("chat", frame);
  }

  toPerson(userId: string, frame: ChatServerFrame) {
    for (const socket of this.on("chat")) if (admissionOf(socket).actor.id === userId) sendFrame(socket, frame);
  }

  toPreview(frame: PreviewServerFrame) {
    this.toAll("preview", frame);
  }

  toEachStatus(status: SharedStatus) {
    for (const socket of this.on("preview")) sendStatus(socket, status);
  }

  present(): Person[] {
    const actors = this.on("chat").map((socket) => admissionOf(socket).actor);
    return [...new Map(actors.map(({ id, name }) => [id, { id, name }])).values()];
  }

  /** Call this after the user has opened or closed a chat socket. */
  announcePresence(userId: string) {
    const people = this.present();
    if (people.some(({ id }) => id !== userId)) this.toChat({ type: "presence", data: { people } });
  }

  /** If no reason is given, the close code tells the clients to reconnect. */
  disconnect(reason: AppError | undefined, only: (client: ClientAdmission) => boolean = () => true) {
    for (const socket of [...this.on("chat"), ...this.on("preview")]) {
      const client = admissionOf(socket);
      if (!only(client)) continue;
      if (reason) closeWithError(socket, reason);
      else socket.close(CloseCode.roleChanged, "role_changed");
      if (client.channel === "chat") this.announcePresence(client.actor.id);
    }
  }

  private toAll(channel: Channel, frame: ChatServerFrame | PreviewServerFrame) {
    const text = JSON.stringify(frame);
    for (const socket of this.on(channel)) socket.send(text);
  }

  /** A client that only listens must not outlast its sign-in either. */
  private on(channel: Channel) {
    const open = () => this.ctx.getWebSockets(channel).filter((socket) => socket.readyState === WebSocket.OPEN);
    for (const socket of open()) if (Date.now() > admissionOf(socket).expiresAt) closeWithError(socket, signedOut());
    return open();
  }
}
