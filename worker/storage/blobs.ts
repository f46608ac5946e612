import { env } from "cloudflare:workers";
import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { AppError } from "../protocol/common/errors.ts";
import { BLOB_PART_BYTES } from "../protocol/common/limits.ts";
import { inParts } from "../protocol/host/blob-parts.ts";
import type { BlobRef } from "../protocol/host/checkpoints.ts";

/** The owner is a session's id, a folder under a session, or an app. */
export type BlobOwner = string | { appId: string };

const prefixOf = (owner: BlobOwner) => (typeof owner === "string" ? `sessions/${owner}/` : `apps/${owner.appId}/`);

export const partKey = (owner: BlobOwner, blobId: string, part: number) => `${prefixOf(owner)}${blobId}/${part}`;

export async function storeBlob(
  sessionId: string,
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<BlobRef> {
  const id = crypto.randomUUID();
  const hash = createHash("sha256");
  let parts = 0;
  try {
    for await (const part of inParts(source)) {
      hash.update(part);
      await env.CHECKPOINTS.put(partKey(sessionId, id, parts++), part);
    }
  } catch (error) {
    if (parts > 0) await deleteBlob(sessionId, { id, parts });
    throw error;
  }
  return { id, parts, sha256: hash.digest("hex") };
}

export async function* readBlob(owner: BlobOwner, { id, parts }: Pick<BlobRef, "id" | "parts">) {
  for (let part = 0; part < parts; part++) {
    const stored = await env.CHECKPOINTS.get(partKey(owner, id, part));
    if (!stored) throw missingPart();
    yield* stored.body;
  }
}

/** Reads only the bytes in the range, from only the parts that hold them. */
export async function* readRange(owner: BlobOwner, blobId: string, start: number, end: number) {
  for (let at = start; at < end; ) {
    const offset = at % BLOB_PART_BYTES;
    const range = { offset, length: Math.min(end - at, BLOB_PART_BYTES - offset) };
    const stored = await env.CHECKPOINTS.get(partKey(owner, blobId, Math.floor(at / BLOB_PART_BYTES)), { range });
    if (!stored) throw missingPart();
    yield* stored.body;
    at += range.length;
  }
}

/** An SVG can hold scripts, which must not run on our origin. */
export const imageResponse = async (owner: BlobOwner, file: Pick<BlobRef, "id" | "parts">, type: string) =>
  new Response(await buffer(readBlob(owner, file)), {
    headers: {
      "content-type": type,
      "content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
      "x-content-type-options": "nosniff",
      "cache-control": "private, max-age=86400, immutable",
    },
  });

export async function copyBlob(from: BlobOwner, to: BlobOwner, { id, parts }: Pick<BlobRef, "id" | "parts">) {
  for (let part = 0; part < parts; part++) {
    const stored = await env.CHECKPOINTS.get(partKey(from, id, part));
    if (!stored) throw missingPart();
    await env.CHECKPOINTS.put(partKey(to, id, part), stored.body);
  }
}

export const missingPart = () => new AppError("not_found", "A stored file is missing.");

export async function deleteBlob(owner: BlobOwner, { id, parts }: Pick<BlobRef, "id" | "parts">) {
  await env.CHECKPOINTS.delete(Array.from({ length: parts }, (_, part) => partKey(owner, id, part)));
}

export async function listKeys(owner: BlobOwner): Promise<string[]> {
  const keys: string[] = [];
  for (let cursor: string | undefined; ; ) {
    const page = await env.CHECKPOINTS.list({ prefix: prefixOf(owner), cursor });
    keys.push(...page.objects.map(({ key }) => key));
    if (!page.truncated) return keys;
    cursor = page.cursor;
  }
}

export async function deleteAllBlobs(owner: BlobOwner) {
  for (let more = true; more; ) {
    const { objects, truncated } = await env.CHECKPOINTS.list({ prefix: prefixOf(owner) });
    if (objects.length > 0) await env.CHECKPOINTS.delete(objects.map(({ key }) => key));
    more = truncated;
  }
}
