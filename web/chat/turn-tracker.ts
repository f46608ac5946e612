import type { Message, TurnState } from "../../worker/protocol/api/messages.ts";
import { Timer } from "../lib/clock.ts";
import type { ChatDeps } from "./chat-deps.ts";
import { type ChatState, isSending, type LocalNote } from "./chat-state.ts";
import { CELEBRATIONS, PLAYFUL_WORDS, pick } from "./phrases.ts";
import { isRemark } from "./timeline.ts";
import { saysDone, soundsSuccessful, summaryText } from "./wording.ts";

const WORD_ROTATION_MS = 10_000;
const SETTLE_MS = 600;
/** These delays leave time for a summary that arrives right after the word "done". */
const CELEBRATE_AFTER_STATUS_MS = 300;
const CELEBRATE_AFTER_MESSAGE_MS = 500;

/** Moves the chat between idle, working and done. The server's turn state overrides everything else. */
export class TurnTracker {
  readonly #state: ChatState;
  readonly #deps: ChatDeps;
  readonly #rotation: Timer;
  readonly #settle: Timer;
  readonly #celebration: Timer;

  constructor(state: ChatState, deps: ChatDeps) {
    this.#state = state;
    this.#deps = deps;
    this.#rotation = new Timer(deps.clock);
    this.#settle = new Timer(deps.clock);
    this.#celebration = new Timer(deps.clock);
  }

  /** Call this after any change to the pending messages or the turns. */
  sync() {
    const state = this.#state;
    const busy = isSending(state) || Boolean(state.turns?.turn || state.turns?.queued.length);
    if (!busy) {
      if (state.phase === "working") state.phase = "done";
      this.#rotation.clear();
    } else if (!this.#rotation.isSet) {
      state.phase = "working";
      state.progress = { status: "working", detail: null };
      this.#nextWord();
      this.#rotation.repeat(WORD_ROTATION_MS, () => this.#nextWord());
    }
  }

  onTurnState(turns: TurnState) {
    this.#state.turns = turns;
    this.sync();
    if (turns.turn) this.#state.progress = { status: turns.turn.status, detail: turns.turn.detail };
  }

  onStep(turnId: string, text: string) {
    const turn = this.#state.turns?.turn;
    if (turn?.id === turnId) turn.steps = [...(turn.steps ?? []), text];
  }

  onStatus(text: string, detail: string | null) {
    if (saysDone(text)) return this.#onDone(CELEBRATE_AFTER_STATUS_MS);
    if (text === "error" && !this.#hasOutcome()) this.#end();
    // After a failure the next queued turn may already be running, and the error is not about that turn.
    if (text !== "error" || this.#state.phase !== "working") this.#state.progress = { status: text, detail };
  }

  /** Call this once the message is in the state. */
  onMessage(message: Message) {
    if (message.result) this.#end(message.seq, message.result.message_id);
    else if (!isRemark(message)) return;
    else if (saysDone(message.content)) this.#onDone(CELEBRATE_AFTER_MESSAGE_MS);
    else if (message.role === "assistant" && soundsSuccessful(message.content)) this.#end(message.seq);
  }

  onBareSummary(text: string, ok: boolean) {
    this.#addNote(ok ? "assistant" : "system", summaryText(text, ok));
    this.#end();
  }

  dispose() {
    for (const timer of [this.#rotation, this.#settle, this.#celebration]) timer.clear();
  }

  #onDone(celebrateAfterMs: number) {
    if (this.#hasOutcome()) return;
    this.#end();
    this.#celebration.set(celebrateAfterMs, () => {
      this.#addNote("assistant", `✅ ${pick(CELEBRATIONS, this.#deps.random)}`);
    });
  }

  #end(seq = Infinity, answeredId?: string) {
    const { turns } = this.#state;
    // A turn state that is newer than the reply already describes the next turn.
    if (turns && turns.last_seq < seq) {
      // A message that is withdrawn from the queue gets its reply while another turn keeps running.
      const queued = turns.queued.filter(({ message_id }) => message_id !== answeredId);
      if (queued.length < turns.queued.length) turns.queued = queued;
      else turns.turn = null;
    }
    this.#celebration.clear();
    this.sync();
    this.#settle.set(SETTLE_MS, () => this.#deps.onTurnSettled());
  }

  /** Tells whether anything since the user's last message has already told them how it ended. */
  #hasOutcome(): boolean {
    const { stored, notes } = this.#state;
    const since = stored.slice(
      Math.max(
        0,
        stored.findLastIndex(({ role }) => role === "user"),
      ),
    );
    return since.some(
      ({ id, role, content, result }) =>
        result || (role === "assistant" && soundsSuccessful(content)) || notes.some((note) => note.follows === id),
    );
  }

  #addNote(role: LocalNote["role"], content: string) {
    const createdAt = new Date(this.#deps.clock.now()).toISOString();
    const follows = this.#state.stored.at(-1)?.id ?? null;
    this.#state.notes.push({ id: this.#deps.newId(), role, content, createdAt, follows });
  }

  #nextWord() {
    this.#state.playfulWord = pick(PLAYFUL_WORDS, this.#deps.random);
  }
}
