import { parseResponse } from "hono/client";
import type * as z from "zod";
import type { FormAnswer } from "../../../worker/protocol/api/asks.ts";
import { Attachment } from "../../../worker/protocol/api/attachments.ts";
import type { MessageRange, PreviewLocation, SendMessageRequest } from "../../../worker/protocol/api/messages.ts";
import type { CreateSessionRequest, UpdateSessionRequest } from "../../../worker/protocol/api/sessions.ts";
import { api, byId, upload } from "../http.ts";

export const session = api.sessions[":id"];
const turn = session.turns[":turn_id"];

export const sessionsApi = {
  list: () => parseResponse(api.sessions.$get()),
  get: (id: string, query: MessageRange) => parseResponse(session.$get({ ...byId(id), query })),
  create: (json: z.input<typeof CreateSessionRequest>) => parseResponse(api.sessions.$post({ json })),
  update: (id: string, json: z.input<typeof UpdateSessionRequest>) =>
    parseResponse(session.$put({ ...byId(id), json })),
  /** The request may finish after the page has closed. */
  delete: (id: string) => parseResponse(session.$delete(byId(id), { init: { keepalive: true } })),
  messages: (id: string, query: MessageRange) => parseResponse(session.messages.$get({ ...byId(id), query })),
  send: (id: string, json: z.input<typeof SendMessageRequest>) =>
    parseResponse(session.messages.$post({ ...byId(id), json })),
  answerForm: (id: string, message_id: string, json: FormAnswer) =>
    parseResponse(session.messages[":message_id"].answer.$post({ ...byId(id, { message_id }), json })),
  attach(id: string, file: File) {
    const query = new URLSearchParams({ name: file.name || "image" });
    return upload(`/api/sessions/${id}/attachments?${query}`, file, Attachment);
  },
  attachmentUrl: (id: string, attachment_id: string) =>
    session.attachments[":attachment_id"].$url(byId(id, { attachment_id })).href,
  stopTurn: (id: string, turn_id: string) => parseResponse(session.stop.$post({ ...byId(id), query: { turn_id } })),
  retryTurn: (id: string, turn_id: string, { page_path, view_id }: PreviewLocation) =>
    parseResponse(turn.retry.$post({ ...byId(id, { turn_id }), query: { page_path, view_id } })),
  withdrawTurn: (id: string, turn_id: string) => parseResponse(turn.$delete(byId(id, { turn_id }))),
};
