import type * as z from "zod";
import type { FormAnswer } from "../../../worker/protocol/api/asks.ts";
import { Attachment } from "../../../worker/protocol/api/attachments.ts";
import {
  Message,
  type MessageRange,
  type PreviewLocation,
  type SendMessageRequest,
  TurnState,
} from "../../../worker/protocol/api/messages.ts";
import {
  type CreateSessionRequest,
  GuidedSession,
  Session,
  SessionWithMessages,
  Success,
  type UpdateSessionRequest,
} from "../../../worker/protocol/api/sessions.ts";
import { API_BASE, request, upload } from "../http.ts";

export const sessionPath = (id: string) => `/api/sessions/${encodeURIComponent(id)}`;

const asQuery = (range: MessageRange) =>
  new URLSearchParams(Object.entries(range).map(([name, seq]) => [name, `${seq}`]));

export function locationQuery({ page_path, view_id, viewport }: PreviewLocation) {
  const fields = { page_path, view_id, viewport: viewport && `${viewport.width}x${viewport.height}` };
  return new URLSearchParams(Object.entries(fields).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

export const sessionsApi = {
  list: () => request("GET", "/api/sessions/", Session.array()),
  get: (id: string, range: MessageRange) => request("GET", `${sessionPath(id)}?${asQuery(range)}`, SessionWithMessages),
  create: (body: z.input<typeof CreateSessionRequest>) =>
    request("POST", "/api/sessions/", SessionWithMessages, { body }),
  update: (id: string, body: z.input<typeof UpdateSessionRequest>) =>
    request("PUT", sessionPath(id), GuidedSession, { body }),
  delete: (id: string) => request("DELETE", sessionPath(id), Success, { keepalive: true }),
  messages: (id: string, range: MessageRange) =>
    request("GET", `${sessionPath(id)}/messages?${asQuery(range)}`, Message.array()),
  send: (id: string, body: z.input<typeof SendMessageRequest>) =>
    request("POST", `${sessionPath(id)}/messages`, Message, { body }),
  answerForm: (id: string, messageId: string, body: FormAnswer) =>
    request("POST", `${sessionPath(id)}/messages/${encodeURIComponent(messageId)}/answer`, Message, { body }),
  attach: (id: string, file: File) =>
    upload(
      `${sessionPath(id)}/attachments?name=${encodeURIComponent(file.name.toWellFormed() || "image")}`,
      file,
      Attachment,
    ),
  attachmentUrl: (id: string, attachmentId: string) => `${API_BASE}${sessionPath(id)}/attachments/${attachmentId}`,
  stopTurn: (id: string, turnId: string) =>
    request("POST", `${sessionPath(id)}/stop?turn_id=${encodeURIComponent(turnId)}`, TurnState),
  retryTurn: (id: string, turnId: string, { page_path, view_id }: PreviewLocation) =>
    request(
      "POST",
      `${sessionPath(id)}/turns/${encodeURIComponent(turnId)}/retry?${locationQuery({ page_path, view_id })}`,
      TurnState,
    ),
  withdrawTurn: (id: string, turnId: string) =>
    request("DELETE", `${sessionPath(id)}/turns/${encodeURIComponent(turnId)}`, TurnState),
};
