import type { SessionApp } from "../apps/session-app.ts";
import type { HostLink } from "../host/host-link.ts";
import type { FormAnswer, SettingsForm } from "../protocol/api/asks.ts";
import type { Message } from "../protocol/api/messages.ts";
import { type Actor, requireRole } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { HostEvent } from "../protocol/host/frames.ts";
import { type Clients, frameOf } from "../sockets/clients.ts";
import type { MessageLog, NewMessage } from "../storage/message-log.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";

type Deps = {
  log: MessageLog;
  queue: TurnQueue;
  app: Pick<SessionApp, "grant">;
  link: Pick<HostLink, "send">;
  clients: Pick<Clients, "toChat">;
  restartServer(): Promise<unknown>;
};

function describeGrant(form: SettingsForm): string {
  if (form.kind === "variable") return `${form.name} is saved.`;
  return form.kind === "host" ? `${form.host} is allowed.` : "Codex and the check may save while they try the app.";
}

/** Handles what Codex asks while it works, and the user's answers. Both are messages in the log. */
export class Asks {
  /** Saving is asynchronous, so a second click could otherwise answer the same form again. */
  private readonly saving = new Set<string>();

  constructor(private readonly deps: Deps) {}

  onEvent({ turnId, askId, text, ask }: Extract<HostEvent, { type: "asked" }>) {
    const { log, queue, clients } = this.deps;
    const running = queue.running();
    if (running?.id !== turnId) return;
    queue.updateRun(turnId, { asks: [...running.asks, askId] });
    clients.toChat(frameOf(log.append({ role: "assistant", content: text, ask }, askId)));
  }

  /** Returns undefined unless the running turn waits for this answer. The message is then an ordinary request. */
  answerQuestion(
    askId: string,
    answer: Pick<NewMessage, "content" | "mode" | "request_id" | "author">,
  ): Message | undefined {
    const { log, queue } = this.deps;
    const running = queue.running();
    if (!running?.asks.includes(askId) || log.byId(askId)?.ask?.kind !== "question" || log.answerTo(askId)) return;
    // An answer steers the turn and so spends the turn author's plan, which is why only they may answer.
    if (running.author.id !== answer.author?.id)
      throw new AppError("conflict", `Codex asked this of ${running.author.name}, whose request it is working on.`);
    const { mode, effort } = queue.requireDecoded(running.id).extras;
    // A late answer becomes a request, which must not change the app if the turn or the answer was in Ask mode.
    return this.record(askId, { ...answer, role: "user", mode: answer.mode === "ask" ? "ask" : mode, effort }, true);
  }

  /** A form for a setting can still be answered after its turn has ended. Only the first answer counts. */
  async answerForm(author: Actor, askId: string, { granted, value }: FormAnswer): Promise<Message> {
    const { log, queue, app, restartServer } = this.deps;
    const form = log.byId(askId)?.ask;
    if (!form || form.kind === "question") throw new AppError("not_found", "This session has no such form.");
    if (log.answerTo(askId) || this.saving.has(askId))
      throw new AppError("conflict", "That has been answered already.");
    if (!granted) return this.record(askId, { role: "system", content: "Declined.", author }, false);
    if (form.kind === "data_loss") {
      if (queue.running()?.asks.includes(askId))
        return this.record(askId, { role: "system", content: "Confirmed.", author }, true);
      throw new AppError("conflict", "That request has ended, and no data was touched. Try it again to be asked anew.");
    }
    requireRole(author.role, "owner");
    this.saving.add(askId);
    try {
      await app.grant(author.id, form, value);
      await restartServer();
      return this.record(askId, { role: "system", content: describeGrant(form), author }, true);
    } finally {
      this.saving.delete(askId);
    }
  }

  private record(askId: string, fields: NewMessage, isGranted: boolean): Message {
    const { log, queue, link, clients } = this.deps;
    const message = log.append({ ...fields, answers: askId });
    clients.toChat(frameOf(message));
    const running = queue.running();
    if (running?.asks.includes(askId)) {
      const answer = { askId, text: message.content, isGranted };
      queue.updateRun(running.id, { answers: [...running.answers, answer] });
      link.send({ type: "answer", ...answer });
    }
    return message;
  }
}
