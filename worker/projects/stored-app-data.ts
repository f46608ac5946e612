import { MAX_APP_DATA_BYTES } from "../protocol/common/limits.ts";
import { type BlobRef, DataError, StoredData } from "../protocol/host/checkpoints.ts";
import { type Clients, frameOf } from "../sockets/clients.ts";
import type { MessageLog } from "../storage/message-log.ts";
import { Stored } from "../storage/stored.ts";

const ON_THE_HOST_ALONE = "so what it has saved lately is only on the machine that runs the preview";

const WORDING: Record<DataError, string> = {
  too_large: `The app's data is larger than ${MAX_APP_DATA_BYTES / 1024 ** 2} MB, ${ON_THE_HOST_ALONE}. Reset data, under Details, clears it.`,
  not_stored: `The app's data could not be stored, ${ON_THE_HOST_ALONE}. That is tried again in a few minutes.`,
  unreadable:
    "The app's stored data could not be brought back, so the preview runs without it. It is still stored, and replaces what you save now once it can be read.",
};

type Deps = {
  log: Pick<MessageLog, "append" | "last">;
  clients: Pick<Clients, "toChat">;
  discard(blob: BlobRef): void;
};

/** Tracks the latest copy of the app's data in R2. */
export class StoredAppData {
  private readonly copy;
  private readonly trouble;

  constructor(
    kv: SyncKvStorage,
    private readonly deps: Deps,
  ) {
    this.copy = new Stored(kv, "app-data", StoredData.optional());
    this.trouble = new Stored(kv, "app-data-trouble", DataError.optional());
  }

  backupWarning(isInTurn: boolean): string | undefined {
    const trouble = this.trouble.get();
    if (trouble === undefined || trouble === "unreadable")
      return isInTurn ? "A turn was running, so what its app has saved in the last minutes may be missing." : undefined;
    return `Its app's latest data is only on its host, as it ${trouble === "too_large" ? "is too large to store" : "could not be stored"}.`;
  }

  get(): StoredData | undefined {
    return this.copy.get();
  }

  replace(data: StoredData | undefined) {
    const replaced = this.copy.get();
    this.copy.set(data);
    this.trouble.set(undefined);
    if (replaced) this.deps.discard(replaced.file);
  }

  reportError(trouble: DataError) {
    const { log, clients } = this.deps;
    const content = WORDING[trouble];
    this.trouble.set(trouble);
    if (log.last()?.content !== content) clients.toChat(frameOf(log.append({ role: "system", content })));
  }
}
