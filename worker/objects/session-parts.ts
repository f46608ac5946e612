import { FirstVersion } from "../apps/first-version.ts";
import { SessionApp } from "../apps/session-app.ts";
import { SessionImport } from "../apps/session-import.ts";
import { TestSuite } from "../apps/test-suite.ts";
import { Changes } from "../changes/changes.ts";
import { HostLink } from "../host/host-link.ts";
import { HostJobs } from "../host/jobs.ts";
import { ServerControl } from "../host/server-control.ts";
import { inBackground } from "../lib/log.ts";
import { StoredAppData } from "../projects/stored-app-data.ts";
import { SCENARIOS } from "../protocol/api/demos.ts";
import type { ServerAction } from "../protocol/api/preview.ts";
import type { BlobRef } from "../protocol/host/checkpoints.ts";
import { Comments } from "../review/comments.ts";
import { ReviewFacet } from "../review/review-facet.ts";
import { SharedChanges } from "../review/shared-changes.ts";
import { Sharing } from "../review/sharing.ts";
import { SiteBuilds } from "../sites/builds.ts";
import { Offers } from "../sites/offers.ts";
import { Publishing } from "../sites/publishing.ts";
import { Clients } from "../sockets/clients.ts";
import { AttachmentStore } from "../storage/attachment-store.ts";
import { deleteBlob } from "../storage/blobs.ts";
import { CommentStore } from "../storage/comment-store.ts";
import { MessageLog } from "../storage/message-log.ts";
import { RetiredBlobs } from "../storage/retired-blobs.ts";
import { ReviewTexts } from "../storage/review-texts.ts";
import { type SessionInfo, sessionValues } from "../storage/session-values.ts";
import type { Transact } from "../storage/stored.ts";
import { type Turn, TurnQueue } from "../storage/turn-queue.ts";
import { VersionHistory } from "../storage/version-history.ts";
import { Asks } from "../turns/asks.ts";
import { CheckUpdates } from "../turns/check-updates.ts";
import { Inbox } from "../turns/inbox.ts";
import { kindOf } from "../turns/kinds.ts";
import { endTurn } from "../turns/turn-end.ts";
import { requestFor } from "../turns/turn-request.ts";
import { TurnRunner } from "../turns/turn-runner.ts";
import { ClientSocket } from "./client-socket.ts";
import { assembleExports } from "./export-parts.ts";
import { HostSocket } from "./host-socket.ts";

