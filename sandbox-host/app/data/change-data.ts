import type { DataAction } from "../../../worker/protocol/api/preview.ts";
import { AppError } from "../../../worker/protocol/common/errors.ts";
import type { StoredData } from "../../../worker/protocol/host/checkpoints.ts";
import type { App } from "../app.ts";
import type { DataStore } from "./data-store.ts";

/** Changes the app's data on a user's click. A reset returns to `startingData`, or else to what the seeds make. */
export async function changeData(app: App, store: DataStore, action: DataAction, startingData?: StoredData) {
  const { copy, server } = app;
  const { tree } = copy;
  if (action === "migrate") {
    if (!server.state.data_loss) throw new AppError("conflict", "No change to the database is waiting.");
    app.allowLosses(server.state.data_loss, tree);
    return server.relaunch();
  }
  const earlier = await copy.beforeReset.get();
  if (action === "rewind" && !earlier)
    throw new AppError("conflict", "The data has not been reset, so there is nothing to go back to.");
  const replace = () =>
    action === "rewind" && earlier
      ? copy.loadData(earlier)
      : startingData
        ? store.load({ ...startingData, commit: tree })
        : copy.removeData();
  server.lastStartMs = Number.POSITIVE_INFINITY;
  await app.whileStopped(() =>
    copy.beforeReset.replace(
      (path) => copy.saveData(path),
      () => replace().finally(() => copy.show(tree)),
    ),
  );
}
