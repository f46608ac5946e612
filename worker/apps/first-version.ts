import type { BlobRef } from "../protocol/host/checkpoints.ts";
import type { AppStart, HostEvent } from "../protocol/host/frames.ts";
import { type Clients, frameOf } from "../sockets/clients.ts";
import type { MessageLog } from "../storage/message-log.ts";
import type { PendingStart } from "../storage/session-values.ts";
import type { Stored } from "../storage/stored.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { SessionApp } from "./session-app.ts";

type Deps = {
  start: Stored<PendingStart | undefined>;
  history: Pick<VersionHistory, "currentId" | "add">;
  log: Pick<MessageLog, "append">;
  clients: Pick<Clients, "toChat">;
  app: Pick<SessionApp, "startedFromLatest">;
  discard(blob: BlobRef): void;
};

/** Records a session's first version: a template, or an app's latest commit, which only a host can resolve. */
export class FirstVersion {
  constructor(private readonly deps: Deps) {}

  get pending(): AppStart | undefined {
    return this.deps.start.get();
  }

  /** Tells whether the first version is being fetched from this URL. */
  isFetching(url: string): boolean {
    return this.pending?.upstream?.url === url;
  }

  record({ checkpoint, whyNotLatest }: Extract<HostEvent, { type: "base_saved" }>) {
    const { start, history, log, clients, app, discard } = this.deps;
    if (history.currentId()) return;
    const pending = start.get();
    const made = pending ? ({ made_by: "import", origin: { source: pending.source } } as const) : { made_by: null };
    history.add({ title: "Starting point", files: [], set_aside: false, checkpoint, ...made });
    if (!pending) return;
    start.set(undefined);
    if (checkpoint.bundle.id !== pending.checkpoint.bundle.id) {
      discard(pending.checkpoint.bundle);
      app.startedFromLatest(checkpoint);
    }
    const why = whyNotLatest ?? pending.whyNotLatest;
    if (!why) return;
    const content = `The repository could not be asked for its latest commit, so this starts from the last one that reshape has seen. To catch up, choose Export, then Update from repository.\n\nDetails: ${why}`;
    clients.toChat(frameOf(log.append({ role: "system", content })));
  }
}
