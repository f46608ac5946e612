import { existsSync } from "node:fs";
import { readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { ImageType } from "../../worker/protocol/attachments.ts";
import type { StoredAttachment } from "../../worker/protocol/checkpoints.ts";
import type { Isolation, Mount } from "../sandbox/sandbox.ts";
import type { BlobStore } from "../source/blob-store.ts";

/** `name` is the user's, and `path` is where Codex finds the file. */
export type Image = { name: string; type: ImageType; path: string };

const EXTENSIONS: Record<ImageType, string> = {
  "image/png": "png",
  "image/jpeg": "jpg",
  "image/webp": "webp",
  "image/gif": "gif",
  "image/svg+xml": "svg",
};

const fileName = ({ id, type }: StoredAttachment) => `${id}.${EXTENSIONS[type]}`;

/** Leaves exactly these images in a folder that Codex can read, outside the project. */
export async function provideImages(isolation: Isolation, mount: Mount, blobs: BlobStore, wanted: StoredAttachment[]) {
  const folder = mount.host;
  const names = wanted.map(fileName);
  for (const old of await readdir(folder)) if (!names.includes(old)) await rm(join(folder, old));

  const images: Image[] = [];
  for (const attachment of wanted) {
    const target = join(folder, fileName(attachment));
    if (!existsSync(target)) {
      await writeFile(`${target}.partial`, blobs.download(attachment.file));
      await rename(`${target}.partial`, target);
    }
    const path = join(isolation.pathOf(mount), fileName(attachment));
    images.push({ name: attachment.name, type: attachment.type, path });
  }
  return images;
}
