import { AppError } from "../protocol/errors.ts";
import { PICTURE_TYPE, pictureIds } from "../protocol/pictures.ts";
import { imageResponse } from "../storage/blobs.ts";
import { facetOf } from "../storage/stubs.ts";

/** Only what the version names as a picture, since the session's other files have ids of the same kind. */
export async function pictureResponse(sessionId: string, versionId: number, pictureId: string): Promise<Response> {
  if (!pictureIds(await facetOf(sessionId, "versions").pictures(versionId)).includes(pictureId)) {
    throw new AppError("not_found", "This version has no such picture.");
  }
  return imageResponse(sessionId, { id: pictureId, parts: 1 }, PICTURE_TYPE);
}
