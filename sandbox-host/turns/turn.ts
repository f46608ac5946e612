import type {
  Conversation,
  HostEvent,
  ImportRequest,
  Miss,
  Question,
  TurnOutcome,
  TurnRequest,
} from "../../worker/protocol/host.ts";
import { MAX_MESSAGE_CHARS, MAX_TURN_MS } from "../../worker/protocol/limits.ts";
import type { Verdict } from "../../worker/protocol/messages.ts";
import { sameProblem } from "../browser/compare.ts";
import type { Agent } from "../codex/agent.ts";
import { type Briefing, brief } from "../codex/briefing.ts";
import { TurnFailure } from "../codex/failures.ts";
import { describeFaults } from "../codex/instructions.ts";
import { ModelMeter } from "../codex/model-meter.ts";
import type { Answer, Progress } from "../codex/notifications.ts";
import type { DevServer } from "../dev-server/dev-server.ts";
import { importProject } from "../import/import-project.ts";
import type { SessionParts } from "../session/parts.ts";
import type { Snapshot } from "../workspace/files.ts";
import { Edit } from "./edit.ts";
import { refuseProtectedChanges } from "./protected-paths.ts";
import type { Fault, Finding, Verifier } from "./verifier.ts";
import { type Description, type Plan, planUnquotedEdit, planWithoutModel, shorten } from "./without-model.ts";

const MAX_REPAIRS = 2;
/** Keeps a version's row and frames bounded. */
const MAX_LISTED_FILES = 1_000;

const NO_MODEL_REASONS = ["no_credential", "message_limit", "demo_budget"];

const summaryOf = ({ text }: Answer) => text.trim().slice(0, MAX_MESSAGE_CHARS).toWellFormed();

export type TurnParts = SessionParts & { agent: Agent; devServer: DevServer; verifier: Verifier };
type TurnEnded = Extract<HostEvent, { type: "turn_ended" }>;

/** Either the turn's changes are checked, committed and stored, or the workspace is put back as it was. */
export class Turn {
  private readonly session: TurnParts;
  private readonly request: TurnRequest;
  private readonly stopped: AbortSignal;
  private readonly signal: AbortSignal;
  private readonly deadline = AbortSignal.timeout(MAX_TURN_MS);
  private readonly wasStarting: boolean;
  private meter: ModelMeter;
  private edit: Edit | undefined;
  private wasRunning = false;
  private conversation: Conversation | undefined;
  private miss: Miss | undefined;

  constructor(session: TurnParts, request: TurnRequest, stopped: AbortSignal) {
    this.session = session;
    this.request = request;
    this.stopped = stopped;
    this.signal = AbortSignal.any([stopped, this.deadline]);
    this.wasStarting = session.devServer.state.status === "starting";
    this.meter = this.newMeter();
  }

  async run(): Promise<TurnEnded> {
    const { agent, files } = this.session;
    let outcome: TurnOutcome;
    try {
      const { task } = this.request;
      const snapshot = await files.snapshot();
      outcome = await (task?.type === "import" ? this.import(task.request, snapshot) : this.work(snapshot));
      if (this.conversation) agent.remember(this.conversation);
    } catch (error) {
      outcome = this.explain(error);
      this.conversation = undefined;
      await this.takeBack().catch((err) => this.logError(err, "Could not take back a turn"));
    }
    const { request, meter, conversation } = this;
    return { type: "turn_ended", turnId: request.id, outcome, modelAnswered: meter.answered, conversation };
  }

  private async import(request: ImportRequest, snapshot: Snapshot): Promise<TurnOutcome> {
    const { devServer, files } = this.session;
    let hasPaused = false;
    const pause = () => {
      hasPaused = true;
      return devServer.pause();
    };
    return importProject(this.session, request, pause, this.signal).catch(async (error) => {
      if (hasPaused) await files.revertTo(snapshot).finally(() => devServer.relaunch());
      throw error;
    });
  }

  private async work(snapshot: Snapshot): Promise<TurnOutcome> {
    let plan: Plan = this.mayUseRules ? await planWithoutModel(this.session, this.request) : { kind: "needs_model" };
    if (plan.kind === "needs_model") plan = await this.findPayer(plan);
    if (plan.kind === "reply") return plan.outcome;

    const edit = await this.beginEdit(snapshot);
    if (plan.kind === "needs_model") return this.request.mode === "ask" ? this.consultCodex(edit) : this.askCodex(edit);
    this.report({ status: "applying", detail: null });
    await edit.step(plan.write);
    return this.conclude(edit, plan, await this.verify(edit), 0);
  }

  /** Only a model can answer a question or look at an image. */
  private get mayUseRules() {
    return this.request.mode !== "ask" && this.request.attachments.length === 0;
  }

  /** With nobody to pay, a text edit without quotes is the last thing to try. */
  private async findPayer(plan: Extract<Plan, { kind: "needs_model" }>): Promise<Plan> {
    this.miss = plan.miss;
    try {
      await this.meter.grant();
      return plan;
    } catch (error) {
      if (!(error instanceof TurnFailure) || !NO_MODEL_REASONS.includes(error.reason)) throw error;
      if (!this.mayUseRules || this.request.task) throw error;
      const guess = await planUnquotedEdit(this.session.files, this.request.text);
      if (guess.kind === "needs_model") throw error;
      return guess;
    }
  }

  /** A server writes files of its own as it starts, and those are no part of this turn. */
  private async beginEdit(snapshot: Snapshot): Promise<Edit> {
    const { devServer, files, verifier } = this.session;
    const isStarting = devServer.state.status === "starting";
    if (isStarting) this.report({ status: "working", detail: "Waiting for the app to start" });
    await devServer.settled(this.signal);
    this.signal.throwIfAborted();
    this.wasRunning = devServer.state.status === "running";
    verifier.beginTurn();
    this.edit = new Edit(this.session, devServer, this.wasStarting || isStarting ? await files.snapshot() : snapshot);
    return this.edit;
  }

