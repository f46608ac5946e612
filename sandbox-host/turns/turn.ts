import type { Logger } from "pino";
import type { KeptTest } from "../../worker/protocol/api/acceptance-tests.ts";
import type { Answer } from "../../worker/protocol/api/asks.ts";
import type { Guidance } from "../../worker/protocol/api/guidance.ts";
import { PICTURE_TYPE } from "../../worker/protocol/api/pictures.ts";
import { MAX_TURN_MS } from "../../worker/protocol/common/limits.ts";
import type { HostEvent } from "../../worker/protocol/host/frames.ts";
import type { ModelAccess, ModelAccessRequest } from "../../worker/protocol/host/model-access.ts";
import type { AdoptedSetUp } from "../../worker/protocol/host/set-up.ts";
import type { HostsTestUser } from "../../worker/protocol/host/test-users.ts";
import type { TurnAssignment, TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { App } from "../app/app.ts";
import type { SourcePackages } from "../app/packages/lend.ts";
import type { ToolSandbox } from "../app/tool-sandbox.ts";
import type { GeneratedFiles } from "../app/twin-findings.ts";
import type { Shot } from "../check/browser/take-shot.ts";
import type { CheckContext } from "../check/check.ts";
import { encodeScreen } from "../check/pictures/store-pictures.ts";
import type { Agent } from "../codex/agent.ts";
import { ModelMeter } from "../codex/model-meter.ts";
import type { Progress } from "../codex/notifications.ts";
import type { Exports } from "../import-export/export/exports.ts";
import type { StagingRepo } from "../import-export/staging-repo.ts";
import type { ProjectChecks } from "../project-tools/checks/project-checks.ts";
import type { Packages } from "../project-tools/packages/packages.ts";
import type { Disk } from "../sandbox/disk.ts";
import type { BlobStore } from "../source/blob-store.ts";
import type { GitScripts } from "../source/git.ts";
import type { History } from "../source/history.ts";
import type { SourceFolder } from "../source/source-folder.ts";
import { TurnFailure } from "../turn-failure.ts";
import { changeApp } from "./change.ts";
import { ChangePipeline } from "./change-pipeline.ts";
import { CodexWork } from "./codex-work.ts";
import { adoptVersion, restoreVersion, undoVersion } from "./go-back.ts";
import { describeTurn, reviewTurn } from "./hand-off.ts";
import { importTurn } from "./import.ts";
import { PreCommit } from "./pre-commit.ts";
import { setUpTurn } from "./set-up.ts";
import { specsTurn } from "./specs.ts";
import { updateTurn } from "./update.ts";
import { UserPrompts } from "./user-prompts.ts";

const BROWSER_VIEW_WIDTH = 640;

/** Turns make these calls to the session's object. */
export type TurnApi = {
  modelAccess(request: ModelAccessRequest): Promise<ModelAccess>;
  guidance(): Promise<Guidance>;
  tests(): Promise<KeptTest[]>;
  upstreamToken(url: string): Promise<string | undefined>;
  adoptVariables(found: Record<string, string>): Promise<unknown>;
  testUsers(): Promise<HostsTestUser[]>;
  adoptSetUp(found: AdoptedSetUp): Promise<unknown>;
};

type Deps = {
  disk: Disk;
  git: GitScripts;
  history: History;
  source: SourceFolder;
  sourcePackages: SourcePackages;
  generatedFiles: GeneratedFiles;
  app: App;
  agent: Agent;
  checking: CheckContext;
  checks: ProjectChecks;
  packages: Packages;
  trial: ToolSandbox;
  browserPath: string | undefined;
  projectBrief(): Promise<string>;
  /** Drops what is known of the starter, once an import has replaced it. */
  forgetStarter(): Promise<void>;
  incoming: StagingRepo;
  exports: Exports;
  blobs: BlobStore;
  api: TurnApi;
  emit(event: HostEvent): void;
  log: Logger;
};

type TurnEnded = Extract<HostEvent, { type: "turn_ended" }>;

/** Runs a session's turns. Either a turn's changes are checked, committed and stored, or the app is left as it was. */
export class Turns {
  private readonly deps: Deps;
  private asking: UserPrompts | undefined;

  constructor(deps: Deps) {
    this.deps = deps;
  }

  get isRunning() {
    return this.asking !== undefined;
  }

  onAnswer(answer: Answer) {
    this.asking?.onAnswer(answer);
  }

  run(request: TurnAssignment, stopped: AbortSignal): Promise<TurnEnded> {
    return this.deps.disk.guard((full) => this.runUntil(request, stopped, full));
  }

  private async runUntil(request: TurnAssignment, stopped: AbortSignal, full: AbortSignal): Promise<TurnEnded> {
    const { disk, app, agent, checking, checks, api, emit } = this.deps;
    checks.stop();
    using _ = checking.twin.use();
    // A turn's package manager shares the app's home folder, so the copy can no longer seed a warm start.
    app.copy.isFresh = false;
    const turnId = request.id;
    const log = this.deps.log.child({ turnId });
    const signal = AbortSignal.any([stopped, full, AbortSignal.timeout(MAX_TURN_MS)]);
    let progress: Progress = { status: "working", detail: null };
    const report = (next = progress) => {
      progress = next;
      emit({ type: "turn_progress", turnId, ...progress, modelAnswered: meter.answered });
    };
    const meter: ModelMeter = new ModelMeter((rejected) => api.modelAccess({ turnId, rejected, used: meter.tokens }), {
      onAnswer: report,
      onDelay: (detail) => detail !== progress.detail && report({ status: "working", detail }),
    });
    const step = (text: string) => emit({ type: "turn_step", turnId, text });
    const showScreen = (screen: Shot | undefined) =>
      screen &&
      void encodeScreen(screen, BROWSER_VIEW_WIDTH).then(
        (webp) =>
          emit({ type: "browser_view", turnId, image: `data:${PICTURE_TYPE};base64,${webp.toString("base64")}` }),
        (err) => log.warn({ err }, "Could not show Codex's browser"),
      );
    const asking = new UserPrompts({ turnId, emit, steer: (text) => agent.steer(text) });
    this.asking = asking;
    const preCommit = new PreCommit({ ...this.deps, signal, log });
    const pipeline = new ChangePipeline({ ...this.deps, asking, request, report, signal, log });
    const codex = new CodexWork({ ...this.deps, pipeline, preCommit, asking, meter, report, step, showScreen, signal });

    let outcome: TurnOutcome;
    try {
      if (disk.isFull()) throw new TurnFailure("disk_full");
      const guidance = await api.guidance();
      outcome = await this.handle({ ...request, guidance }, { pipeline, preCommit, codex, report, signal });
      if (codex.conversation) agent.remember(codex.conversation);
    } catch (error) {
      const known = error instanceof TurnFailure ? error : undefined;
      if (!known && !signal.aborted) log.error({ err: error }, "A turn failed");
      const cause = signal.aborted ? new TurnFailure("turn_too_long") : (known ?? unexpected(request));
      const { reason, detail, miss } = full.aborted || disk.isFull() ? new TurnFailure("disk_full") : cause;
      outcome = stopped.aborted ? { kind: "stopped" } : { kind: "failed", reason, detail, miss, payer: meter.payer };
      for (const undo of [() => codex.abandon(), () => pipeline.rollBack()])
        await undo().catch((err) => log.error({ err }, "Could not take back a turn"));
    }
    checking.preview.errors.endAttempt(false);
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
    own: {
      pipeline: ChangePipeline;
      preCommit: PreCommit;
      codex: CodexWork;
      report(progress: Progress): void;
      signal: AbortSignal;
    },
  ): Promise<TurnOutcome> {
    const { git, history, app, checking, checks, incoming, exports, api } = this.deps;
    const { pipeline, codex, signal } = own;
    const { task } = request;
    switch (task?.type) {
      case "import":
        return importTurn({ ...this.deps, pipeline, signal }, task);
      case "update":
        return updateTurn(
          { ...own, incoming, exports, tokenFor: (url) => api.upstreamToken(url) },
          request,
          task.resolve,
        );
      case "set_up":
        checks.forget();
        return setUpTurn({ app, twin: checking.twin, pipeline, codex, api }, request);
      case "describe":
        return describeTurn({ exports, pipeline, codex }, request, task);
      case "review":
        return reviewTurn({ exports, pipeline, codex }, request, task);
      case "specs":
        return specsTurn({ ...this.deps, ...own }, request, task);
      case "take_out":
        return changeApp({ ...own, git, history }, request, undefined);
      case "restore":
        return restoreVersion({ history, pipeline }, task);
      case "adopt":
        return adoptVersion({ history, pipeline }, task);
      case "undo":
        return undoVersion({ history, pipeline }, task);
      case "check":
        checks.forget();
        return pipeline.checkAgain(task);
      default:
        return request.mode === "ask"
          ? answerQuestion({ pipeline, codex }, request)
          : changeApp({ ...own, git, history }, request, task);
    }
  }
}

const unexpected = ({ task }: TurnAssignment) =>
  new TurnFailure(task?.type === "import" ? "import_refused" : "internal");

async function answerQuestion(
  { pipeline, codex }: { pipeline: ChangePipeline; codex: CodexWork },
  request: TurnRequest,
) {
  await codex.meter.grant();
  await pipeline.waitForApp();
  const { summary: reply, ...details } = await codex.answer(request, pipeline.base);
  return { kind: "unchanged", madeBy: "codex", reply, ...details } satisfies TurnOutcome;
}
