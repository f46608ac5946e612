import type { Delta, DownloadRequest, PushRequest, Selection } from "../../../worker/protocol/host/exports.ts";
import type { BlobStore } from "../../source/blob-store.ts";
import type { History } from "../../source/history.ts";
import type { StagingRepo } from "../staging-repo.ts";
import { startDownload } from "./downloads.ts";
import { factsOf } from "./facts.ts";
import { pushChange } from "./push.ts";
import { stage } from "./stage.ts";

/** Returns the ways to export a session's versions. They read stored commits, never the running copy. */
export function exportsOf(incoming: StagingRepo, history: History, blobs: BlobStore) {
  const { git } = incoming;
  /** What earlier exports sent is no version, so this host may not have it yet. */
  const fetch = (deltas: (Delta | undefined)[]) => history.fetch(deltas.flatMap((delta) => delta?.file ?? []));
  const staged = (selection: Selection) =>
    fetch([...selection.merged, selection.synced]).then(() => stage(git, selection));
  return {
    fetch,
    download: (order: DownloadRequest) => fetch(order.selection.merged).then(() => startDownload(git, order)),
    facts: async (selection: Selection) => factsOf(git, await staged(selection)),
    async stage(selection: Selection) {
      const found = await staged(selection);
      return { ...found, file: await history.storeAside(found.to, selection.head) };
    },
    async push(order: PushRequest, closed: AbortSignal) {
      await fetch([order.attempt, order.branch.synced, ...order.branch.attempts]);
      return pushChange(incoming, blobs, order, closed);
    },
  };
}

export type Exports = ReturnType<typeof exportsOf>;