  private async consultCodex(edit: Edit): Promise<TurnOutcome> {
    const answer = await this.firstAnswer(edit);
    // For a machine on which no sandbox could keep Codex from writing.
    if (!this.session.host.machine.codexConfinesCommands) await edit.takeBack();
    this.conversation = await this.session.agent.storeConversation();
    return { kind: "unchanged", madeBy: "codex", reply: summaryOf(answer), questions: answer.questions };
  }

  private async askCodex(edit: Edit): Promise<TurnOutcome> {
    const { agent, verifier } = this.session;
    verifier.warmUp();
    let answer = await edit.step(() => this.firstAnswer(edit), { mendFormat: true });
    let finding = await this.verify(edit);
    const tried: Fault[] = [];
    const description = { madeBy: "codex", title: shorten(this.request.text), summary: "" } as const;
    let repairs = 0;
    // An error that comes back after a repair will not yield to another.
    const isWorthRepairing = ({ faults }: Finding) =>
      faults.length > 0 && !faults.some((fault) => tried.some((old) => sameProblem(old, fault)));
    for (; finding && repairs < MAX_REPAIRS && isWorthRepairing(finding); repairs++) {
      const { faults } = finding;
      tried.push(...faults);
      this.report({ status: "working", detail: "That broke something. Repairing it" });
      const repaired = await edit.step(() => this.repair(faults), { mendFormat: true });
      if (repaired === undefined) return this.conclude(edit, description, finding, repairs + 1);
      answer = repaired;
      finding = await this.verify(edit);
    }
    this.conversation = await agent.storeConversation();
    const { questions } = answer;
    return this.conclude(edit, { ...description, summary: summaryOf(answer), questions }, finding, repairs);
  }

  /** Codex shortens a long conversation by itself. Where even that fails, the request runs in a fresh one. */
  private async firstAnswer(edit: Edit): Promise<Answer> {
    const { agent } = this.session;
    const briefing = await brief(this.session, this.request);
    return this.tell(briefing).catch(async (error) => {
      if (error?.reason !== "conversation_too_long" || !agent.hasConversation) throw error;
      await agent.stop();
      await edit.takeBack();
      agent.remember(undefined);
      this.meter = this.newMeter();
      return this.tell(briefing);
    });
  }

  /** Undefined when the model fails, which leaves an attempt that is still worth keeping. */
  private repair(faults: Fault[]): Promise<Answer | undefined> {
    return this.tell({ input: [{ type: "text", text: describeFaults(faults) }], mayWrite: true }).catch(
      async (error) => {
        if (!(error instanceof TurnFailure)) throw error;
        await this.session.agent.stop();
        return undefined;
      },
    );
  }

  private tell(briefing: Briefing): Promise<Answer> {
    this.session.verifier.beginEdit();
    const onProgress = (progress: Progress) => {
      if (progress.status === "applying") this.session.verifier.beginEdit();
      this.report(progress);
    };
    return this.session.agent.run({ briefing, signal: this.signal, meter: this.meter, onProgress });
  }

  /** Undefined when no file has changed. */
  private async verify(edit: Edit): Promise<Finding | undefined> {
    const changedFiles = edit.changes.map(({ path }) => path);
    if (changedFiles.length === 0) return undefined;
    const { wasRunning, signal, request } = this;
    // Going back is the owner's own decision about exactly these files.
    if (!(request.task && "commit" in request.task))
      refuseProtectedChanges(edit.changes, request.guidance.protected_paths);
    this.report({ status: "checking", detail: null });
    return this.session.verifier.verify({
      pagePath: request.pagePath,
      changedFiles,
      followLinks: this.meter.answered,
      wasRunning,
      signal,
      asBefore: (look) => edit.asBefore(look),
    });
  }

  private async conclude(
    edit: Edit,
    { madeBy, title, summary, questions }: Description & { questions?: Question[] },
    finding: Finding | undefined,
    repairs: number,
  ): Promise<TurnOutcome> {
    const { history, verifier } = this.session;
    if (!finding) return { kind: "unchanged", madeBy, reply: summary, questions };
    const commit = await history.commit(edit.changes, title);
    this.signal.throwIfAborted();
    const verdict: Verdict = { ...finding.verdict, repairs };
    const change = { madeBy, title, verdict, files: edit.changes.slice(0, MAX_LISTED_FILES).map(({ path }) => path) };
    // Whoever restores a version gets that version, even a broken one.
    if (finding.faults.length > 0 && madeBy !== "restore") {
      await edit.takeBack();
      return { kind: "set_aside", ...change, checkpoint: await history.store(commit, "set_aside") };
    }
    const checkpoint = await history.store(commit, "next");
    verifier.accept();
    return { kind: "changed", ...change, summary, questions, checkpoint };
  }

  private async takeBack() {
    if (!this.edit) return;
    await this.session.agent.stop();
    await this.edit.takeBack();
  }

  private explain(error: unknown): TurnOutcome {
    if (this.stopped.aborted) return { kind: "stopped" };
    if (this.deadline.aborted) return { kind: "failed", reason: "turn_too_long" };
    if (error instanceof TurnFailure) {
      return { kind: "failed", reason: error.reason, detail: error.detail, payer: this.meter.payer, miss: this.miss };
    }
    this.logError(error, "A turn failed");
    return { kind: "failed", reason: this.request.task?.type === "import" ? "import_refused" : "internal" };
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
