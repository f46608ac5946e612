import type { DownloadRequest, NetChange, PushRequest } from "../../../worker/protocol/api/export.ts";
import type { StagingRepo } from "../staging-repo.ts";
import { startDownload } from "./downloads.ts";
import { factsOf } from "./facts.ts";
import { pushChange } from "./push.ts";

/** Returns the ways to export a session's versions. They read stored commits, never the running copy. */
export const exportsOf = (incoming: StagingRepo) => ({
  download: (order: DownloadRequest) => startDownload(incoming.git, order),
  facts: (net: NetChange) => factsOf(incoming.git, net),
  push: (order: PushRequest, closed: AbortSignal) => pushChange(incoming, order, closed),
});

export type Exports = ReturnType<typeof exportsOf>;
