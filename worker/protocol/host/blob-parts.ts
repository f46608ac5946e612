import { BLOB_PART_BYTES } from "../common/limits.ts";

/** Regroups a stream into parts of BLOB_PART_BYTES. There is always at least one, and the last may be shorter. */
export async function* inParts(
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  let pending: Uint8Array[] = [];
  let size = 0;
  const take = () => {
    const part = new Uint8Array(size);
    let offset = 0;
    for (const chunk of pending) {
      part.set(chunk, offset);
      offset += chunk.length;
    }
    pending = [];
    size = 0;
    return part;
  };
  for await (let chunk of source) {
    while (size + chunk.length > BLOB_PART_BYTES) {
      const room = BLOB_PART_BYTES - size;
      pending.push(chunk.subarray(0, room));
      chunk = chunk.subarray(room);
      size += room;
      yield take();
    }
    pending.push(chunk);
    size += chunk.length;
  }
  yield take();
}
