import type { Logger } from "pino";
import type { Answer } from "../../worker/protocol/asks.ts";
import type { Guidance } from "../../worker/protocol/guidance.ts";
import type { HostEvent } from "../../worker/protocol/host-frames.ts";
import { MAX_TURN_MS } from "../../worker/protocol/limits.ts";
import type { ModelAccess } from "../../worker/protocol/model-access.ts";
import type { FoundSetUp } from "../../worker/protocol/set-up.ts";
import type { TurnAssignment, TurnOutcome, TurnRequest } from "../../worker/protocol/turns.ts";
import type { App } from "../app/app.ts";
import type { Trial } from "../app/trial.ts";
import type { CheckParts } from "../check/check.ts";
import type { Agent } from "../codex/agent.ts";
import { ModelMeter } from "../codex/model-meter.ts";
import type { Progress } from "../codex/notifications.ts";
import type { Exports } from "../exchange/export/exports.ts";
import type { Incoming } from "../exchange/incoming.ts";
import type { Disk } from "../sandbox/disk.ts";
import type { BlobStore } from "../source/blob-store.ts";
import type { GitScripts } from "../source/git.ts";
import type { History } from "../source/history.ts";
import type { SourceFolder } from "../source/source-folder.ts";
import { TurnFailure } from "../turn-failure.ts";
import type { ProjectChecks } from "../upkeep/checks/project-checks.ts";
import type { Packages } from "../upkeep/packages/packages.ts";
import { Asking } from "./asking.ts";
import { changeApp } from "./change.ts";
import { CodexWork } from "./codex-work.ts";
import { describeTurn } from "./describe.ts";
import { Draft } from "./draft.ts";
import { adoptVersion, restoreVersion, undoVersion } from "./go-back.ts";
import { importTurn } from "./import.ts";
import { setUpTurn } from "./set-up.ts";
import { Tidy } from "./tidy.ts";
import { updateTurn } from "./update.ts";

/** Turns make these calls to the session's object. */
export type TurnApi = {
  modelAccess(turnId: string, rejected?: string): Promise<ModelAccess>;
  guidance(): Promise<Guidance>;
  upstreamToken(url: string): Promise<string | undefined>;
  adoptVariables(found: Record<string, string>): Promise<unknown>;
  adoptSetUp(found: FoundSetUp): Promise<unknown>;
};

type Needs = {
  disk: Disk;
  git: GitScripts;
  history: History;
  source: SourceFolder;
  app: App;
  agent: Agent;
  checking: CheckParts;
  checks: ProjectChecks;
  packages: Packages;
  trial: Trial;
  projectBrief(): Promise<string>;
  /** Drops what is known of the starter, once an import has replaced it. */
  forgetStarter(): Promise<void>;
  incoming: Incoming;
  exports: Exports;
  blobs: BlobStore;
  api: TurnApi;
  emit(event: HostEvent): void;
  log: Logger;
};

type TurnEnded = Extract<HostEvent, { type: "turn_ended" }>;

/** Runs a session's turns. Either a turn's changes are checked, committed and stored, or the app is left as it was. */
export class Turns {
  private readonly needs: Needs;
  private asking: Asking | undefined;

  constructor(needs: Needs) {
    this.needs = needs;
  }

  get isRunning() {
    return this.asking !== undefined;
  }

  hear(answer: Answer) {
    this.asking?.hear(answer);
  }

  run(request: TurnAssignment, stopped: AbortSignal): Promise<TurnEnded> {
    return this.needs.disk.guard((full) => this.runUntil(request, stopped, full));
  }

