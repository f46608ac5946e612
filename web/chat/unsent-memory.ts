import { subscribe } from "valtio/vanilla";
import * as z from "zod";
import { Attachment } from "../../worker/protocol/api/attachments.ts";
import { PickedElement } from "../../worker/protocol/api/elements.ts";
import { Effort, Mode, OutgoingMessage } from "../../worker/protocol/api/messages.ts";
import { recall } from "../lib/recall.ts";
import type { ChatState } from "./chat-state.ts";

const Pending = OutgoingMessage.omit({ role: true, attachment_ids: true })
  .extend({ requestId: z.string(), createdAt: z.string(), attachments: z.array(Attachment).optional() })
  .transform((message) => ({ ...message, failed: true }));

const Unsent = z.object({
  draft: z.string(),
  draftElements: z.array(PickedElement),
  draftImages: z.array(z.object({ key: z.string(), name: z.string(), attachment: Attachment })),
  mode: Mode,
  effort: Effort,
  pending: z.array(Pending),
});

/** Lets the composer, and any message that has not arrived, survive a reload of this tab. */
export function rememberUnsent(state: ChatState, storage: Pick<Storage, "getItem" | "setItem">, sessionId: string) {
  const key = `unsent:${sessionId}`;
  Object.assign(state, recall(Unsent, storage.getItem(key)));
  subscribe(state, () => {
    const { draft, draftElements, draftImages, mode, effort, pending } = state;
    const uploaded = draftImages.filter(({ attachment }) => attachment);
    storage.setItem(key, JSON.stringify({ draft, draftElements, draftImages: uploaded, mode, effort, pending }));
  });
}
