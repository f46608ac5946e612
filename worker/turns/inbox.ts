import type { Changes } from "../changes/changes.ts";
import type { ServerControl } from "../host/server-control.ts";
import { isoTime } from "../lib/time.ts";
import { Attachment } from "../protocol/api/attachments.ts";
import type { Message, Mode, OutgoingMessage, PreviewLocation } from "../protocol/api/messages.ts";
import { isChange, type VersionVerb } from "../protocol/api/sessions.ts";
import { type Actor, isAtLeast, type Role, requireRole } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import { MAX_FETCH_MS } from "../protocol/common/limits.ts";
import type { ImportTask, Task } from "../protocol/host/turns.ts";
import { type Clients, frameOf } from "../sockets/clients.ts";
import type { AttachmentStore } from "../storage/attachment-store.ts";
import type { MessageLog, NewMessage } from "../storage/message-log.ts";
import type { Transact } from "../storage/stored.ts";
import type { TurnQueue } from "../storage/turn-queue.ts";
import { STARTING_POINT, type VersionHistory } from "../storage/version-history.ts";
import type { Asks } from "./asks.ts";
import { roleNeededFor } from "./permission.ts";
import type { TurnRunner } from "./turn-runner.ts";
import { meaningOfTypedText } from "./typed-intent.ts";

const ASK_CHANGES_NOTHING = "mode: A message that only asks has no intent. To make the change, leave out `mode`.";

type Deps = {
  log: MessageLog;
  queue: TurnQueue;
  history: Pick<VersionHistory, "require" | "requireWhole" | "currentId" | "source">;
  changes: Pick<Changes, "history">;
  attachments: AttachmentStore;
  turns: Pick<TurnRunner, "advance" | "withdraw" | "stop">;
  asks: Pick<Asks, "answerQuestion">;
  server: Pick<ServerControl, "showImport">;
  clients: Pick<Clients, "toChat">;
  transact: Transact;
  isDemo(): boolean;
  /** Tells whether a host has yet to store the first version of an app's new change. */
  isStarting(): boolean;
};

/** All turns enter the queue here. Every method is synchronous, so requests are stored in order of arrival. */
export class Inbox {
  constructor(private readonly deps: Deps) {}

  send(actor: Actor, outgoing: OutgoingMessage, requestId?: string): { message: Message; isRepeat: boolean } {
    requireRole(actor.role, "editor");
    const { log, attachments: uploads, asks, isDemo } = this.deps;
    const { role, intent, attachment_ids, answers, ...fields } = outgoing;
    const { content } = fields;
    const earlier = requestId === undefined ? undefined : log.byRequestId(requestId);
    if (earlier && (earlier.content !== content || (earlier.author?.id ?? actor.id) !== actor.id)) {
      throw new AppError("conflict", "requestId: This id was already used for a different message.");
    }
    if (earlier) return { message: earlier, isRepeat: true };
    const mode = fields.mode ?? this.modeOfAnswer(content, answers);
    if (intent && mode === "ask") throw new AppError("invalid_input", ASK_CHANGES_NOTHING);
    const answer = answers && asks.answerQuestion(answers, { content, mode, request_id: requestId, author: actor });
    if (answer) return { message: answer, isRepeat: false };
    const attachments =
      attachment_ids && [...new Set(attachment_ids)].map((id) => Attachment.parse(uploads.require(id)));
    const meant = mode === "ask" || intent ? { intent } : meaningOfTypedText(content, log.last(), isDemo());
    const answered = answers && log.byId(answers)?.actions ? answers : meant.answers;
    const request = { ...fields, mode, task: meant.intent, answers: answered, attachments, request_id: requestId };
    return { message: this.ask(actor, request).message, isRepeat: false };
  }

  ask(
    actor: Actor,
    { task, page_path, view_id, ...fields }: Omit<NewMessage, "role"> & PreviewLocation & { task?: Task },
  ) {
    const { log, queue, attachments, turns, clients, transact } = this.deps;
    this.admit(actor, task);
    const asked = transact(() => {
      const message = log.append({ ...fields, role: "user", author: actor });
      for (const { id } of fields.attachments ?? []) attachments.markSent(id);
      return { message, turnId: queue.add(actor, message.id, task, { page_path, view_id }) };
    });
    clients.toChat(frameOf(asked.message));
    turns.advance();
    return asked;
  }

