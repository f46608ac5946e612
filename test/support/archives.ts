import { buffer } from "node:stream/consumers";
import { ZipFile } from "yazl";

/** A value is a file's content, or `{ linkTo }` for a symbolic link. Names go in exactly as given, however odd. */
export async function zipOf(files): Promise<Buffer> {
  const zip = new ZipFile();
  const renames = [];
  for (const [name, content] of Object.entries(files)) {
    // The library refuses or tidies these names, so they are swapped in afterwards.
    const safeName = name.replaceAll("\\", "|").replaceAll("..", "__").replace(/^\//, "_");
    if (safeName !== name) renames.push([safeName, name]);
    zip.addBuffer(Buffer.from(content.linkTo ?? content), safeName, content.linkTo ? { mode: 0o120777 } : {});
  }
  zip.end();
  const bytes = await buffer(zip.outputStream);
  for (const [safeName, name] of renames) {
    for (let at = bytes.indexOf(safeName); at >= 0; at = bytes.indexOf(safeName, at + 1)) bytes.write(name, at);
  }
  return bytes;
}

export const manifest = (fields) => JSON.stringify({ name: "fixture", version: "1.0.0", ...fields }, null, 2);
