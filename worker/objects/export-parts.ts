import type { SessionApp } from "../apps/session-app.ts";
import type { TestSuite } from "../apps/test-suite.ts";
import type { Changes } from "../changes/changes.ts";
import { Merges } from "../export/merges.ts";
import { PullDrafts } from "../export/pull-drafts.ts";
import { PullFeedback } from "../export/pull-feedback.ts";
import { PullWatch } from "../export/pull-watch.ts";
import { SessionExports } from "../export/session-exports.ts";
import { ExportStore } from "../export/state.ts";
import { Updates } from "../export/updates.ts";
import type { HostLink } from "../host/host-link.ts";
import type { HostJobs } from "../host/jobs.ts";
import type { Clients } from "../sockets/clients.ts";
import type { CommentStore } from "../storage/comment-store.ts";
import type { MessageLog } from "../storage/message-log.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { Inbox } from "../turns/inbox.ts";

type Deps = {
  sessionId: string;
  history: VersionHistory;
  changes: Changes;
  log: MessageLog;
  queue: TurnQueue;
  comments: CommentStore;
  clients: Clients;
  link: HostLink;
  jobs: HostJobs;
  app: SessionApp;
  tests: TestSuite;
  ask: Inbox["ask"];
  exists(): boolean;
  share(userId: string, versionIds: number[]): Promise<string | undefined>;
};

/** Builds the components that take a session's work to a repository, and bring the team's back. */
export function assembleExports(kv: SyncKvStorage, { tests, ...given }: Deps) {
  const deps = { ...given, store: new ExportStore(kv, given.exists) };
  const merges = new Merges({
    ...deps,
    app: () => deps.app.object(),
    handOverTests: (versionId, held) => tests.handOver(versionId, held),
  });
  const drafts = new PullDrafts(deps);
  const updates = new Updates(kv, deps);
  const pulls: PullWatch = new PullWatch(kv, { ...deps, merges, drafts, isExporting: () => exports.isRunning });
  const feedback = new PullFeedback({ ...deps, pulls });
  const exports = new SessionExports({
    ...deps,
    merges,
    drafts,
    updates,
    pulls,
    feedback,
    tests: () => tests.ofChanges(),
    testUsers: async () => (await deps.app.object()).testUsers(),
  });
  return { exports, drafts, pulls, updates };
}