  /** The action is queued as a request in the chat, so that it keeps its place among the others. */
  actOnVersion(actor: Actor, verb: VersionVerb, versionId: number, location: PreviewLocation) {
    const { history, changes } = this.deps;
    const version = verb === "undo" ? history.require(versionId) : history.requireWhole(versionId);
    const { id, commit, set_aside, made_by: madeBy } = version;
    const { subject = version.title } = changes.history().find((each) => each.id === id) ?? {};
    // A check compares the change with what was asked for.
    const title = verb === "check" ? version.title : subject;
    if (verb === "check") this.admitCheck(id);
    if (verb === "undo" && (!isChange(version) || set_aside)) {
      const why = set_aside
        ? "was set aside, so it is not part of the app"
        : "is a starting point, so restore an earlier one instead";
      throw new AppError("conflict", `Version ${id} ${why}.`);
    }
    const asked = { restore: `Restore version ${id}`, undo: `Undo version ${id}`, check: `Check version ${id} again` };
    return this.ask(actor, {
      content: `${asked[verb]}: ${subject}`,
      task: { type: verb, versionId: id, commit, title, madeBy },
      ...location,
    });
  }

  /** Tells whether the session has neither an import nor a request, so that an import would replace nothing. */
  isBlank(): boolean {
    const { history, log, isStarting } = this.deps;
    const isUnchanged = (history.currentId() ?? STARTING_POINT) === STARTING_POINT;
    return isUnchanged && !history.source() && !isStarting() && log.authors().length === 0;
  }

  /** Returns the turn's id. An import has no message, so that a refused import leaves no trace in the chat. */
  import(actor: Actor, task: ImportTask, keepToken: () => void): string {
    const { queue, server, turns } = this.deps;
    if (queue.hasImport()) {
      throw new AppError("conflict", "An import is already under way in this session. Wait for it, or stop it.");
    }
    if (!this.isBlank()) throw new AppError("conflict", "This session has been worked on meanwhile. Import again.");
    const turnId = queue.add(actor, null, task);
    keepToken();
    const now = Date.now();
    server.showImport({
      phase: { name: "fetching", started_at: isoTime(now), deadline_at: isoTime(now + MAX_FETCH_MS) },
    });
    turns.advance();
    return turnId;
  }

  retry(actor: Actor, turnId: string, location: PreviewLocation) {
    const { ended, task, page_path, view_id } = this.require(turnId);
    this.admit(actor, task);
    if (!ended) throw new AppError("conflict", "That request has not finished yet.");
    if (task?.type === "check") this.admitCheck(task.versionId);
    // A retry is still about the original page, so the new view is used only if it shows that page.
    this.deps.queue.addRetry(actor, turnId, (location.page_path === page_path && location.view_id) || view_id);
    this.deps.turns.advance();
  }

  withdraw(turnId: string) {
    const turn = this.require(turnId);
    if (turnId === this.deps.queue.running()?.id)
      throw new AppError("conflict", "That request has already started. Stop it instead.");
    if (!turn.ended) this.deps.turns.withdraw(turn);
  }

  /** Cancels the turns that a user's role no longer allows. The newest goes first, so that none of them starts. */
  enforceRole(userId: string, role: Role | null) {
    const { queue, turns } = this.deps;
    for (const { id } of queue.open().toReversed()) {
      const turn = queue.find(id);
      if (turn?.author.id !== userId || (role && isAtLeast(role, roleNeededFor(turn.task)))) continue;
      if (id === queue.running()?.id) turns.stop(id);
      else turns.withdraw(turn);
    }
  }

  /** An answer to a question that came up in Ask mode stays in Ask mode, even if its turn has ended. */
  private modeOfAnswer(content: string, answers: string | undefined): Mode | undefined {
    const { log, queue } = this.deps;
    const { ask, actions = [] } = (answers && log.byId(answers)) || {};
    const isAsking =
      ask?.kind === "question"
        ? queue.find(ask.turn_id)?.extras.mode === "ask"
        : actions.some((action) => action.type === "send" && action.content === content && action.mode === "ask");
    return isAsking ? "ask" : undefined;
  }

  private admit({ role }: Actor, task: Task | null | undefined) {
    requireRole(role, roleNeededFor(task));
  }

  /** A check never waits in the queue, where an earlier request could replace the version that it is for. */
  private admitCheck(versionId: number) {
    const { history, queue } = this.deps;
    const currentId = history.currentId();
    if (versionId !== currentId) {
      throw new AppError(
        "conflict",
        `The app is at version ${currentId}, so version ${versionId} cannot be checked. Restore it first.`,
      );
    }
    if (!isChange(history.require(versionId))) {
      throw new AppError("conflict", `Version ${versionId} is a whole project, so it has no change to check.`);
    }
    if (queue.running()) throw new AppError("conflict", "A request is still running. Check again once it has ended.");
  }

  /** Does not find imports, which are not requests in the chat. */
  private require(turnId: string) {
    const turn = this.deps.queue.find(turnId);
    if (!turn?.message_id) throw new AppError("not_found", "This session has no such turn.");
    return turn;
  }
}
