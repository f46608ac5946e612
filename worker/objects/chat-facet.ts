import type { FormAnswer } from "../protocol/api/asks.ts";
import type { MessageRange, OutgoingMessage, PreviewLocation } from "../protocol/api/messages.ts";
import type { Actor } from "../protocol/api/team.ts";
import type { StoredAttachment } from "../protocol/host/checkpoints.ts";
import type { ImportTask } from "../protocol/host/turns.ts";
import { SessionFacet } from "./session-facet.ts";

/** Serves the message log, and every way to start or end a turn. */
export class ChatFacet extends SessionFacet {
  messages(range: MessageRange) {
    return this.parts.log.range(range);
  }

  /** Returns what a page needs when it opens the session. */
  async overview(range: MessageRange) {
    const { app, log, openScenarios } = this.parts;
    return { ...(await app.guidance()), messages: log.range(range), open_scenarios: openScenarios() };
  }

  send(actor: Actor, message: OutgoingMessage, requestId?: string) {
    return this.parts.inbox.send(actor, message, requestId).message;
  }

  answerForm(actor: Actor, messageId: string, answer: FormAnswer) {
    return this.parts.asks.answerForm(actor, messageId, answer);
  }

  retryTurn(actor: Actor, turnId: string, location: PreviewLocation) {
    this.parts.inbox.retry(actor, turnId, location);
    return this.parts.turns.state();
  }

  withdrawTurn(turnId: string) {
    this.parts.inbox.withdraw(turnId);
    return this.parts.turns.state();
  }

  stopTurn(turnId?: string) {
    this.parts.turns.stop(turnId);
    return this.parts.turns.state();
  }

  isTurnOpen(turnId: string) {
    return this.parts.queue.find(turnId)?.ended === 0;
  }

  isBlank() {
    return this.parts.inbox.isBlank();
  }

  async startImport(actor: Actor, task: ImportTask, gitToken?: string) {
    const keepToken = await this.parts.importing.sealToken(gitToken);
    return this.parts.inbox.import(actor, task, keepToken);
  }

  addAttachment(attachment: StoredAttachment) {
    return this.parts.attachments.add(attachment);
  }

  attachment(id: string) {
    return this.parts.attachments.require(id);
  }
}
