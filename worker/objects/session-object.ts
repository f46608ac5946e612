import { DurableObject } from "cloudflare:workers";
import { isListed, sessionNotFound } from "../db/sessions.ts";
import { cleanUpOnHost, eraseOnHost } from "../host/client.ts";
import { staleLease } from "../host/host-link.ts";
import type { ServerAction } from "../host/server-control.ts";
import { inBackground } from "../lib/log.ts";
import { MINUTE_MS } from "../lib/time.ts";
import { createSchema, isMigrated, loadSnapshot, migrate } from "../migrations/run.ts";
import type { Snapshot } from "../migrations/snapshot.ts";
import type { SettingsChange } from "../projects/settings-store.ts";
import type { FormAnswer } from "../protocol/asks.ts";
import type { StoredAttachment } from "../protocol/checkpoints.ts";
import { AppError, decodeJson } from "../protocol/errors.ts";
import type { ExportFormat, GitHubExportRequest } from "../protocol/export.ts";
import { PING_TEXT, PONG_TEXT } from "../protocol/frames.ts";
import type { Guidance } from "../protocol/guidance.ts";
import type { MessageRange, OutgoingMessage, Place } from "../protocol/messages.ts";
import type { VersionVerb } from "../protocol/sessions.ts";
import type { FoundSetUp } from "../protocol/set-up.ts";
import type { Actor, Role } from "../protocol/team.ts";
import type { ImportTask } from "../protocol/turns.ts";
import { ADMISSION_HEADER, Admission } from "../sockets/admission.ts";
import { upgradeOrRefuse } from "../sockets/upgrade.ts";
import { deleteAllBlobs } from "../storage/blobs.ts";
import { type SessionContents, type SessionInfo, sessionValues } from "../storage/session-values.ts";
import { signedOut } from "./client-socket.ts";
import { copyUpTo, enforceRole, replaceReviewLink, upstreamToken, versionOfApp, workOf } from "./session-for-app.ts";
import { assembleSession, type SessionParts } from "./session-parts.ts";
import { SiteCalls } from "./site-calls.ts";

/** Longer than copying the largest project takes. A session that is still unlisted by then has lost its request. */
const MAX_CREATION_MS = 15 * MINUTE_MS;

/** Accepts sockets and calls for one session, and hands them to its parts. */
export class SessionObject extends DurableObject {
  private readonly values = sessionValues(this.ctx.storage.kv);
  /** Undefined before creation and after deletion, when nothing may be written. */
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

  /** Fills a new object with storage of any format, and migrates that. One that exists is left as it is. */
  async restore(info: SessionInfo, snapshot: Snapshot) {
    if (this.values.info.get()) return;
    loadSnapshot(this.ctx.storage, snapshot);
    this.values.info.set(info);
    await this.migrate(info);
  }

  private get session(): SessionParts {
    if (!this.existing) throw sessionNotFound();
    return this.existing;
  }

  create(info: SessionInfo, appId: string, { versions = [], start, data }: SessionContents = {}) {
    void this.ctx.storage.setAlarm(Date.now() + MAX_CREATION_MS);
    createSchema(this.ctx.storage);
    this.values.isUnlisted.set(true);
    this.values.info.set(info);
    this.existing = assembleSession(this.ctx, info);
    for (const version of versions) this.existing.history.add(version);
    if (data) this.existing.appData.replace(data);
    this.values.appId.set(appId);
    this.values.start.set(start);
  }

  /** Ends the creation, and starts the server. */
  async listed() {
    if (!this.session.turns.runningTurnId) void this.ctx.storage.deleteAlarm();
    this.values.isUnlisted.set(undefined);
    await this.controlServer("start");
  }

  copyUpTo(versionId: number) {
    return copyUpTo(this.session, versionId);
  }

  isBlank() {
    return this.session.inbox.isBlank();
  }

  appId() {
    return this.session.app.id();
  }

  versionOfApp(versionId?: number) {
    return versionOfApp(this.session, versionId);
  }

  standing() {
    return workOf(this.session);
  }

  async watchPull(userId: string, purpose: "list" | "watch" | "now") {
    const { feedback, pulls } = this.session;
    return feedback.present(await pulls.look(userId, purpose));
  }

  draftPull(actor: Actor, mayAskCodex: boolean) {
    return this.session.exports.draft(actor, mayAskCodex);
  }

  addressPullItem(actor: Actor, itemId: string) {
    return this.session.feedback.address(actor, itemId);
  }

  async enforceRole(userId: string, role: Role | null, endedLabel?: string) {
    if (this.existing) await enforceRole(this.existing, userId, role, endedLabel);
  }

  async replaceReviewLink(leaver: string) {
    return this.existing !== undefined && replaceReviewLink(this.existing, leaver);
  }

  /** Open tabs then fetch the session and its app again. */
  announceChange() {
    this.existing?.clients.toChat({ type: "session_changed", data: {} });
  }