/** Builds one session's components and wires them together. Their state is in storage, so eviction loses nothing. */
export function assembleSession(ctx: DurableObjectState, info: SessionInfo) {
  const { storage } = ctx;
  const { sql, kv } = storage;
  const { id: sessionId, template } = info;

  const { memory, appId, start, tests: ownTests, info: storedInfo } = sessionValues(kv);
  const exists = () => storedInfo.get() !== undefined;
  const log = new MessageLog(sql);
  const queue = new TurnQueue(sql);
  const history = new VersionHistory(sql);
  const changes = new Changes({ history, log });
  const attachments = new AttachmentStore(sql);
  const comments = new CommentStore(sql, kv);
  const transact: Transact = (work) => storage.transactionSync(work);
  const isDemo = () => template === "airbnb-clone" && !history.source();
  const openScenarios = () => {
    const applied = log.appliedScenarios();
    return isDemo() ? SCENARIOS.map(({ name }) => name).filter((name) => !applied.includes(name)) : [];
  };
  const retired = new RetiredBlobs(storage);
  const discard = (blob: BlobRef) => inBackground(sessionId, retired.add(sessionId, blob));
  // Storage is flushed first, because a file must outlive every stored reference to it.
  const erase = (blob: BlobRef) =>
    inBackground(
      sessionId,
      storage.sync().then(() => deleteBlob(sessionId, blob)),
    );

  const clients = new Clients(ctx);
  const link: HostLink = new HostLink(ctx, sessionId, () => ({
    isNewDemo: isDemo() && !history.currentId(),
    isOverdue: turns.isOverdue,
  }));
  const jobs = new HostJobs(link);
  const server = new ServerControl(kv, info, link, clients);
  const keptBack = (): string[] => publishing.keptBack;
  const sharing = new Sharing(kv, sessionId, link, keptBack);
  const importing = new SessionImport(kv, { sessionId, appId, queue, server, clients });
  const app = new SessionApp({ sessionId, appId, queue, importing, jobs });
  const tests = new TestSuite({ own: ownTests, history, changes, app, jobs });
  const firstVersion = new FirstVersion({ start, history, log, clients, app, discard });
  const appData = new StoredAppData(kv, { log, clients, discard });
  const ask: Inbox["ask"] = (actor, request) => inbox.ask(actor, request);
  const { exports, drafts, pulls, updates } = assembleExports(kv, {
    sessionId,
    history,
    changes,
    log,
    queue,
    comments,
    clients,
    link,
    jobs,
    app,
    tests,
    exists,
    ask,
    share: (userId, versionIds) => review().shareVersions(userId, versionIds),
  });
  const builds: SiteBuilds = new SiteBuilds(kv, {
    sessionId,
    history,
    jobs,
    discard,
    exists,
    settings: () => app.launchSettings(),
    inUse: () => publishing.indexId,
  });
  const publishing = new Publishing(kv, { sessionId, builds, history, exists });
  const offers = new Offers(kv, sessionId, keptBack, retired);

  const checks = new CheckUpdates({ history, log, queue, link });
  const controlServer = async (action: ServerAction) => {
    server.control(action);
    await server.wake({ evenIfAsleep: true });
    // A restart follows each settings change, and the project's checks depend on the settings.
    checks.askForRuns(action === "restart");
    return server.status();
  };
  const asks = new Asks({ log, queue, app, link, clients, restartServer: () => controlServer("restart") });
  const kind = (turn: Turn) =>
    kindOf({ sessionId, history, changes, importing, appData, updates, drafts, app, discard, erase }, turn);
  const recording = { sessionId, link, log, queue, history, checks, memory, clients, transact, openScenarios, discard };
  const turns: TurnRunner = new TurnRunner({
    sessionId,
    queue,
    link,
    server,
    clients,
    lastSeq: () => log.lastSeq(),
    setAlarm: (time) => void storage.setAlarm(time),
    refusalOf: (turn) => kind(turn).refusal?.(),
    requestFor: (turn) => requestFor({ history, changes, memory, attachments }, turn, kind(turn)),
    record: (turn, end) => endTurn(recording, turn, kind(turn), end),
  });
  const isStarting = () => firstVersion.pending !== undefined;
  const inbox: Inbox = new Inbox({
    log,
    queue,
    history,
    changes,
    attachments,
    turns,
    asks,
    server,
    clients,
    transact,
    isDemo,
    isStarting,
  });

  function review(): ReviewFacet {
    const texts = new ReviewTexts(sql, kv);
    return new ReviewFacet({
      sharing,
      texts,
      history,
      server,
      app,
      offers,
      store: comments,
      changes: new SharedChanges({ sessionId, texts, sharing, comments, history, changes }),
      comments: new Comments({ store: comments, history, log, queue, clients, changes, ask }),
    });
  }

  return {
    info,
    log,
    queue,
    history,
    changes,
    attachments,
    clients,
    link,
    jobs,
    server,
    sharing,
    app,
    tests,
    ownTests,
    firstVersion,
    importing,
    appData,
    retired,
    updates,
    pulls,
    exports,
    turns,
    inbox,
    asks,
    controlServer,
    openScenarios,
    comments,
    builds,
    publishing,
    offers,
    review,
    clientSocket: new ClientSocket({ sessionId, log, history, inbox, turns, server, link, clients }),
    hostSocket: new HostSocket({
      template,
      history,
      firstVersion,
      memory,
      appData,
      link,
      jobs,
      server,
      sharing,
      turns,
      asks,
      checks,
      clients,
    }),
  };
}

export type SessionParts = ReturnType<typeof assembleSession>;
