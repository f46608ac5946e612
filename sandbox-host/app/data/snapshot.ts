import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { StoredData } from "../../../worker/protocol/host/checkpoints.ts";
import { writeAtomically } from "../../sandbox/write-atomically.ts";

/** A snapshot is a tar file on this host of the data that an app had while it ran `commit`. */
export const Snapshot = StoredData.pick({ commit: true, deleted: true, databases: true }).extend({
  path: z.string(),
  isGzipped: z.boolean().optional(),
});
export type Snapshot = z.infer<typeof Snapshot>;

const Kept = Snapshot.omit({ path: true }).extend({ name: z.string(), at: z.iso.datetime() });

/** Keeps the data that a reset replaced, until the next one. */
export class KeptSnapshot {
  private readonly folder: string;
  private readonly file: string;

  constructor(stateFolder: string) {
    this.folder = stateFolder;
    this.file = join(stateFolder, "before-reset.json");
  }

  async get(): Promise<(Snapshot & { at: string }) | undefined> {
    const text = await readFile(this.file, "utf8").catch(() => undefined);
    const kept = text === undefined ? undefined : Kept.parse(JSON.parse(text));
    return kept && { ...kept, path: join(this.folder, kept.name) };
  }

  async takenAt(): Promise<string | undefined> {
    return (await this.get())?.at;
  }

  /** Keeps what `save` writes to the given path. The snapshot that this replaces is deleted after `work`. */
  async replace(save: (path: string) => Promise<Snapshot>, work: () => Promise<unknown>) {
    const old = await this.get();
    const name = `before-reset-${Date.now()}.tar`;
    const snapshot = await save(join(this.folder, name));
    await writeAtomically(this.file, JSON.stringify(Kept.parse({ ...snapshot, name, at: new Date().toISOString() })));
    await work();
    if (old) await rm(old.path, { force: true });
  }
}
