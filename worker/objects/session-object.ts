import { DurableObject } from "cloudflare:workers";
import { backUpObject } from "../backup/objects.ts";
import { isListed, sessionNotFound } from "../db/sessions.ts";
import { cleanUpOnHost, eraseOnHost } from "../host/client.ts";
import { MINUTE_MS } from "../lib/time.ts";
import { waitAtMost } from "../lib/waiting.ts";
import { createSchema, isMigrated, loadSnapshot, migrate } from "../migrations/run.ts";
import type { Snapshot } from "../migrations/snapshot.ts";
import { PING_TEXT, PONG_TEXT } from "../protocol/api/frames.ts";
import { decodeJson } from "../protocol/common/errors.ts";
import { STORE_ON_STOP_MS } from "../protocol/host/calls.ts";
import { Unit } from "../protocol/operator/backup.ts";
import { ADMISSION_HEADER, Admission } from "../sockets/admission.ts";
import { upgradeOrRefuse } from "../sockets/upgrade.ts";
import { deleteAllBlobs } from "../storage/blobs.ts";
import { type SessionContents, SessionInfo, sessionValues } from "../storage/session-values.ts";
import { ChatFacet } from "./chat-facet.ts";
import { HostFacet } from "./host-facet.ts";
import { ServerFacet } from "./server-facet.ts";
import { assembleSession, type SessionParts } from "./session-parts.ts";
import { SitesFacet } from "./sites-facet.ts";
import { TeamFacet } from "./team-facet.ts";
import { VersionsFacet } from "./versions-facet.ts";
import { summariseWork } from "./work-summary.ts";

/** This exceeds the time to copy the largest project. If a session is still unlisted then, its creation has failed. */
const MAX_CREATION_MS = 15 * MINUTE_MS;

/** Owns one session: it creates, migrates and deletes it, accepts its sockets, and hands out its facets. */
export class SessionObject extends DurableObject {
  private readonly values = sessionValues(this.ctx.storage.kv);
  /** This is undefined before creation and after deletion, when nothing may be written. */
  private existing: SessionParts | undefined;

