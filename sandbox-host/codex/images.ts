import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { ImageType } from "../../worker/protocol/api/attachments.ts";
import type { StoredAttachment } from "../../worker/protocol/host/checkpoints.ts";
import type { Isolation, Mount } from "../sandbox/sandbox.ts";
import { writeAtomically } from "../sandbox/write-atomically.ts";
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
    if (!existsSync(target)) await writeAtomically(target, blobs.download(attachment.file));
    const path = join(isolation.pathOf(mount), fileName(attachment));
    images.push({ name: attachment.name, type: attachment.type, path });
  }
  return images;
}
