import { DurableObject } from "cloudflare:workers";
import { eraseOnHost } from "../host/client.ts";
import { upgradeOrRefuse } from "../http/sockets.ts";
import { AppError, decodeJson } from "../protocol/errors.ts";
import { PING_TEXT, PONG_TEXT } from "../protocol/frames.ts";
import type { OutgoingMessage } from "../protocol/messages.ts";
import { sessionNotFound } from "../sessions/queries.ts";
import { ADMISSION_HEADER, Admission } from "./admission.ts";
import { greetClient, receiveFromClient, signedOut } from "./client-socket.ts";
import { greetHost, hostSocketClosed, receiveFromHost } from "./host-socket.ts";
import type { ServerAction } from "./server-control.ts";
import { Session, SessionInfo } from "./session.ts";

const staleLease = () => new AppError("conflict", "Another host has taken over this session.");

/** Accepts sockets and calls for one session, and hands them to its parts. */
export class SessionObject extends DurableObject {
  /** Undefined before creation and after deletion, when nothing may be written. */
  private existing: Session | undefined;

  constructor(ctx: DurableObjectState, env: Cloudflare.Env) {
    super(ctx, env);
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair(PING_TEXT, PONG_TEXT));
    const info = SessionInfo.optional().parse(ctx.storage.kv.get("info"));
    this.existing = info && new Session(ctx, info);
  }

  private get session(): Session {
    if (!this.existing) throw sessionNotFound();
    return this.existing;
  }

  create(info: SessionInfo) {
    this.ctx.storage.kv.put("info", info);
    this.existing = new Session(this.ctx, info);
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

  messages() {
    return this.session.log.after(0);
  }

  versions() {
    return this.session.history.all();
  }

  send(message: OutgoingMessage, requestId?: string) {
    return this.session.send(message, requestId).message;
  }

  retryTurn(turnId: string) {
    this.session.retry(turnId);
    return this.session.turns.state();
  }

  stopTurn() {
    this.session.turns.stop();
    return this.session.turns.state();
  }

  /** `wake` is for someone who is looking at this session, as against listing it. */
  serverStatus({ wake }: { wake: boolean }) {
    if (wake) this.session.inBackground(this.session.server.wake());
    return this.session.server.status();
  }

  async controlServer(action: ServerAction) {
    const { server } = this.session;
    server.control(action);
    await server.wake();
    return server.status();
  }

  /** For a question that only a host with the workspace open can answer. */
  attachHost() {
    return this.session.link.attach();
  }

  /** Frees the processes and the disk, unless a turn is using them. */
  async cleanUp(): Promise<boolean> {
    const { turns, server, info } = this.session;
    if (turns.runningTurnId) return false;
    server.control("stop");
    this.session.releaseHost();
    // Holds back a new message, whose fresh workspace the host would otherwise erase.
    await this.ctx.blockConcurrencyWhile(() => eraseOnHost(info.id));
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
      if (admission.channel === "host") this.checkLease(admission.lease);
      const isNewRun = admission.channel === "host" && session.link.admit(admission);
      const { 0: client, 1: socket } = new WebSocketPair();
      this.ctx.acceptWebSocket(socket, [admission.channel]);
      socket.serializeAttachment(admission);
      if (admission.channel === "host") greetHost(session, isNewRun);
      else greetClient(session, socket, admission);
      return new Response(null, { status: 101, webSocket: client });
    });
  }

  override webSocketMessage(socket: WebSocket, data: string | ArrayBuffer) {
    if (!this.existing) return;
    const admission = Admission.parse(socket.deserializeAttachment());
    if (admission.channel === "host") receiveFromHost(this.existing, admission, data);
    else receiveFromClient(this.existing, socket, admission, data);
  }

  override webSocketClose(socket: WebSocket) {
    const admission = Admission.parse(socket.deserializeAttachment());
    socket.close();
    if (this.existing && admission.channel === "host") hostSocketClosed(this.existing, admission);
  }

  override webSocketError(socket: WebSocket) {
    this.webSocketClose(socket);
  }

  override alarm() {
    this.existing?.turns.watch();
  }
}
