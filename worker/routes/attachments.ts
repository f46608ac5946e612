import { buffer } from "node:stream/consumers";
import { createRoute } from "@hono/zod-openapi";
import { fileTypeFromBuffer } from "file-type";
import isSvg from "is-svg";
import * as z from "zod";
import { needsRole, sessionParams } from "../http/guards.ts";
import { answers, createRouter, refusals } from "../http/router.ts";
import { limitedBody } from "../http/uploads.ts";
import { IS_WHOLE } from "../http/whole-image.ts";
import { Attachment, attachmentTooLarge, ImageType, MAX_ATTACHMENT_BYTES } from "../protocol/api/attachments.ts";
import { AppError, decodeInput } from "../protocol/common/errors.ts";
import { deleteBlob, imageResponse, storeBlob } from "../storage/blobs.ts";
import { facetOf } from "../storage/stubs.ts";

const tags = ["Chat"];

const UploadQuery = z.object({ name: z.string().trim().min(1).max(255).default("image").describe("The file's name") });

/** Detects the type from the bytes, since file names and declared types are often wrong. */
async function imageTypeOf(bytes: Buffer, name: string): Promise<ImageType> {
  const { mime = "application/xml" } = (await fileTypeFromBuffer(bytes)) ?? {};
  if (mime === "application/xml" && isSvg(bytes.toString())) return "image/svg+xml";
  const type = ImageType.safeParse(mime.replace("apng", "png")).data;
  if (type) return type;
  const why = mime.startsWith("image/") ? "is a kind of image that Codex cannot read" : "is not an image";
  throw new AppError("unsupported_media_type", `“${name}” ${why}. Attach a PNG, JPEG, WebP, GIF or SVG.`);
}

export const uploadRoutes = createRouter();

uploadRoutes.on("POST", ["/api/sessions/:id/attachments"], ...needsRole("editor").middleware, async (c) => {
  const { id } = c.var.session;
  const { name } = decodeInput(UploadQuery, c.req.query());
  const tooLarge = () => new AppError("too_large", attachmentTooLarge(name));
  const bytes = await buffer(limitedBody(c.req.raw, MAX_ATTACHMENT_BYTES, tooLarge));
  const type = await imageTypeOf(bytes, name);
  if (!IS_WHOLE[type](bytes))
    throw new AppError("unsupported_media_type", `“${name}” is cut short or damaged. Save it again, and attach that.`);
  const file = await storeBlob(id, [bytes]);
  const attachment = { id: file.id, name, type };
  for (const unsent of await facetOf(id, "chat").addAttachment({ ...attachment, file }))
    await deleteBlob(id, unsent.file);
  return c.json(attachment, 200);
});

uploadRoutes.openAPIRegistry.registerPath({
  method: "post",
  path: "/api/sessions/{id}/attachments",
  summary: "Upload an image, whose id a message can then name in `attachment_ids`",
  tags,
  security: needsRole("editor").security,
  request: {
    params: sessionParams,
    query: UploadQuery,
    body: { content: { "image/*": { schema: z.string().meta({ format: "binary" }) } } },
  },
  responses: answers(Attachment),
});

export const attachmentRoutes = createRouter().openapi(
  createRoute({
    method: "get",
    path: "/api/sessions/{id}/attachments/{attachment_id}",
    summary: "An uploaded image",
    tags,
    ...needsRole("viewer"),
    request: { params: sessionParams.extend({ attachment_id: z.string() }) },
    responses: { 200: { description: "The image" }, ...refusals },
  }),
  async (c) => {
    const { id } = c.var.session;
    const { file, type } = await facetOf(id, "chat").attachment(c.req.valid("param").attachment_id);
    return imageResponse(id, file, type);
  },
);
