import * as z from "zod";
import { Kind } from "../../worker/protocol/operator/backup.ts";
import { BackupFile } from "./backup-file.ts";
import type { Instance } from "./instance.ts";
import { showProgress } from "./progress.ts";
import { filePath, forEachDue, listedIds, PLURALS } from "./transfer.ts";

/** Nothing is written until the whole file has been checked, and the instance has agreed to take it. */
export async function restore(instance: Instance, path: string) {
  const file = BackupFile.toRestore(path, (done, total) => showProgress("Checking the file", done, total));
  await instance.call(z.unknown(), "PUT", "/restore", file.header);
  for (const kind of Kind.options) {
    await forEachDue(`Restoring ${PLURALS[kind]}`, file.ids(kind), await listedIds(instance, kind), async (id) => {
      const unit = file.unit({ kind, id });
      for (const key of unit?.files ?? []) await instance.bytes("PUT", filePath(key), file.file(key));
      await instance.call(z.unknown(), "PUT", `/units/${kind}/${id}`, unit);
    });
  }
  await instance.call(z.unknown(), "DELETE", "/restore");
  console.log(`Restored ${file.contents} at ${instance.url}, as of ${file.header?.createdAt}.`);
}
