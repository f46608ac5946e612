/** A zip without a comment ends with the comment's length, as two bytes. */
const LENGTH_BYTES = 2;

/** Adds a comment to a zip that has none. `unzip` prints the comment, and it adds no file to the project. */
export const withComment = (comment: string) =>
  async function* (zip: AsyncIterable<Buffer>) {
    let tail: Buffer = Buffer.alloc(0);
    for await (const chunk of zip) {
      const bytes = Buffer.concat([tail, chunk]);
      tail = bytes.subarray(-LENGTH_BYTES);
      yield bytes.subarray(0, -LENGTH_BYTES);
    }
    const ending = Buffer.from(`\0\0${comment}`);
    ending.writeUInt16LE(ending.length - LENGTH_BYTES);
    yield ending;
  };
