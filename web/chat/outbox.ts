import type { ChatClientFrame } from "../../worker/protocol/api/frames.ts";
import type { Message, OutgoingMessage } from "../../worker/protocol/api/messages.ts";
import { isRefusal } from "../lib/api-error.ts";
import { Timer } from "../lib/clock.ts";
import type { ChatDeps } from "./chat-deps.ts";
import type { ChatState, MessageDetails, PendingMessage } from "./chat-state.ts";
import { CHAT_TEXT } from "./wording.ts";

/** After this long without an acknowledgement, a message also goes over HTTP. Its requestId makes that safe. */
const ACK_TIMEOUT_MS = 5_000;

interface OutboxPorts {
  sendFrame(frame: ChatClientFrame): void;
  onSaved(message: Message): void;
  onChange(): void;
}

function outgoing({ requestId, createdAt, failed, attachments, ...fields }: PendingMessage): OutgoingMessage {
  return { ...fields, role: "user", attachment_ids: attachments?.map(({ id }) => id) };
}

/** Delivers each of the user's messages to the server exactly once, over the socket or else over HTTP. */
export class Outbox {
  readonly #state: ChatState;
  readonly #deps: ChatDeps;
  readonly #ports: OutboxPorts;
  readonly #ackTimeout: Timer;
  /** The user was told to retry this message, and may do so by typing it again. */
  #toldToRetry: PendingMessage | null = null;

  constructor(state: ChatState, deps: ChatDeps, ports: OutboxPorts) {
    this.#state = state;
    this.#deps = deps;
    this.#ports = ports;
    this.#ackTimeout = new Timer(deps.clock);
  }

  send(content: string, details: MessageDetails) {
    const state = this.#state;
    const repeated = this.#toldToRetry?.content === content ? this.#toldToRetry : null;
    if (!repeated || state.link === "live") this.#toldToRetry = null;
    state.notice = null;

    if (!repeated) {
      const createdAt = new Date(this.#deps.clock.now()).toISOString();
      const place = this.#deps.shareLocation();
      state.pending.push({ requestId: this.#deps.newId(), content, ...details, ...place, createdAt, failed: false });
    } else if (!this.#find(repeated.requestId)) {
      state.notice = { kind: "info", text: CHAT_TEXT.alreadySaved };
    }
    this.flush();
  }

  /** Sends everything that is unacknowledged, oldest first. */
  flush() {
    const { pending, link } = this.#state;
    if (pending.length === 0) return;
    for (const message of pending) message.failed = false;
    this.#ports.onChange();

    if (link !== "live" && link !== "connecting") return void this.#saveAll();
    this.#ackTimeout.set(ACK_TIMEOUT_MS, () => void this.#saveAll());
    for (const unsent of [...pending]) {
      const message = { ...outgoing(unsent), timestamp: unsent.createdAt };
      this.#ports.sendFrame({ type: "chat_message", data: { message }, requestId: unsent.requestId });
    }
  }

  acknowledge(requestId: string) {
    const state = this.#state;
    if (!this.#find(requestId)) return;
    state.pending = state.pending.filter((message) => message.requestId !== requestId);
    if (state.pending.length > 0) return;
    this.#ackTimeout.clear();
    if (state.notice?.kind === "unsent") state.notice = null;
  }

  /** Puts the refused message back in the composer, so that nothing is lost. */
  refuse(requestId: string, reason: string) {
    const message = this.#find(requestId);
    if (!message) return;
    this.acknowledge(requestId);
    if (this.#toldToRetry?.requestId === requestId) this.#toldToRetry = null;
    this.#state.draft = [message.content, this.#state.draft].filter(Boolean).join("\n\n");
    this.#state.draftElements.push(...(message.elements ?? []));
    for (const attachment of message.attachments ?? []) {
      this.#state.draftImages.push({ key: attachment.id, name: attachment.name, attachment });
    }
    this.#state.notice = { kind: "error", text: reason };
    this.#ports.onChange();
  }

  dispose() {
    this.#ackTimeout.clear();
  }

  async #saveAll() {
    this.#ackTimeout.clear();
    for (const message of [...this.#state.pending]) {
      if (!(await this.#save(message))) return;
    }
  }

  /** Returns false if the server is unreachable. Later messages must then wait, or they would overtake this one. */
  async #save(message: PendingMessage): Promise<boolean> {
    const { requestId } = message;
    const state = this.#state;
    try {
      this.#ports.onSaved(await this.#deps.http.send({ ...outgoing(message), requestId }));
      this.acknowledge(requestId);
      if (state.link !== "live") {
        this.#toldToRetry = message;
        state.notice = { kind: "saved_offline", text: CHAT_TEXT.savedOffline };
      }
    } catch (error) {
      if (isRefusal(error)) this.refuse(requestId, error.message);
      else if (this.#find(requestId)) {
        for (const unsent of state.pending) unsent.failed = true;
        this.#toldToRetry = state.pending.at(-1) ?? null;
        state.notice = { kind: "unsent", text: CHAT_TEXT.sendFailed };
        return false;
      }
    } finally {
      this.#ports.onChange();
    }
    return true;
  }

  #find(requestId: string) {
    return this.#state.pending.find((message) => message.requestId === requestId);
  }
}
