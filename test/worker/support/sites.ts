import { createHash } from "node:crypto";
import { storeBlob } from "../../../worker/storage/blobs.ts";

/** As a host stores a build. No page refers to what lies in notes/. */
export async function builtSite(id, texts, { firstPage = { status: "works", loaded: ["index.html"] }, ...more } = {}) {
  let offset = 0;
  const files = Object.entries(texts).map(([path, { length: size }]) => {
    offset += size;
    return {
      path,
      size,
      offset: offset - size,
      hash: createHash("sha1").update(texts[path]).digest("hex"),
      isUtf8: true,
      isPublic: !path.startsWith("notes/"),
    };
  });
  const content = await storeBlob(id, [Buffer.from(Object.values(texts).join(""))]);
  const index = { content: content.id, base: "/", isSinglePage: true, files, ...more };
  const stored = await storeBlob(id, [Buffer.from(JSON.stringify(index))]);
  return { status: "ready", content, index: stored, bytes: offset, variables: [], firstPage };
}
