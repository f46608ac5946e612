import { proxy } from "valtio/vanilla";
import type { FormAnswer } from "../../worker/protocol/api/asks.ts";
import type { PickedElement } from "../../worker/protocol/api/elements.ts";
import { type ChatClientFrame, ChatServerFrame, CloseCode } from "../../worker/protocol/api/frames.ts";
import {
  type Effort,
  type Message,
  MessageContent,
  type Mode,
  type TurnState,
} from "../../worker/protocol/api/messages.ts";
import type { Session, SessionWithMessages, VersionVerb } from "../../worker/protocol/api/sessions.ts";
import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";
import { errorText, hasCode } from "../lib/api-error.ts";
import { Channel, type LinkState } from "../lib/channel.ts";
import type { ChatDeps } from "./chat-deps.ts";
import { initialChatState, isSending, isUploading, type MessageDetails, unlessOwn } from "./chat-state.ts";
import { Outbox } from "./outbox.ts";
import { latestChange, mergeMessages, openQuestion, withCheck } from "./timeline.ts";
import { TurnTracker } from "./turn-tracker.ts";
import { askModeNotice, summaryText } from "./wording.ts";

const PAGE_SIZE = 30;
/** This is well within the minute for which the host keeps its browser open. */
const PREPARE_EVERY_MS = 20_000;
/** A second click on Stop within this time was meant for the same turn, not for the next one. */
const SECOND_CLICK_MS = 1_500;

/** Holds one session's conversation: a copy of the server's log, plus what this tab has yet to send. */
export class ChatStore {
  readonly state = proxy(initialChatState());
  readonly #deps: ChatDeps;
  readonly #channel: Channel<ChatServerFrame>;
  readonly #outbox: Outbox;
  readonly #tracker: TurnTracker;
  /** The log is complete up to this seq. A message saved over HTTP may lie beyond a gap, so it does not count. */
  #cursor = 0;
  #active = false;
  #lastStop = { turnId: "", at: Number.NEGATIVE_INFINITY };
  #preparedAt = Number.NEGATIVE_INFINITY;
  /** This runs the change that was requested while Ask was on, and that the notice is about. */
  #held: (() => unknown) | undefined;

