import { randomUUID } from "node:crypto";
import type { Answer, Ask, Form } from "../../worker/protocol/api/asks.ts";
import type { HostEvent } from "../../worker/protocol/host/frames.ts";
import type { Question } from "../../worker/protocol/host/turns.ts";
import { describeAnswer } from "../codex/instructions.ts";
import { ToolRefusal } from "../codex/tools.ts";
import { TimeoutError, withTimeout } from "../sandbox/waiting.ts";

const MAX_ASKS = 10;
/** After this time Codex continues without an answer, and the form stays in the chat. */
const FORM_WAIT_MS = 5 * 60_000;

type Deps = { turnId: string; emit(event: HostEvent): void; steer(text: string): Promise<boolean> };

/** Sends Codex's questions to the user during one turn, and delivers the answers. */
export class UserPrompts {
  /** These are the ids of the questions whose answers have reached the model. */
  readonly heard: string[] = [];
  private readonly deps: Deps;
  private readonly waiting = new Map<string, (answer: Answer) => void>();
  private readonly forms = new Map<string, Promise<Answer>>();
  private count = 0;

  constructor(deps: Deps) {
    this.deps = deps;
  }

  /** Asks a question and returns its id. Codex keeps working meanwhile. */
  question({ title, options }: Question): string | undefined {
    const { turnId, steer } = this.deps;
    if (this.count >= MAX_ASKS) return undefined;
    return this.ask(title, { kind: "question", options, turn_id: turnId }, async ({ askId, text }) => {
      if (await steer(describeAnswer(title, text))) this.heard.push(askId);
    });
  }

  /** Returns whether the user granted the form, or undefined if they did not answer in time. */
  async form(reason: string, form: Form, signal: AbortSignal): Promise<boolean | undefined> {
    if (!this.forms.has(JSON.stringify(form)) && this.count >= MAX_ASKS)
      throw new ToolRefusal("You have asked enough for one request.");
    return this.confirm(reason, form, signal);
  }

  /** Works like `form`, for what reshape asks itself. */
  async confirm(reason: string, form: Form, signal: AbortSignal): Promise<boolean | undefined> {
    const key = JSON.stringify(form);
    const answer = this.forms.get(key) ?? new Promise<Answer>((resolve) => this.ask(reason, form, resolve));
    this.forms.set(key, answer);
    return withTimeout(FORM_WAIT_MS, answer, signal).then(
      ({ isGranted }) => isGranted,
      (error) => (error instanceof TimeoutError ? undefined : Promise.reject(error)),
    );
  }

  /** An answer may arrive more than once. */
  onAnswer(answer: Answer) {
    this.waiting.get(answer.askId)?.(answer);
    this.waiting.delete(answer.askId);
  }

  private ask(text: string, ask: Ask, onAnswer: (answer: Answer) => void): string {
    const { turnId, emit } = this.deps;
    const askId = randomUUID();
    this.count++;
    this.waiting.set(askId, onAnswer);
    emit({ type: "asked", turnId, askId, text, ask });
    return askId;
  }
}
