import { PICTURE_TYPE } from "../protocol/api/pictures.ts";
import { AppError } from "../protocol/common/errors.ts";
import { imageResponse } from "../storage/blobs.ts";
import { facetOf } from "../storage/stubs.ts";

/** Serves only ids that the version lists as pictures, since the session's other files have the same kind of id. */
export async function pictureResponse(sessionId: string, versionId: number, pictureId: string): Promise<Response> {
  if (!(await facetOf(sessionId, "versions").pictureIds(versionId)).includes(pictureId)) {
    throw new AppError("not_found", "This version has no such picture.");
  }
  return imageResponse(sessionId, { id: pictureId, parts: 1 }, PICTURE_TYPE);
}
