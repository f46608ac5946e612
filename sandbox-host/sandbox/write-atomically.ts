import { rename, writeFile } from "node:fs/promises";

/** After a crash the file holds the old content or the new, never a part of it. */
export async function writeAtomically(path: string, content: string | AsyncIterable<Uint8Array>) {
  await writeFile(`${path}.new`, content);
  await rename(`${path}.new`, path);
}
