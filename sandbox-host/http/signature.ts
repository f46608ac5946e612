import type { IncomingMessage } from "node:http";
import { jwtVerify } from "jose";
import { SIGNATURE_AUDIENCE, SIGNATURE_HEADER, SignedRequest } from "../../worker/protocol/host/calls.ts";

/** Returns undefined unless the Worker signed this exact method and path within the last minute. */
export async function readSignature(request: IncomingMessage, secret: string): Promise<SignedRequest | undefined> {
  const verified = await jwtVerify(String(request.headers[SIGNATURE_HEADER]), Buffer.from(secret), {
    audience: SIGNATURE_AUDIENCE,
    algorithms: ["HS256"],
    requiredClaims: ["exp"],
  }).catch(() => undefined);
  const signed = SignedRequest.safeParse(verified?.payload).data;
  // A trailing "?" is ignored, because a URL drops an empty query when it is read back, but not when it is sent.
  const isThisRequest = signed?.method === request.method && signed?.path === request.url?.replace(/^([^?]*)\?$/, "$1");
  return isThisRequest ? signed : undefined;
}
