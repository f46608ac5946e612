import {
  type Attachment,
  attachmentTooLarge,
  MAX_ATTACHMENT_BYTES,
  MAX_ATTACHMENTS,
  TOO_MANY_ATTACHMENTS,
} from "../../worker/protocol/api/attachments.ts";
import { errorText } from "../lib/api-error.ts";
import { randomHex } from "../lib/random.ts";
import type { ChatState } from "./chat-state.ts";

type ComposerState = Pick<ChatState, "draftImages" | "notice">;

export function removeImage(state: ComposerState, key: string) {
  state.draftImages = state.draftImages.filter((image) => image.key !== key);
}

/** Attaches every file that it can, and says why it refused each of the others. */
export async function attachImages(state: ComposerState, files: File[], upload: (file: File) => Promise<Attachment>) {
  const refusals = new Set<string>();
  const refuse = (sentence: string) => {
    state.notice = { kind: "error", text: [...refusals.add(sentence)].join(" ") };
  };

  async function attach(file: File) {
    if (file.size > MAX_ATTACHMENT_BYTES) return refuse(attachmentTooLarge(file.name));
    if (state.draftImages.length >= MAX_ATTACHMENTS) return refuse(TOO_MANY_ATTACHMENTS);
    const key = randomHex(8);
    state.draftImages.push({ key, name: file.name });
    try {
      const attachment = await upload(file);
      state.draftImages = state.draftImages.map((image) => (image.key === key ? { ...image, attachment } : image));
    } catch (error) {
      removeImage(state, key);
      refuse(errorText(error, `“${file.name}” could not be uploaded. Please try again.`));
    }
  }

  if (state.notice?.kind === "error") state.notice = null;
  // Images go first, so that a file that will be refused does not use up an image's slot.
  const isImage = ({ type }: File) => Number(type.startsWith("image/"));
  await Promise.all(files.toSorted((a, b) => isImage(b) - isImage(a)).map(attach));
}