  private async runUntil(request: TurnAssignment, stopped: AbortSignal, full: AbortSignal): Promise<TurnEnded> {
    const { disk, history, app, agent, checking, checks, blobs, api, emit } = this.needs;
    checks.stop();
    // A turn's trials share the app's home folder, so the copy can no longer seed a warm start.
    app.copy.isFresh = false;
    const turnId = request.id;
    const log = this.needs.log.child({ turnId });
    const signal = AbortSignal.any([stopped, full, AbortSignal.timeout(MAX_TURN_MS)]);
    let progress: Progress = { status: "working", detail: null };
    const report = (next = progress) => {
      progress = next;
      emit({ type: "turn_progress", turnId, ...progress, modelAnswered: meter.answered });
    };
    const meter: ModelMeter = new ModelMeter((rejected) => api.modelAccess(turnId, rejected), {
      onAnswer: report,
      onDelay: (detail) => detail !== progress.detail && report({ status: "working", detail }),
    });
    const step = (text: string) => emit({ type: "turn_step", turnId, text });
    const asking = new Asking({ turnId, emit, steer: (text) => agent.steer(text) });
    this.asking = asking;
    const tidy = new Tidy({ ...this.needs, signal, log });
    const draft = new Draft({ history, app, checking, blobs, request, report, emit, signal, log });
    const codex = new CodexWork({ ...this.needs, draft, tidy, asking, meter, report, step, signal });

    let outcome: TurnOutcome;
    try {
      if (disk.isFull()) throw new TurnFailure("disk_full");
      const guidance = await api.guidance();
      outcome = await this.handle({ ...request, guidance }, { draft, tidy, codex, report, signal });
      if (codex.conversation) agent.remember(codex.conversation);
    } catch (error) {
      const known = error instanceof TurnFailure ? error : undefined;
      if (!known && !signal.aborted) log.error({ err: error }, "A turn failed");
      const cause = signal.aborted ? new TurnFailure("turn_too_long") : (known ?? unexpected(request));
      const { reason, detail, miss } = full.aborted || disk.isFull() ? new TurnFailure("disk_full") : cause;
      outcome = stopped.aborted ? { kind: "stopped" } : { kind: "failed", reason, detail, miss, payer: meter.payer };
      for (const undo of [() => codex.abandon(), () => draft.takeBack()])
        await undo().catch((err) => log.error({ err }, "Could not take back a turn"));
    }
    checking.preview.errors.endTrial(false);
    this.asking = undefined;
    const { answered: modelAnswered, model, tokens } = meter;
    const usage = modelAnswered ? { model, effort: request.effort ?? "quick", ...tokens } : undefined;
    return {
      type: "turn_ended",
      turnId,
      outcome,
      modelAnswered,
      usage,
      heard: asking.heard,
      conversation: codex.conversation,
    };
  }

  private async handle(
    request: TurnRequest,
    own: { draft: Draft; tidy: Tidy; codex: CodexWork; report(progress: Progress): void; signal: AbortSignal },
  ): Promise<TurnOutcome> {
    const { git, history, app, checks, incoming, exports, api } = this.needs;
    const { draft, codex, signal } = own;
    const { task } = request;
    switch (task?.type) {
      case "import":
        return importTurn({ ...this.needs, draft, signal }, task.request);
      case "update":
        return updateTurn({ ...own, incoming, tokenFor: (url) => api.upstreamToken(url) }, request, task.resolve);
      case "set_up":
        checks.forget();
        return setUpTurn({ app, draft, codex, adoptSetUp: (found) => api.adoptSetUp(found) }, request);
      case "describe":
        return describeTurn({ exports, draft, codex }, request, task);
      case "restore":
        return restoreVersion({ history, draft }, task);
      case "adopt":
        return adoptVersion({ history, draft }, task);
      case "undo":
        return undoVersion({ history, draft }, task);
      case "check":
        checks.forget();
        return draft.checkAgain();
      default:
        return request.mode === "ask"
          ? answerQuestion({ draft, codex }, request)
          : changeApp({ ...own, git, history }, request, task);
    }
  }
}

const unexpected = ({ task }: TurnAssignment) =>
  new TurnFailure(task?.type === "import" ? "import_refused" : "internal");

async function answerQuestion({ draft, codex }: { draft: Draft; codex: CodexWork }, request: TurnRequest) {
  await codex.meter.grant();
  await draft.waitForApp();
  const { summary: reply, ...said } = await codex.answer(request, draft.base);
  return { kind: "unchanged", madeBy: "codex", reply, ...said } satisfies TurnOutcome;
}
