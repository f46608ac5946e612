import type { Conversation, HostEvent, Miss, TurnOutcome, TurnRequest } from "../../worker/protocol/host.ts";
import { MAX_MESSAGE_CHARS, MAX_TURN_MS } from "../../worker/protocol/limits.ts";
import { TurnFailure } from "../codex/failures.ts";
import { ModelMeter } from "../codex/model-meter.ts";
import type { Progress } from "../codex/notifications.ts";
import type { HostSession } from "../session/host-session.ts";
import type { Snapshot } from "../workspace/files.ts";
import { type Edit, type Plan, planUnquotedEdit, planWithoutModel, shorten } from "./without-model.ts";

/** Enough to fill the list of recent changes, and to name a version's files, without unbounded frames and rows. */
const MAX_ANNOUNCED_FILES = 20;
const MAX_LISTED_FILES = 1_000;

const NO_MODEL_REASONS = ["no_credential", "message_limit", "demo_budget"];

type Parts = Pick<HostSession, "api" | "files" | "history" | "agent" | "emit" | "log">;
type TurnEnded = Extract<HostEvent, { type: "turn_ended" }>;

/** Either the turn's changes are committed and stored, or the workspace is put back as it was. */
export function runTurn(session: Parts, request: TurnRequest, stopped: AbortSignal): Promise<TurnEnded> {
  return new Turn(session, request, stopped).run();
}

class Turn {
  private readonly session: Parts;
  private readonly request: TurnRequest;
  private readonly stopped: AbortSignal;
  private readonly signal: AbortSignal;
  private readonly deadline = AbortSignal.timeout(MAX_TURN_MS);
  private meter: ModelMeter;
  private conversation: Conversation | undefined;
  private miss: Miss | undefined;

  constructor(session: Parts, request: TurnRequest, stopped: AbortSignal) {
    this.session = session;
    this.request = request;
    this.stopped = stopped;
    this.signal = AbortSignal.any([stopped, this.deadline]);
    this.meter = this.newMeter();
  }

  async run(): Promise<TurnEnded> {
    const { files, agent } = this.session;
    let before: Snapshot | undefined;
    let outcome: TurnOutcome;
    try {
      before = await files.snapshot();
      outcome = await this.work(before);
      if (this.conversation) agent.remember(this.conversation);
    } catch (error) {
      outcome = this.explain(error);
      this.conversation = undefined;
      if (before) await this.takeBack(before).catch((err) => this.logError(err, "Could not take back a turn"));
    }
    const { request, meter, conversation } = this;
    return { type: "turn_ended", turnId: request.id, outcome, modelAnswered: meter.answered, conversation };
  }

  private async work(before: Snapshot): Promise<TurnOutcome> {
    const { files } = this.session;
    const plan = await planWithoutModel(files, this.request);
    if (plan.kind !== "needs_model") return this.carryOut(plan, before);
    this.miss = plan.miss;
    try {
      return await this.askCodex(before);
    } catch (error) {
      if (!(error instanceof TurnFailure) || this.meter.payer || !NO_MODEL_REASONS.includes(error.reason)) throw error;
      const guess = await planUnquotedEdit(files, this.request.text);
      if (guess.kind === "needs_model") throw error;
      return this.carryOut(guess, before);
    }
  }

  private async carryOut(plan: Exclude<Plan, { kind: "needs_model" }>, before: Snapshot): Promise<TurnOutcome> {
    if (plan.kind === "reply") return plan.outcome;
    this.report({ status: "applying", detail: null });
    for (const file of plan.writes) await this.session.files.write(file);
    return this.save(before, plan);
  }

  private async askCodex(before: Snapshot): Promise<TurnOutcome> {
    const { agent } = this.session;
    const { request, signal } = this;
    const ask = () =>
      agent.run({ request, signal, meter: this.meter, onProgress: (progress) => this.report(progress) });
    const answer = await ask().catch(async (error) => {
      if (error?.reason !== "conversation_too_long" || !agent.hasConversation) throw error;
      // Codex shortens a long conversation by itself. Where even that fails, the request still gets its chance.
      await this.takeBack(before);
      agent.remember(undefined);
      this.meter = this.newMeter();
      return ask();
    });
    this.conversation = await agent.storeConversation();
    const summary = answer.trim().slice(0, MAX_MESSAGE_CHARS).toWellFormed();
    return this.save(before, { madeBy: "codex", title: shorten(request.text), summary });
  }

  private async save(
    before: Snapshot,
    { madeBy, title, summary }: Omit<Edit, "kind" | "writes">,
  ): Promise<TurnOutcome> {
    const { files, history } = this.session;
    const changes = await files.changesSince(before);
    if (changes.length === 0) return { kind: "unchanged", madeBy, reply: summary };
    this.signal.throwIfAborted();
    for (const { kind, path } of changes.slice(0, MAX_ANNOUNCED_FILES)) {
      this.session.emit({ type: "file_change", change: { event_type: kind, file_path: path, should_reload: false } });
    }
    const checkpoint = await history.store(await history.commit(changes, title));
    const paths = changes.slice(0, MAX_LISTED_FILES).map(({ path }) => path);
    return { kind: "changed", madeBy, title, summary, files: paths, checkpoint };
  }

  private async takeBack(before: Snapshot) {
    await this.session.agent.stop();
    await this.session.files.revertTo(before);
  }

  private explain(error: unknown): TurnOutcome {
    if (this.stopped.aborted) return { kind: "stopped" };
    if (this.deadline.aborted) return { kind: "failed", reason: "turn_too_long" };
    if (error instanceof TurnFailure) {
      return { kind: "failed", reason: error.reason, detail: error.detail, payer: this.meter.payer, miss: this.miss };
    }
    this.logError(error, "A turn failed");
    return { kind: "failed", reason: "internal" };
  }

  private newMeter() {
    return new ModelMeter((rejected) => this.session.api.modelAccess(this.request.id, rejected));
  }

  private report(progress: Progress) {
    this.session.emit({ type: "turn_progress", turnId: this.request.id, ...progress });
  }

  private logError(err: unknown, message: string) {
    this.session.log.error({ err, turnId: this.request.id }, message);
  }
}