  constructor(deps: ChatDeps) {
    this.#deps = deps;
    this.#tracker = new TurnTracker(this.state, deps);
    this.#outbox = new Outbox(this.state, deps, {
      sendFrame: (frame) => this.#sendFrame(frame),
      onSaved: (message) => this.#store([message]),
      onChange: () => this.#active && this.#tracker.sync(),
    });
    this.#channel = new Channel({
      clock: deps.clock,
      schema: ChatServerFrame,
      connect: (events) =>
        deps.connect(this.#cursor, {
          ...events,
          close: (code) => {
            if (code === CloseCode.roleChanged) void this.refreshSession();
            events.close(code);
          },
        }),
      onFrame: (frame) => this.#onFrame(frame),
      onState: (link) => this.#onLink(link),
    });
  }

  async start() {
    this.#active = true;
    if (this.state.load !== "ready") this.state.load = "loading";
    await this.#load();
    if (this.#active && this.state.load === "ready") this.#channel.open();
  }

  stop() {
    this.#active = false;
    this.#channel.close();
    this.#outbox.dispose();
    this.#tracker.dispose();
  }

  wake() {
    if (this.state.load !== "ready") return;
    this.#channel.wake();
    this.#sendFrame({ type: "get_session_status" });
  }

  /** Returns whether the message was accepted. With Ask on, one that could change the app is accepted but held. */
  send(text: string, details: MessageDetails = {}): boolean {
    if (this.state.load !== "ready" || isSending(this.state) || !text.trim()) return false;
    if (details.mode !== "ask" && this.#holdInAsk(text, () => this.send(text, details))) return true;
    const content = MessageContent.safeParse(text);
    const effort = this.state.effort === "thorough" ? this.state.effort : undefined;
    if (content.success) this.#outbox.send(content.data, { ...details, effort });
    else this.state.notice = { kind: "error", text: content.error.issues[0]?.message ?? "Failed to send message" };
    return content.success;
  }

  sendDraft() {
    if (isUploading(this.state)) return;
    const { draft, draftElements, draftImages, mode } = this.state;
    const attachments = draftImages.flatMap(({ attachment }) => attachment ?? []);
    Object.assign(this.state, { draft: "", draftElements: [], draftImages: [] });
    const isTaken = this.send(draft, {
      mode: mode === "ask" ? mode : undefined,
      answers: draftElements.length + attachments.length === 0 ? openQuestion(this.state) : undefined,
      elements: draftElements.length > 0 ? draftElements : undefined,
      attachments: attachments.length > 0 ? attachments : undefined,
    });
    if (!isTaken) Object.assign(this.state, { draft, draftElements, draftImages });
  }

  /** With Ask on nothing may change, so a suggestion is sent as a question. */
  suggest(prompt: string, name: string) {
    this.send(prompt, this.state.mode === "ask" ? { mode: "ask" } : { intent: { type: "scenario", name } });
  }

  sendFix({ content, evidence }: FixRequest) {
    this.send(content, { mode: "change", evidence });
  }

  async answerForm(messageId: string, answer: FormAnswer) {
    this.#store([await this.#deps.http.answerForm(messageId, answer)]);
  }

  selectElements(elements: PickedElement[]) {
    this.state.draftElements = elements;
    if (elements.length > 0) this.prepare();
  }

  setMode(mode: Mode) {
    this.state.mode = mode;
    if (this.state.notice?.kind === "held") this.dismissNotice();
  }

  runHeld() {
    const held = this.state.notice?.kind === "held" ? this.#held : undefined;
    this.setMode("change");
    held?.();
  }

  /** Tells whether this message was sent with Ask on. */
  wasAsked(messageId: string | undefined) {
    return this.state.stored.some(({ id, mode }) => id === messageId && mode === "ask");
  }

  setEffort(effort: Effort) {
    this.state.effort = effort;
  }

  setDraft(draft: string) {
    this.state.draft = draft;
    this.prepare();
  }

  setSession(session: Session) {
    this.state.session = session;
  }

  /** Reloads the session's title, app and role. A failure is ignored, since the next load brings them. */
  async refreshSession() {
    const answer = await this.#deps.http.session({ limit: 0 }).catch(() => undefined);
    if (answer) this.#takeSession(answer);
  }

  dismissNotice() {
    this.state.notice = null;
  }

  /** Resynchronises over the socket and HTTP. Messages that are already saved are not sent again. */
  async reconnect() {
    this.#outbox.flush();
    if (this.state.link === "live") return;
    this.#channel.open();
    // Where sockets are blocked but HTTP works, this is how replies arrive.
    const messages = await this.#deps.http.messages(this.#unsettled()).catch(() => []);
    if (!this.#active) return;
    this.#store(messages.filter(({ seq }) => seq <= this.#cursor));
    for (const message of messages.filter(({ seq }) => seq > this.#cursor)) this.#onEntry(message);
    this.#tracker.sync();
  }

  async loadEarlier() {
    try {
      this.#store(await this.#deps.http.messages({ before: this.state.stored[0]?.seq ?? 0, limit: PAGE_SIZE }));
    } catch (error) {
      this.state.notice = { kind: "error", text: errorText(error, "Failed to fetch messages") };
    }
  }

  async stopTurn() {
    const { clock, http } = this.#deps;
    const turnId = this.state.turns?.turn?.id;
    const isSecondClick = turnId !== this.#lastStop.turnId && clock.now() - this.#lastStop.at < SECOND_CLICK_MS;
    if (!turnId || isSecondClick) return;
    this.#lastStop = { turnId, at: clock.now() };
    await this.#command(http.stopTurn(turnId), "Failed to stop the change. Please try again.");
  }

  async retryTurn(turnId: string) {
    const reply = this.state.stored.findLast(({ actions }) =>
      actions?.some((action) => action.type === "retry" && action.turn_id === turnId),
    );
    const { message_id, request = "Run the request again" } = reply?.result ?? {};
    if (!this.wasAsked(message_id) && this.#holdInAsk(request, () => this.retryTurn(turnId))) return;
    // A change that broke the app has lost the preview its state, so the retry keeps the request's original view.
    const place = reply?.result?.attempt_version_id === undefined ? this.#deps.shareLocation() : {};
    return this.#command(
      this.#deps.http.retryTurn(turnId, place),
      "Failed to run the request again. Please try again.",
    );
  }

  holdVersionAction(verb: VersionVerb, versionId: number): boolean {
    const request = `${verb === "undo" ? "Undo" : "Restore"} version ${versionId}`;
    return verb !== "check" && this.#holdInAsk(request, () => this.actOnVersion(verb, versionId));
  }

  async actOnVersion(verb: VersionVerb, versionId: number) {
    if (this.holdVersionAction(verb, versionId)) return;
    this.state.notice = null;
    try {
      await this.#deps.http.actOnVersion(verb, versionId, this.#deps.shareLocation());
    } catch (error) {
      this.state.notice = {
        kind: "error",
        text: errorText(error, `Failed to ${verb} that version. Please try again.`),
      };
    }
    // Without a socket, nothing else would bring the reply.
    if (this.#active && this.state.link !== "live") await this.reconnect();
  }

  withdrawTurn(turnId: string) {
    return this.#command(this.#deps.http.withdrawTurn(turnId), "Failed to withdraw the message. Please try again.");
  }

  /** Hints that a request is coming, so that the host can get ready for it. */
  prepare() {
    const { clock, shareLocation } = this.#deps;
    if (clock.now() - this.#preparedAt < PREPARE_EVERY_MS) return;
    this.#preparedAt = clock.now();
    this.#sendFrame({ type: "prepare", data: shareLocation() });
  }

  /** Ask promises that nothing changes, so anything that could make a version waits until the user turns it off. */
  #holdInAsk(request: string, run: () => unknown): boolean {
    if (this.state.mode !== "ask") return false;
    this.#held = run;
    this.state.notice = { kind: "held", text: askModeNotice(request) };
    return true;
  }

  /** Covers new messages and the current version's reply, since only a socket is told when its check changes. */
  #unsettled() {
    return { after: Math.min(this.#cursor, (latestChange(this.state.stored)?.seq ?? Infinity) - 1) };
  }

  async #load() {
    try {
      const answer = await this.#deps.http.session(
        // Only a first load may leave messages out, or there would be a gap.
        this.#cursor === 0 ? { limit: PAGE_SIZE } : this.#unsettled(),
      );
      const { messages, open_scenarios = [] } = answer;
      this.#store(messages);
      this.#cursor = Math.max(this.#cursor, messages.at(-1)?.seq ?? 0);
      this.#takeSession(answer);
      this.state.openScenarios = open_scenarios;
      this.state.load = "ready";
    } catch (error) {
      if (hasCode(error, "session_not_found")) this.state.load = "missing";
      else if (this.state.load !== "ready") this.state.load = "failed";
      this.state.loadError = errorText(error, "Failed to fetch session");
    }
  }

  #takeSession({ messages, open_scenarios, your_id, ...session }: SessionWithMessages) {
    this.state.session = session;
    this.state.ownId = session.app_id ? your_id : undefined;
  }

  async #command(answer: Promise<TurnState>, failure: string) {
    this.state.notice = null;
    try {
      const turns = await answer;
      // A live socket reports the same state, and in order: this answer may already be stale.
      if (this.#active && this.state.link !== "live") this.#tracker.onTurnState(turns);
    } catch (error) {
      this.state.notice = { kind: "error", text: errorText(error, failure) };
    }
  }

  #onLink(link: LinkState) {
    this.state.link = link;
    // An HTTP request reveals why: either the session is gone, or the sign-in is.
    if (link === "refused") void this.#load();
  }

  #onFrame(frame: ChatServerFrame) {
    switch (frame.type) {
      case "session_changed":
        this.#deps.onAppChanged();
        return void this.refreshSession();
      case "presence":
        this.state.others = frame.data.people.filter((person) => unlessOwn(this.state, person));
        return;
      case "connection_established":
        this.state.others = [];
        if (this.state.notice?.kind === "saved_offline") this.dismissNotice();
        return this.#outbox.flush();
      case "chat_response":
        if (frame.requestId) this.#outbox.acknowledge(frame.requestId);
        return this.#onEntry(frame.data.message);
      case "summary": {
        const { text, ok, message } = frame.data;
        if (!message) return this.#tracker.onBareSummary(text, ok);
        return this.#onEntry({ ...message, content: message.content || summaryText(text, ok) });
      }
      case "status":
        return this.#tracker.onStatus(frame.data.text, frame.data.detail ?? null);
      case "step":
        return this.#tracker.onStep(frame.data.turn_id, frame.data.text);
      case "browser_view":
        this.state.browserView = frame.data;
        return;
      case "session_status":
        return this.#tracker.onTurnState(frame.data);
      case "check_revised":
        this.state.stored = withCheck(this.state.stored, frame.data);
        return this.#deps.onCheckRevised();
      case "error":
        if (frame.requestId) this.#outbox.refuse(frame.requestId, frame.data.detail);
        // The socket closes after an invalid token. The sign-in may only have been replaced, which HTTP will reveal.
        else if (frame.data.code !== "invalid_token") this.state.notice = { kind: "error", text: frame.data.detail };
    }
  }

  #onEntry(message: Message) {
    const isNew = message.seq > this.#cursor;
    this.#cursor = Math.max(this.#cursor, message.seq);
    this.#store([message]);
    // No turn state follows a repeated acknowledgement, so nothing else would end the wait.
    if (isNew) this.#tracker.onMessage(message);
    else this.#tracker.sync();
    // A new hint may go out at once: the host ignores hints during a turn, and a change outdates its pictures.
    if (isNew && message.result) this.#preparedAt = Number.NEGATIVE_INFINITY;
    if (isNew && message.result?.switched_project) this.#deps.onProjectSwitched();
  }

  #store(messages: Message[]) {
    this.state.stored = mergeMessages(this.state.stored, messages);
    for (const { request_id } of messages) if (request_id) this.#outbox.acknowledge(request_id);
  }

  #sendFrame(frame: ChatClientFrame) {
    this.#channel.send(JSON.stringify(frame));
  }
}
