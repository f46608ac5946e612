import * as z from "zod";

export const MAX_ATTACHMENTS = 5;
export const MAX_ATTACHMENT_BYTES = 10 * 1024 * 1024;

export const ImageType = z.enum(["image/png", "image/jpeg", "image/webp", "image/gif", "image/svg+xml"]);
export type ImageType = z.infer<typeof ImageType>;

export const Attachment = z.object({ id: z.uuid(), name: z.string(), type: ImageType }).meta({ id: "Attachment" });
export type Attachment = z.infer<typeof Attachment>;

export const TOO_MANY_ATTACHMENTS = `A message can have at most ${MAX_ATTACHMENTS} images.`;

export const attachmentTooLarge = (name: string) =>
  `“${name}” is larger than ${MAX_ATTACHMENT_BYTES / 2 ** 20} MB. Save a smaller copy and attach that.`;