  constructor(ctx: DurableObjectState, env: Cloudflare.Env) {
    super(ctx, env);
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair(PING_TEXT, PONG_TEXT));
    const info = this.values.info.get();
    if (!info) return;
    if (isMigrated(ctx.storage)) this.existing = assembleSession(ctx, info);
    else void this.migrate(info);
  }

  private migrate(info: SessionInfo) {
    return this.ctx.blockConcurrencyWhile(async () => {
      await migrate(this.ctx.storage, info.id);
      this.existing = assembleSession(this.ctx, info);
    });
  }

  /** Loads a snapshot of any format into a new object and migrates it. An existing session is left unchanged. */
  async restore(info: SessionInfo, snapshot: Snapshot) {
    if (this.values.info.get()) return;
    loadSnapshot(this.ctx.storage, snapshot);
    this.values.info.set(info);
    await this.migrate(info);
  }

  /** The app's data is first stored as it is now, unless that would have to wait for a turn. */
  async backUp() {
    await this.storeData();
    const { appData, turns, link } = this.existing ?? {};
    const warning = appData?.backupWarning(Boolean(turns?.runningTurnId && link?.isConnected));
    return backUpObject(this.ctx, "session", this.ctx.id.name ?? "", warning);
  }

  /** The session is asleep afterwards, and no host that ran it before can claim it. */
  async restoreBackup(body: Response) {
    const snapshot = Unit.shape.object.parse(await body.json());
    await this.restore(SessionInfo.parse(new Map(snapshot.values).get("info")), snapshot);
    this.session.link.outbidEarlierLeases();
    this.session.server.sleep();
  }

  /** Carries on with the turn, the import and the deletions that a restored session was waiting for. */
  resume() {
    return this.ctx.storage.setAlarm(Date.now());
  }

  private async storeData() {
    if (this.existing?.link.isConnected && !this.existing.turns.runningTurnId)
      await waitAtMost(STORE_ON_STOP_MS, Promise.allSettled([this.existing.jobs.run("store_data", {})]));
  }

  private get session(): SessionParts {
    if (!this.existing) throw sessionNotFound();
    return this.existing;
  }

  create(info: SessionInfo, appId: string, { versions = [], start, data, tests }: SessionContents = {}) {
    void this.ctx.storage.setAlarm(Date.now() + MAX_CREATION_MS);
    createSchema(this.ctx.storage);
    this.values.isUnlisted.set(true);
    this.values.info.set(info);
    this.existing = assembleSession(this.ctx, info);
    for (const version of versions) this.existing.history.add(version);
    if (data) this.existing.appData.replace(data);
    if (tests) this.values.tests.set(tests);
    this.values.appId.set(appId);
    this.values.start.set(start);
  }

  /** Completes the creation once the session is listed in D1, and starts the server. */
  async listed() {
    if (!this.session.turns.runningTurnId) void this.ctx.storage.deleteAlarm();
    this.values.isUnlisted.set(undefined);
    await this.session.controlServer("start");
  }

  async destroy() {
    const session = this.existing;
    if (!session) return;
    this.existing = undefined;
    session.clients.disconnect(sessionNotFound());
    session.link.abandonRun();
    await session.importing.close();
    await session.app.eraseIfUnlisted();
    await eraseOnHost(session.info.id);
    await this.ctx.storage.deleteAll();
  }

  /** Frees the processes and the disk, unless a turn is using them. */
  async cleanUp(): Promise<boolean> {
    const { turns, server, info } = this.session;
    // A host that has been released can no longer store the app's data.
    await this.storeData();
    if (turns.runningTurnId) return false;
    server.control("stop");
    server.releaseHost();
    // New messages are blocked meanwhile, or the host could erase the workspace that one has just opened.
    await this.ctx.blockConcurrencyWhile(() => cleanUpOnHost(info.id));
    return true;
  }

  app() {
    return this.session.app;
  }

  chat() {
    return new ChatFacet(this.session);
  }

  exports() {
    return this.session.exports;
  }

  host() {
    return new HostFacet(this.session);
  }

  review() {
    return this.session.review();
  }

  server() {
    return new ServerFacet(this.session);
  }

  sites() {
    return new SitesFacet(this.session);
  }

  team() {
    return new TeamFacet(this.existing);
  }

  versions() {
    return new VersionsFacet(this.session);
  }

  summariseWork() {
    return summariseWork(this.session);
  }

  override fetch(request: Request) {
    return upgradeOrRefuse(request, async () => {
      const { session } = this;
      const admission = decodeJson(Admission, request.headers.get(ADMISSION_HEADER) ?? "");
      const isNewRun = admission.channel === "host" && session.link.admit(admission);
      const { 0: client, 1: socket } = new WebSocketPair();
      this.ctx.acceptWebSocket(socket, [admission.channel]);
      socket.serializeAttachment(admission);
      if (admission.channel === "host") session.hostSocket.greet(isNewRun);
      else session.clientSocket.greet(socket, admission);
      return new Response(null, { status: 101, webSocket: client });
    });
  }

  override webSocketMessage(socket: WebSocket, data: string | ArrayBuffer) {
    if (!this.existing) return;
    const admission = Admission.parse(socket.deserializeAttachment());
    if (admission.channel === "host") this.existing.hostSocket.receive(admission, data);
    else this.existing.clientSocket.receive(socket, admission, data);
  }

  override webSocketClose(socket: WebSocket) {
    const admission = Admission.parse(socket.deserializeAttachment());
    socket.close();
    if (admission.channel === "host") this.existing?.hostSocket.closed(admission);
    if (admission.channel === "chat") this.existing?.clients.announcePresence(admission.actor.id);
  }

  override webSocketError(socket: WebSocket) {
    this.webSocketClose(socket);
  }

  override async alarm() {
    const id = this.existing?.info.id;
    if (!id || !this.values.isUnlisted.get() || (await isListed(id))) {
      this.existing?.turns.watch();
      await this.existing?.importing.finish();
      return this.existing?.retired.sweep();
    }
    await deleteAllBlobs(id);
    await this.destroy();
  }
}