  /** Undefined unless this turn is running. */
  actingUserId(turnId: string) {
    const running = this.session.queue.running();
    return running?.id === turnId ? running.author.id : undefined;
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

  messages(range: MessageRange) {
    return this.session.log.range(range);
  }

  openScenarios() {
    return this.session.openScenarios();
  }

  async guidance(): Promise<Guidance> {
    return (await this.session.app.object()).guidance();
  }

  async changeGuidance(change: Partial<Guidance>): Promise<Guidance> {
    return (await this.session.app.object()).changeGuidance(change);
  }

  addAttachment(attachment: StoredAttachment) {
    return this.session.attachments.add(attachment);
  }

  attachment(id: string) {
    return this.session.attachments.require(id);
  }

  pictures(versionId: number) {
    return this.session.history.checkOf(versionId)?.pictures ?? [];
  }

  review() {
    return this.session.review();
  }

  sites() {
    return new SiteCalls(this.session);
  }

  versions() {
    return this.session.history.all();
  }

  send(actor: Actor, message: OutgoingMessage, requestId?: string) {
    return this.session.inbox.send(actor, message, requestId).message;
  }

  answerForm(actor: Actor, messageId: string, answer: FormAnswer) {
    return this.session.asks.answerForm(actor, messageId, answer);
  }

  retryTurn(actor: Actor, turnId: string, place: Place) {
    this.session.inbox.retry(actor, turnId, place);
    return this.session.turns.state();
  }

  withdrawTurn(turnId: string) {
    this.session.inbox.withdraw(turnId);
    return this.session.turns.state();
  }

  isTurnOpen(turnId: string) {
    return this.session.queue.find(turnId)?.ended === 0;
  }

  actOnVersion(actor: Actor, verb: VersionVerb, versionId: number, place: Place) {
    return this.session.inbox.actOnVersion(actor, verb, versionId, place);
  }

  async startImport(actor: Actor, task: ImportTask, gitToken?: string) {
    const keepToken = await this.session.importing.sealToken(gitToken);
    return this.session.inbox.import(actor, task, keepToken);
  }

  async prepareDownload(actor: Actor, format: ExportFormat) {
    return this.session.exports.prepareDownload(actor, format, (await this.projectSettings()).env_names);
  }

  baseCommit() {
    return this.session.exports.baseCommit();
  }

  exportStatus() {
    return this.session.exports.status();
  }

  exportToGitHub(exporterId: string, token: string, request: GitHubExportRequest) {
    return this.session.exports.startGitHubExport(exporterId, token, request);
  }

  async requestUpdate(actor: Actor, token?: string) {
    await this.session.updates.prepare(actor.id, token);
    await this.session.pulls.look(actor.id, "now");
    return this.session.inbox.ask(actor, {
      content: "Update from repository",
      task: { type: "update", resolve: false },
    });
  }

  upstreamToken(url: string) {
    return upstreamToken(this.session, url);
  }

  projectSettings() {
    return this.session.app.settings();
  }

  changeProjectSettings(change: SettingsChange) {
    return this.session.app.changeSettings(change);
  }

  launchSettings() {
    return this.session.app.launchSettings();
  }

  adoptVariables(found: Record<string, string>) {
    return this.session.importing.keepVariables(found);
  }

  adoptSetUp(found: FoundSetUp) {
    return this.session.app.adoptSetUp(found);
  }

  stopTurn(turnId?: string) {
    this.session.turns.stop(turnId);
    return this.session.turns.state();
  }

  /** A list leaves the session be, a poll brings back a lost host, and a visit also ends a sleep. */
  serverStatus(purpose: "list" | "poll" | "visit") {
    if (purpose === "visit") this.session.server.watched();
    if (purpose === "poll") void this.session.server.wake({ evenIfAsleep: false });
    return this.session.server.status();
  }

  controlServer(action: ServerAction) {
    return this.session.controlServer(action);
  }

  /** After the app's settings have changed. A server that was stopped on purpose stays so. */
  async restartIfLive() {
    const { link, server } = this.session;
    if (link.isConnected && server.status().status !== "stopped") await this.controlServer("restart");
  }

  /** For a question that only a host with the workspace open can answer. */
  attachHost() {
    return this.session.link.attach();
  }

  attachIdleHost() {
    if (this.session.turns.runningTurnId)
      throw new AppError("conflict", "A change is under way. Try again when it has finished.");
    return this.attachHost();
  }

  /** For a load balancer that does not find the host that holds the session. Moving a turn would run it again. */
  followBalancer() {
    const { turns, server, link, info } = this.session;
    if (!turns.runningTurnId && server.status().running) inBackground(info.id, link.attachAgain());
  }

  /** Frees the processes and the disk, unless a turn is using them. */
  async cleanUp(): Promise<boolean> {
    const { turns, server, info } = this.session;
    if (turns.runningTurnId) return false;
    server.control("stop");
    server.releaseHost();
    // Holds back a new message, whose fresh workspace the host would otherwise erase.
    await this.ctx.blockConcurrencyWhile(() => cleanUpOnHost(info.id));
    return true;
  }

  /** `endedLabel` is the user's preview address, if that has ended too. Their other tabs then fetch the new one. */
  signOut(userId: string, onlySignInId: string | undefined, endedLabel: string | undefined) {
    if (!this.existing) return;
    const { clients, sharing } = this.existing;
    clients.disconnect(
      signedOut(),
      ({ actor, signInId }) => actor.id === userId && signInId === (onlySignInId ?? signInId),
    );
    if (!endedLabel) return;
    clients.disconnect(undefined, ({ actor, channel }) => actor.id === userId && channel === "preview");
    sharing.end(endedLabel);
  }

  /** Returns the running turn's id. */
  checkLease(lease: number) {
    if (!this.session.link.holdsLease(lease)) throw staleLease();
    return this.session.turns.runningTurnId;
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
      return this.existing?.importing.finish();
    }
    await deleteAllBlobs(id);
    await this.destroy();
  }
}
