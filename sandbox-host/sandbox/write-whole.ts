import { rename, writeFile } from "node:fs/promises";

/** After a crash the file holds the old text or the new, never a part of it. */
export async function writeWhole(path: string, text: string) {
  await writeFile(`${path}.new`, text);
  await rename(`${path}.new`, path);
}
