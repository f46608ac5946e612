import { createHash, randomUUID } from "node:crypto";
import { inParts } from "../../worker/protocol/host/blob-parts.ts";
import type { BlobRef } from "../../worker/protocol/host/checkpoints.ts";

export type BlobApi = { request(method: string, path: string, body?: Uint8Array<ArrayBuffer>): Promise<Buffer> };

/** Streams a session's files to and from R2 through the Worker, one part at a time. */
export class BlobStore {
  private readonly api: BlobApi;

  constructor(api: BlobApi) {
    this.api = api;
  }

  async upload(source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<BlobRef> {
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
