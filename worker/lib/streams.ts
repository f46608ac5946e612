/** Makes a stream that produces each piece only when the previous one has been read. */
export const streamOf = (pieces: AsyncIterator<unknown>) =>
  new ReadableStream({
    async pull(stream) {
      const { done, value } = await pieces.next();
      if (done) stream.close();
      else stream.enqueue(value instanceof Uint8Array ? value : new TextEncoder().encode(`${value}\n`));
    },
  });
