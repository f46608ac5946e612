import { DurableObject } from "cloudflare:workers";
import { isListed, sessionNotFound } from "../db/sessions.ts";
import { cleanUpOnHost, eraseOnHost } from "../host/client.ts";
import { staleLease } from "../host/host-link.ts";
import type { ServerAction } from "../host/server-control.ts";
import { inBackground } from "../lib/log.ts";
import { MINUTE_MS } from "../lib/time.ts";
import type { SettingsChange } from "../projects/project-store.ts";
import type { FormAnswer } from "../protocol/asks.ts";
import { AppError, decodeJson } from "../protocol/errors.ts";
import type { GitHubExportRequest } from "../protocol/export.ts";
import { PING_TEXT, PONG_TEXT } from "../protocol/frames.ts";
import type { Guidance } from "../protocol/guidance.ts";
import type { ImportRequest, StoredAttachment } from "../protocol/host.ts";
import type { MessageRange, OutgoingMessage, Place } from "../protocol/messages.ts";
import type { VersionVerb } from "../protocol/sessions.ts";
import type { FoundSetUp } from "../protocol/set-up.ts";
import { ADMISSION_HEADER, Admission } from "../sockets/admission.ts";
import { upgradeOrRefuse } from "../sockets/upgrade.ts";
import { deleteSessionBlobs } from "../storage/blobs.ts";
import { type SessionCopy, type SessionInfo, sessionValues } from "../storage/session-values.ts";
import { signedOut } from "./client-socket.ts";
import { assembleSession, type SessionParts } from "./session-parts.ts";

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
    this.existing = info && assembleSession(ctx, info);
  }

  private get session(): SessionParts {
    if (!this.existing) throw sessionNotFound();
    return this.existing;
  }

  create(info: SessionInfo, copy?: SessionCopy) {
    void this.ctx.storage.setAlarm(Date.now() + MAX_CREATION_MS);
    this.values.isUnlisted.set(true);
    this.values.info.set(info);
    this.existing = assembleSession(this.ctx, info);
    if (!copy) return;
    for (const version of copy.versions) this.existing.history.add(version);
    for (const project of copy.projects) this.existing.projects.paste(project);
    this.existing.guidance.set(copy.guidance);
  }

  /** Ends the creation, and starts the server. */
  async listed() {
    if (!this.session.turns.runningTurnId) void this.ctx.storage.deleteAlarm();
    this.values.isUnlisted.set(undefined);
    await this.controlServer("start");
  }

  copyUpTo(versionId: number): SessionCopy {
    const { history, projects, guidance, info } = this.session;
    const versions = history
      .upTo(history.require(versionId).id)
      .map((old) => ({ ...old, set_aside: old.set_aside && old.id !== versionId }));
    return { template: info.template, versions, guidance: guidance.get(), projects: projects.copyUpTo(versionId) };
  }

  async destroy() {
    const session = this.existing;
    if (!session) return;
    this.existing = undefined;
    session.clients.disconnect(sessionNotFound());
    session.link.abandonRun();
    await eraseOnHost(session.info.id);
    await this.ctx.storage.deleteAll();
  }

  messages(range: MessageRange) {
    return this.session.log.range(range);
  }

  openScenarios() {
    return this.session.openScenarios();
  }

  guidance() {
    return this.session.guidance.get();
  }

  changeGuidance({ notes, protected_paths }: Partial<Guidance>) {
    const old = this.guidance();
    this.session.guidance.set({ notes: notes ?? old.notes, protected_paths: protected_paths ?? old.protected_paths });
    return this.guidance();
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

  versions() {
    return this.session.history.all();
  }

  send(message: OutgoingMessage, requestId?: string) {
    return this.session.inbox.send(message, requestId).message;
  }

  answerForm(messageId: string, answer: FormAnswer) {
    return this.session.asks.answerForm(messageId, answer);
  }

  retryTurn(turnId: string, place: Place) {
    this.session.inbox.retry(turnId, place);
    return this.session.turns.state();
  }

  withdrawTurn(turnId: string) {
    this.session.inbox.withdraw(turnId);
    return this.session.turns.state();
  }

  isTurnOpen(turnId: string) {
    return this.session.queue.find(turnId)?.ended === 0;
  }

  actOnVersion(verb: VersionVerb, versionId: number, place: Place) {
    return this.session.inbox.actOnVersion(verb, versionId, place);
  }

  async startImport(request: ImportRequest, gitToken?: string) {
    const keepToken = await this.session.projects.sealImportToken(gitToken);
    return this.session.inbox.import(request, keepToken);
  }

  async prepareDownload() {
    return this.session.exports.prepareDownload((await this.projectSettings()).env_names);
  }

  baseCommit() {
    return this.session.exports.baseCommit();
  }

  exportStatus() {
    return this.session.exports.status();
  }

  exportToGitHub(token: string, request: GitHubExportRequest) {
    return this.session.exports.startGitHubExport(token, request);
  }

  async requestUpdate(token?: string) {
    await this.session.updates.prepare(token);
    return this.session.inbox.ask({ content: "Update from repository", task: { type: "update", resolve: false } });
  }

  async tokenForUpdate(url: string) {
    return this.session.queue.runningTask()?.type === "update" ? this.session.updates.tokenFor(url) : undefined;
  }

  projectSettings() {
    return this.session.projects.forOwner();
  }

  changeProjectSettings(change: SettingsChange) {
    return this.session.projects.change(change);
  }

  launchSettings(project?: number) {
    return this.session.projects.forHost(project);
  }

  adoptVariables(found: Record<string, string>) {
    return this.session.projects.adoptVariables(found);
  }

  adoptSetUp(found: FoundSetUp) {
    return this.session.projects.adoptSetUp(found);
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

  disconnectClients(onlySignInId?: string) {
    this.existing?.clients.disconnect(signedOut(), onlySignInId);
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
  }

  override webSocketError(socket: WebSocket) {
    this.webSocketClose(socket);
  }

  override async alarm() {
    const id = this.existing?.info.id;
    if (!id || !this.values.isUnlisted.get() || (await isListed(id))) return this.existing?.turns.watch();
    await deleteSessionBlobs(id);
    await this.destroy();
  }
}
