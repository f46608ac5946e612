import { createHash, randomUUID } from "node:crypto";
import type { BlobRef } from "../../worker/protocol/host.ts";
import { BLOB_PART_BYTES } from "../../worker/protocol/limits.ts";
import type { WorkerApi } from "./worker-api.ts";

async function* inParts(source: AsyncIterable<Uint8Array>) {
  let chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source) {
    chunks.push(chunk);
    size += chunk.length;
    while (size > BLOB_PART_BYTES) {
      const joined = Buffer.concat(chunks);
      yield joined.subarray(0, BLOB_PART_BYTES);
      chunks = [joined.subarray(BLOB_PART_BYTES)];
      size -= BLOB_PART_BYTES;
    }
  }
  yield Buffer.concat(chunks);
}

/** A session's files in R2, streamed through the Worker one part at a time. */
export class BlobStore {
  private readonly api: Pick<WorkerApi, "request">;

  constructor(api: Pick<WorkerApi, "request">) {
    this.api = api;
  }

  async upload(source: AsyncIterable<Uint8Array>): Promise<BlobRef> {
    const id = randomUUID();
    const hash = createHash("sha256");
    let parts = 0;
    for await (const part of inParts(source)) {
      hash.update(part);
      await this.api.request("PUT", `/blobs/${id}/${parts++}`, part);
    }
    return { id, parts, sha256: hash.digest("hex") };
  }

  async *download({ id, parts, sha256 }: BlobRef) {
    const hash = createHash("sha256");
    for (let part = 0; part < parts; part++) {
      const bytes = await this.api.request("GET", `/blobs/${id}/${part}`);
      hash.update(bytes);
      yield bytes;
    }
    if (hash.digest("hex") !== sha256) throw new Error(`The stored file ${id} is damaged`);
  }
}
