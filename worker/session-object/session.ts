import * as z from "zod";
import { logError } from "../log.ts";
import { AppError } from "../protocol/errors.ts";
import { Conversation } from "../protocol/host.ts";
import type { Message, OutgoingMessage } from "../protocol/messages.ts";
import { Template } from "../protocol/sessions.ts";
import { Clients, frameOf } from "./clients.ts";
import { HostLink } from "./host-link.ts";
import { MessageLog } from "./message-log.ts";
import { ServerControl } from "./server-control.ts";
import { migrate, Stored } from "./storage.ts";
import { TurnQueue } from "./turn-queue.ts";
import { TurnRunner } from "./turn-runner.ts";
import { intentOfTypedText } from "./typed-intent.ts";
import { VersionHistory } from "./version-history.ts";

export const SessionInfo = z.object({ id: z.string(), template: Template, previewLabel: z.string() });
export type SessionInfo = z.infer<typeof SessionInfo>;

/** What Codex knows: its conversation, and the last version that existed when it worked. */
const CodexMemory = z.object({ conversation: Conversation.optional(), seenVersionId: z.number() });

/** Puts together the parts of one existing session. All of their state is in storage, so eviction loses nothing. */
export class Session {
  readonly log;
  readonly queue;
  readonly history;
  readonly memory;
  readonly clients;
  readonly link;
  readonly server;
  readonly turns: TurnRunner;

  constructor(
    readonly ctx: DurableObjectState,
    readonly info: SessionInfo,
  ) {
    const { sql, kv } = ctx.storage;
    migrate(ctx.storage);
    this.log = new MessageLog(sql);
    this.queue = new TurnQueue(sql);
    this.history = new VersionHistory(sql);
    this.memory = new Stored(kv, "codex-memory", CodexMemory.default({ seenVersionId: 0 }));
    this.clients = new Clients(ctx);
    this.link = new HostLink(ctx, info.id);
    this.server = new ServerControl(kv, info, this.link, this.clients);
    this.turns = new TurnRunner(this);
    // A restart of the Worker drops sockets without a close event.
    if (!this.link.isConnected) this.server.hostLost();
  }

  get isDemo() {
    return this.info.template === "airbnb-clone";
  }

  /** Nothing here waits, so messages are stored in the order of their arrival. */
  send({ content, intent }: OutgoingMessage, requestId?: string): { message: Message; isRepeat: boolean } {
    const earlier = requestId === undefined ? undefined : this.log.byRequestId(requestId);
    if (earlier && earlier.content !== content) {
      throw new AppError("conflict", "requestId: This id was already used for a different message.");
    }
    if (earlier) return { message: earlier, isRepeat: true };
    const meaning = intent ?? intentOfTypedText(content, this.log.last(), this.isDemo);
    const message = this.ctx.storage.transactionSync(() => {
      const stored = this.log.append({ role: "user", content, request_id: requestId });
      this.queue.add(stored.id, meaning);
      return stored;
    });
    this.clients.toChat(frameOf(message));
    this.turns.advance();
    return { message, isRepeat: false };
  }

  retry(turnId: string) {
    const turn = this.queue.find(turnId);
    if (!turn) throw new AppError("not_found", "This session has no such turn.");
    if (!turn.ended) throw new AppError("conflict", "That request has not finished yet.");
    this.queue.add(turn.message_id, turn.intent, turn.id);
    this.turns.advance();
  }

  /** The host stops the session's processes when it loses its lease. */
  releaseHost() {
    this.link.abandonRun();
    this.server.hostLost();
  }

  inBackground(work: Promise<unknown>) {
    this.ctx.waitUntil(work.catch((error) => logError("Background work failed", error, { sessionId: this.info.id })));
  }
}
