import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { appendFile, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import type { Logger } from "pino";
import { AppError } from "../../../worker/protocol/common/errors.ts";
import type { StoredData } from "../../../worker/protocol/host/checkpoints.ts";
import type { HostEvent } from "../../../worker/protocol/host/frames.ts";
import type { BlobStore } from "../../source/blob-store.ts";
import type { History } from "../../source/history.ts";
import type { RunningCopy } from "../running-copy.ts";

type Deps = {
  copy: RunningCopy;
  history: Pick<History, "head">;
  blobs: BlobStore;
  downloads: string;
  maxBytes: number;
  /** Runs `work` while the app and its databases are stopped. */
  whileStopped(work: () => Promise<void>): Promise<void>;
  emit(event: HostEvent): void;
  log: Logger;
};

class TooLarge extends Error {}

/** Keeps a copy of the app's data in R2, so that it outlasts the host. */
export class DataStore {
  private readonly deps: Deps;
  private stored: StoredData | undefined;
  /** This is true if the stored data could not be read. The local data must then not replace it. */
  private isUnread = false;

  constructor(deps: Deps) {
    this.deps = deps;
  }

  remember(data: StoredData | undefined) {
    this.stored = data;
    this.isUnread = false;
  }

  /** Restores data that another host stored. The app must be stopped, and must be given its version afterwards. */
  async restore() {
    const { copy, blobs, downloads, emit, log } = this.deps;
    const data = this.stored;
    // If the local data descends from the stored copy, it is newer and stays.
    if (!data || (await readFile(this.seenFile, "utf8").catch(() => "")).includes(data.file.id)) return;
    const file = join(downloads, data.file.id);
    try {
      await pipeline(blobs.download(data.file), createWriteStream(file));
      // The data's own commit is shown first, so that a source file that has changed since replaces data as usual.
      await copy.show(data.commit);
      await copy.replaceData(createReadStream(file), data);
      await this.markAsSeen(data);
    } catch (err) {
      log.error({ err }, "Could not bring back an app's data");
      this.isUnread = true;
      emit({ type: "data_trouble", trouble: "unreadable" });
    } finally {
      await rm(file, { force: true });
    }
  }

  /** Uploads the data, and stops the app for that only if the data has changed. */
  async store() {
    const { copy, whileStopped, emit, log } = this.deps;
    if (!copy.isOpen || this.isUnread) return;
    try {
      if (await this.hasChanged()) await whileStopped(() => this.upload());
    } catch (err) {
      if (!(err instanceof TooLarge)) log.error({ err }, "Could not store an app's data");
      emit({ type: "data_trouble", trouble: err instanceof TooLarge ? "too_large" : "not_stored" });
    }
  }

  /** Uploads a copy of the current data, which the caller then owns. Returns undefined if there is no data. */
  async copy(): Promise<StoredData | undefined> {
    const { copy, whileStopped } = this.deps;
    const { paths, deleted } = await copy.listData();
    if (paths.length + deleted.length === 0) return undefined;
    let data: StoredData | undefined;
    await whileStopped(async () => {
      data = await this.pack();
    }).catch((error) => {
      throw error instanceof TooLarge ? new AppError("conflict", "The app's data is too large to start from.") : error;
    });
    return data;
  }

  private async hasChanged(): Promise<boolean> {
    const { copy } = this.deps;
    const { stored } = this;
    const { paths, deleted } = await copy.listData();
    if (!stored && paths.length + deleted.length === 0) return false;
    const hash = createHash("sha256").update(deleted.join("\0"));
    try {
      for await (const chunk of this.packed(paths)) hash.update(chunk);
    } catch (error) {
      if (error instanceof TooLarge) throw error;
      // tar fails when the app writes a file that is being read.
      return true;
    }
    return hash.digest("hex") !== stored?.digest;
  }

  private async upload() {
    const data = await this.pack();
    await this.markAsSeen(data);
    this.stored = data;
    this.deps.emit({ type: "data_stored", data });
  }

  private async pack(): Promise<StoredData> {
    const { copy, history, blobs } = this.deps;
    const { paths, deleted } = await copy.listData();
    const hash = createHash("sha256").update(deleted.join("\0"));
    async function* hashed(chunks: AsyncIterable<Uint8Array>) {
      for await (const chunk of chunks) {
        hash.update(chunk);
        yield chunk;
      }
    }
    const file = await pipeline(hashed(this.packed(paths)), createGzip({ level: 1 }), (zipped) => blobs.upload(zipped));
    const databases = await copy.databases.progress();
    return { commit: history.head, digest: hash.digest("hex"), file, deleted, databases };
  }

  private async *packed(paths: string[]): AsyncGenerator<Uint8Array> {
    const { copy, maxBytes } = this.deps;
    const abandoned = new AbortController();
    const packing = copy.archive.pack(paths, abandoned.signal);
    const ended = packing.catch(() => {});
    try {
      let bytes = 0;
      for await (const chunk of packing.stdout) {
        bytes += chunk.length;
        if (bytes > maxBytes) throw new TooLarge();
        yield chunk;
      }
      await packing;
    } finally {
      abandoned.abort();
      await ended;
    }
  }

  /** This file lists every stored copy of the local data, since the Worker may not have heard of the last one. */
  private get seenFile() {
    return join(this.deps.copy.stateFolder, "stored-as");
  }

  private markAsSeen({ file }: StoredData) {
    return appendFile(this.seenFile, `${file.id}\n`);
  }
}
