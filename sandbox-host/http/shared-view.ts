import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { decodeJson } from "../../worker/protocol/common/errors.ts";
import { MAX_VIEW_BYTES, SharedView, SIGN_IN_PATH, SignInSteps, VIEW_PATH } from "../../worker/protocol/page/views.ts";
import type { SharedViews } from "../check/shared-views.ts";

export const isSharedView = ({ method, url }: IncomingMessage) =>
  method === "POST" && (url?.endsWith(VIEW_PATH) || url === SIGN_IN_PATH);

/** `views` is absent for a reviewer or a viewer, whose page is never the one that the check opens. */
export async function receiveView(
  request: IncomingMessage,
  response: ServerResponse,
  views: SharedViews | undefined,
  visitor: string | undefined,
) {
  let bytes = 0;
  const body = await text(
    request.filter((chunk: Buffer) => {
      bytes += chunk.length;
      return bytes <= MAX_VIEW_BYTES;
    }),
  );
  if (bytes <= MAX_VIEW_BYTES) {
    if (request.url === SIGN_IN_PATH) views?.noteSignIn(decodeJson(SignInSteps, body), visitor);
    else views?.add(decodeJson(SharedView, body), request.headers.cookie, visitor);
  }
  response.writeHead(!views ? 403 : bytes > MAX_VIEW_BYTES ? 413 : 204).end();
}
