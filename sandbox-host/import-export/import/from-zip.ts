import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { openPromise, type ZipFile } from "yauzl";
import type { BlobRef } from "../../../worker/protocol/host/checkpoints.ts";
import type { BlobStore } from "../../source/blob-store.ts";
import { FAST_IMPORT, importedCommit, importedFile } from "../../source/files.ts";
import { TurnFailure } from "../../turn-failure.ts";
import { refusal } from "../refusal.ts";
import type { StagingRepo } from "../staging-repo.ts";
import { contentOf, listProject, type ZipItem } from "./zip-entries.ts";

function gitMode({ entry }: ZipItem): string {
  const unixMode = entry.externalFileAttributes >>> 16;
  if ((unixMode & 0o170000) === 0o120000) return "120000";
  return unixMode & 0o100 ? "100755" : "100644";
}

/** Streams the zip as one commit in git's fast-import format, so that nothing is unpacked outside a sandbox. */
async function* asCommit(zip: ZipFile, items: ZipItem[]) {
  yield importedCommit("imported");
  for (const item of items) {
    yield importedFile(gitMode(item), item.path, item.entry.uncompressedSize);
    yield* contentOf(zip, item);
  }
  yield "\ndone\n";
}

/** Puts the zip's project into the incoming repository, and returns its private variables and notices. */
export async function fetchZip(incoming: StagingRepo, blobs: BlobStore, file: BlobRef, signal: AbortSignal) {
  const path = join(incoming.folder.host, "import.zip");
  let zip: ZipFile | undefined;
  await pipeline(blobs.download(file), createWriteStream(path), { signal });
  try {
    zip = await openPromise(path, { decodeStrings: false, autoClose: false });
    const { items, ...leftOut } = await listProject(zip, signal);
    const input = Readable.from(asCommit(zip, items), { objectMode: false, signal });
    await incoming.run(`${FAST_IMPORT} --depth=0`, input);
    return leftOut;
  } catch (error) {
    if (error instanceof TurnFailure || signal.aborted) throw error;
    throw refusal("The file is not a zip, or it is damaged. Zip the project's folder again, and import that.");
  } finally {
    zip?.close();
    await rm(path, { force: true });
  }
}
