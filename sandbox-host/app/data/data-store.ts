import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { appendFile, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import PQueue from "p-queue";
import type { Logger } from "pino";
import { AppError } from "../../../worker/protocol/common/errors.ts";
import { MAX_APP_DATA_BYTES } from "../../../worker/protocol/common/limits.ts";
import type { DataError, StoredData } from "../../../worker/protocol/host/checkpoints.ts";
import type { HostEvent } from "../../../worker/protocol/host/frames.ts";
import type { BlobStore } from "../../source/blob-store.ts";
import type { DevServer } from "../dev-server.ts";
import type { RunningCopy } from "../running-copy.ts";
import { TooLarge } from "./archive.ts";
import type { Snapshot } from "./snapshot.ts";

type Deps = {
  copy: RunningCopy;
  blobs: BlobStore;
  downloads: string;
  server: Pick<DevServer, "whileSuspended">;
  emit(event: HostEvent): void;
  log: Logger;
};

type Digested = Snapshot & { digest: string };

/** `exclusively` keeps turns away while the snapshot is taken. */
type StoreOptions = { blobs?: BlobStore; exclusively?<Result>(work: () => Promise<Result>): Promise<Result> };

/** Keeps a copy of the app's data in R2, so that it outlasts the host. */
export class DataStore {
  private readonly deps: Deps;
  private readonly stores = new PQueue({ concurrency: 1 });
  private stored: StoredData | undefined;
  /** This is true if the stored data could not be read. The local data must then not replace it. */
  private isUnread = false;
  /** The user hears of a failure once, however often the store is tried again. */
  private reported: DataError | undefined;

  constructor(deps: Deps) {
    this.deps = deps;
  }

  remember(data: StoredData | undefined) {
    this.stored = data;
    this.isUnread = false;
  }

  /** Restores data that another host stored. The app must be stopped, and must be given its version afterwards. */
  async restore() {
    const { emit, log } = this.deps;
    const data = this.stored;
    // If the local data descends from the stored copy, it is newer and stays.
    if (!data || (await readFile(this.seenFile, "utf8").catch(() => "")).includes(data.file.id)) return;
    try {
      await this.load(data);
      await this.markAsSeen(data);
    } catch (err) {
      log.error({ err }, "Could not bring back an app's data");
      this.isUnread = true;
      emit({ type: "data_trouble", trouble: "unreadable" });
    }
  }

  /** Replaces the app's data with a stored copy. The app must be stopped, and must be given its version afterwards. */
  async load(data: StoredData) {
    const { copy, blobs, downloads } = this.deps;
    const path = join(downloads, data.file.id);
    try {
      await pipeline(blobs.download(data.file), createWriteStream(path));
      await copy.loadData({ ...data, path, isGzipped: true });
    } finally {
      await rm(path, { force: true });
    }
  }

  /** Uploads the data if it has changed. The app keeps running. */
  store({ blobs = this.deps.blobs, exclusively = (work) => work() }: StoreOptions = {}): Promise<void> {
    const { emit, log } = this.deps;
    return this.stores.add(async () => {
      try {
        const snapshot = await exclusively(() => this.snapshotIfChanged());
        if (!snapshot) return;
        const data = await upload(snapshot, blobs);
        await this.markAsSeen(data);
        this.stored = data;
        this.reported = undefined;
        emit({ type: "data_stored", data });
      } catch (err) {
        if (!(err instanceof TooLarge)) log.error({ err }, "Could not store an app's data");
        const trouble = err instanceof TooLarge ? "too_large" : "not_stored";
        if (trouble !== this.reported) emit({ type: "data_trouble", trouble });
        this.reported = trouble;
      }
    });
  }

  /** Uploads a copy of the current data, which the caller then owns. Returns undefined if there is no data. */
  async copy(): Promise<StoredData | undefined> {
    try {
      const { digest, isEmpty } = await this.inspect();
      if (isEmpty) return undefined;
      const snapshot = await this.snapshot(digest);
      if (!snapshot) throw new AppError("conflict", "The app is starting. Try again when it runs.");
      return await upload(snapshot, this.deps.blobs);
    } catch (error) {
      throw error instanceof TooLarge ? new AppError("conflict", "The app's data is too large to start from.") : error;
    }
  }

  private async snapshotIfChanged(): Promise<Digested | undefined> {
    const { copy } = this.deps;
    if (!copy.isOpen || !copy.tree || this.isUnread) return undefined;
    const { digest, isEmpty } = await this.inspect();
    return (this.stored ? digest === this.stored.digest : isEmpty) ? undefined : this.snapshot(digest);
  }

  /** The digest is taken before the snapshot, so a write between the two only causes one more upload. */
  private async inspect() {
    const { copy } = this.deps;
    const { paths, deleted } = await copy.listData();
    // The app must not be paused again and again for a copy that is then given up.
    if (this.reported === "too_large") await copy.archive.checkSize(paths);
    const digest = await copy.archive.digest(paths, deleted);
    return { digest, isEmpty: paths.length + deleted.length === 0 };
  }

  /** Files and databases are copied as of one instant, from which each database recovers as it does after a crash. */
  private async snapshot(digest: string): Promise<Digested | undefined> {
    const { copy, server, downloads } = this.deps;
    const path = join(downloads, randomUUID());
    let snapshot: Snapshot | undefined;
    try {
      snapshot = await server.whileSuspended(() => copy.saveData(path, MAX_APP_DATA_BYTES));
      return snapshot && { ...snapshot, digest };
    } finally {
      if (!snapshot) await rm(path, { force: true });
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

async function upload({ path, ...data }: Digested, blobs: BlobStore): Promise<StoredData> {
  try {
    const file = await pipeline(createReadStream(path), createGzip({ level: 1 }), (zipped) => blobs.upload(zipped));
    return { ...data, file };
  } finally {
    await rm(path, { force: true });
  }
}
