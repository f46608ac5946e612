import * as z from "zod";
import type { HostLink } from "../host/host-link.ts";
import type { ServerControl } from "../host/server-control.ts";
import { toAppError } from "../lib/errors.ts";
import { ChatClientFrame, PreviewClientFrame } from "../protocol/api/frames.ts";
import { RequestId } from "../protocol/api/messages.ts";
import { AppError, decodeJson } from "../protocol/common/errors.ts";
import { MAX_JSON_BYTES } from "../protocol/common/limits.ts";
import type { ClientAdmission } from "../sockets/admission.ts";
import { type Clients, frameOf, sendFrame, sendStatus, signedOut } from "../sockets/clients.ts";
import { closeWithError } from "../sockets/upgrade.ts";
import type { MessageLog } from "../storage/message-log.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { Inbox } from "../turns/inbox.ts";
import type { TurnRunner } from "../turns/turn-runner.ts";

/** The envelope is decoded first, so that the error for a bad frame can still name its request. */
const Envelope = z.object({ requestId: RequestId.optional() });

type Deps = {
  sessionId: string;
  log: Pick<MessageLog, "range">;
  history: Pick<VersionHistory, "checksRevisedSince">;
  inbox: Pick<Inbox, "send">;
  turns: Pick<TurnRunner, "state">;
  server: Pick<ServerControl, "watched" | "status">;
  link: Pick<HostLink, "send">;
  clients: Pick<Clients, "announcePresence">;
};

/** Handles the session's side of a browser's chat or preview socket. */
export class ClientSocket {
  constructor(private readonly deps: Deps) {}

  greet(socket: WebSocket, { channel, after, actor }: ClientAdmission) {
    const { sessionId, log, history, turns, server, clients } = this.deps;
    sendFrame(socket, { type: "connection_established", data: { sessionId } });
    if (channel === "preview") {
      server.watched();
      return sendStatus(socket, server.status());
    }
    if (after !== undefined) {
      for (const message of log.range({ after })) sendFrame(socket, frameOf(message));
      for (const data of history.checksRevisedSince(after)) sendFrame(socket, { type: "check_revised", data });
    }
    sendFrame(socket, { type: "session_status", data: turns.state() });
    clients.announcePresence(actor.id);
  }

  receive(socket: WebSocket, client: ClientAdmission, data: string | ArrayBuffer) {
    const { inbox, turns, server, link } = this.deps;
    // A frame may still arrive after the socket was closed.
    if (socket.readyState !== WebSocket.OPEN) return;
    if (Date.now() > client.expiresAt) return closeWithError(socket, signedOut());
    const { actor } = client;
    // A viewer's hints are dropped, because they must not influence a verdict.
    const hint: typeof link.send = (command) => void (actor.role !== "viewer" && link.send(command));
    let requestId: string | undefined;
    try {
      if (typeof data !== "string") throw new AppError("malformed_request", "Frames are JSON text, not binary.");
      if (data.length > MAX_JSON_BYTES)
        throw new AppError("too_large", "This frame is too large to hold a message's content.");
      ({ requestId } = decodeJson(Envelope, data));
      const frame = decodeJson(client.channel === "chat" ? ChatClientFrame : PreviewClientFrame, data);
      switch (frame.type) {
        case "page_error":
          return hint({ type: "page_error", message: frame.data.message });
        case "prepare": {
          const { page_path: pagePath, view_id: viewId, viewport } = frame.data;
          return hint({ type: "prepare", visitor: actor.id, pagePath, viewId, viewport });
        }
        case "ping":
          if (client.channel === "preview") server.watched();
          return sendFrame(socket, { type: "pong", data: {}, requestId });
        case "get_session_status":
          return sendFrame(socket, { type: "session_status", data: turns.state(), requestId });
        case "chat_message": {
          const { message, isRepeat } = inbox.send(actor, frame.data.message, requestId);
          if (isRepeat) sendFrame(socket, frameOf(message));
        }
      }
    } catch (error) {
      sendFrame(socket, { type: "error", data: toAppError(error).body, requestId });
    }
  }
}
