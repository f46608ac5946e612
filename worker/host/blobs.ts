import { env } from "cloudflare:workers";
import type { BlobRef } from "../protocol/host.ts";

const sessionPrefix = (sessionId: string) => `sessions/${sessionId}/`;

export const partKey = (sessionId: string, blobId: string, part: number) =>
  `${sessionPrefix(sessionId)}${blobId}/${part}`;

export async function deleteBlob(sessionId: string, { id, parts }: BlobRef) {
  await env.CHECKPOINTS.delete(Array.from({ length: parts }, (_, part) => partKey(sessionId, id, part)));
}

export async function deleteSessionBlobs(sessionId: string) {
  for (let more = true; more; ) {
    const { objects, truncated } = await env.CHECKPOINTS.list({ prefix: sessionPrefix(sessionId) });
    if (objects.length > 0) await env.CHECKPOINTS.delete(objects.map(({ key }) => key));
    more = truncated;
  }
}
