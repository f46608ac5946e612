import * as z from "zod";
import { settings } from "../lib/settings.ts";
import { HOUR_MS } from "../lib/time.ts";
import { type BlobOwner, deleteBlob, partKey } from "./blobs.ts";

const PREFIX = "retired/";
/** An object may make only so many calls at a time. The alarm comes back for the rest. */
const MAX_SWEPT = 200;

const Retired = z.object({
  owner: z.union([z.string(), z.object({ appId: z.string() })]),
  blob: z.object({ id: z.string(), parts: z.number() }),
  at: z.number(),
});
type Retired = z.infer<typeof Retired>;

const nameOf = (owner: BlobOwner, { id }: Retired["blob"]) => PREFIX + partKey(owner, id, 0);
const dueTime = ({ at }: Retired) => at + settings().KEEP_REPLACED_HOURS * HOUR_MS;

/**
 * Deletes replaced files only after a while, since a backup, or an object that is taken back in time, may name them.
 * The list is in the object itself, so that it goes back in time too.
 */
export class RetiredBlobs {
  constructor(private readonly storage: DurableObjectStorage) {}

  add(owner: BlobOwner, { id, parts }: Retired["blob"]): Promise<void> {
    const retired = { owner, blob: { id, parts }, at: Date.now() };
    this.storage.kv.put(nameOf(owner, retired.blob), retired);
    return this.wakeAt(dueTime(retired));
  }

  /** Call this when a file is used again. */
  keep(owner: BlobOwner, blob: Retired["blob"]) {
    this.storage.kv.delete(nameOf(owner, blob));
  }

  /** Returns the R2 keys that nothing names any more. */
  keys(): Set<string> {
    const keysOf = ({ owner, blob }: Retired) =>
      Array.from({ length: blob.parts }, (_, part) => partKey(owner, blob.id, part));
    return new Set(this.list().flatMap(keysOf));
  }

  /** Runs from the object's alarm, after whatever else may set that. */
  async sweep() {
    const due = this.list().filter((retired) => dueTime(retired) <= Date.now());
    for (const { owner, blob } of due.slice(0, MAX_SWEPT)) {
      if (this.storage.kv.get(nameOf(owner, blob))) await deleteBlob(owner, blob);
      this.keep(owner, blob);
    }
    const [next] = this.list().sort((a, b) => a.at - b.at);
    if (next) await this.wakeAt(dueTime(next));
  }

  private list(): Retired[] {
    return Array.from(this.storage.kv.list({ prefix: PREFIX }), ([, value]) => Retired.parse(value));
  }

  /** An alarm that is set already ends in a sweep too. */
  private async wakeAt(time: number) {
    if ((await this.storage.getAlarm()) === null) await this.storage.setAlarm(time);
  }
}
