import { availableParallelism } from "node:os";
import { setTimeout } from "node:timers/promises";
import PQueue from "p-queue";
import type { Logger } from "pino";
import { MAX_CHECK_MS } from "../../../worker/protocol/api/export.ts";
import { type CheckRun, MAX_PROJECT_CHECKS, type ProjectCheck } from "../../../worker/protocol/api/project-checks.ts";
import type { HostEvent } from "../../../worker/protocol/host/frames.ts";
import type { App } from "../../app/app.ts";
import { checksOf, isCommitHook, mayUseData } from "../../app/detect-checks.ts";
import { disposableDatabases } from "../../app/parts.ts";
import { LaunchFailure } from "../../app/plan.ts";
import type { ToolSandbox } from "../../app/tool-sandbox.ts";
import { keepNewest } from "../../sandbox/keep-newest.ts";
import { runInWorker } from "../../sandbox/threads.ts";
import type { Tree } from "../../source/files.ts";
import type { default as newFailure } from "./findings.ts";
import { obstacleIn } from "./obstacles.ts";

/** The delay lets the check of further pages go first, and a quick second edit then costs no run at all. */
const START_AFTER_MS = 2_000;
const MAX_REMEMBERED = 4 * MAX_PROJECT_CHECKS;

/** All sessions share this queue, so that their builds together cannot exhaust the host's memory. */
const backgroundRuns = new PQueue({ concurrency: Math.max(2, Math.floor(availableParallelism() / 2)) });

/** `abortReason` says why the run has no result. */
export type Output = { passed: boolean; lines: string[]; abortReason?: string; isRepeat?: boolean };
type RunOptions = { signal: AbortSignal; isBackground?: boolean; mayCallOut?: boolean; isRepeat?: boolean };

type Deps = { app: App; trial: ToolSandbox; baseCommit(): Promise<string>; emit(event: HostEvent): void; log: Logger };

/** Runs a project's own type check, lint, tests and build, and tells a new failure from one that its base has too. */
export class ProjectChecks {
  private readonly deps: Deps;
  /** Outputs are cached by tree and command. */
  private readonly known = new Map<string, Output>();
  private stops = 0;
  private background: { commit: string; stop: AbortController } | undefined;

  constructor(deps: Deps) {
    this.deps = deps;
  }

  /** Runs the checks without being awaited, and reports each result as it comes. */
  startInBackground(commit: string) {
    if (this.background?.commit === commit) return;
    this.stop();
    const stop = new AbortController();
    this.background = { commit, stop };
    this.report(commit, stop.signal)
      .catch((err) => stop.signal.aborted || this.deps.log.warn({ err }, "Could not run the project's checks"))
      .finally(() => {
        if (this.background?.stop === stop) this.background = undefined;
      });
  }

  /** Finished results stay cached, so starting again continues from there. */
  stop() {
    this.stops++;
    this.background?.stop.abort();
    this.background = undefined;
  }

  /** Clears the cache, because other settings may give other results. */
  forget() {
    this.stop();
    this.known.clear();
  }

  async list(tree: Tree): Promise<ProjectCheck[]> {
    const { tree: project, settings, plan } = await this.deps.app.plan(tree);
    return plan ? checksOf(project, plan, settings) : [];
  }

  async judge(tree: Tree, check: ProjectCheck, manner: RunOptions): Promise<CheckRun> {
    const { app, baseCommit } = this.deps;
    await app.server.settled(manner.signal);
    const notRun = (note: string): CheckRun => ({ ...check, status: "not_run", note });
    const { failure } = app.server.state;
    if (failure?.kind === "install") return notRun("the packages are not installed");
    const after = await this.runOnce(tree, check, manner, manner.isRepeat);
    if (after.abortReason) return notRun(after.abortReason);
    if (after.passed) return { ...check, status: "passed" };
    const base = await this.runOnce(await baseCommit(), check, manner);
    const runs = { after: after.lines, before: base.passed || base.abortReason ? undefined : base.lines };
    const found = await runInWorker<typeof newFailure>(import.meta.resolve("./findings.ts"), runs, {
      signal: manner.signal,
    });
    if (!found) {
      const obstacle = obstacleIn(after.lines);
      return obstacle ? notRun(obstacle) : { ...check, status: "failed_before" };
    }
    // A test may fail by chance, so a failure is blamed on the change only if it happens again.
    if (!after.isRepeat) return this.judge(tree, check, { ...manner, isRepeat: true });
    const doubt =
      base.abortReason && `it may have failed before too, but could not be compared, as ${base.abortReason}`;
    return {
      ...check,
      status: "failed",
      ...found,
      ...(doubt && { note: [found.note, doubt].filter(Boolean).join("; ") }),
    };
  }

  /** Runs all the checks on files that somebody is waiting to export. */
  judgeAll(tree: Tree, signal: AbortSignal): Promise<CheckRun[]> {
    return this.before(async () => {
      const runs: CheckRun[] = [];
      for (const check of await this.list(tree)) runs.push(await this.judge(tree, check, { signal }));
      return runs;
    }, signal);
  }

  /** Runs a command for an export. The owner clicked for it, so it may reach the allowed hosts. */
  runNow(tree: Tree, command: string, signal: AbortSignal): Promise<Output> {
    return this.before(() => this.run(tree, { name: "Check command", command }, { signal, mayCallOut: true }), signal);
  }

  /** Pauses the background checks for work that somebody is waiting for. */
  before<Result>(work: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    const commit = this.background?.commit;
    const stops = this.stops + 1;
    this.stop();
    // The checks do not resume if a turn began meanwhile, since that asks for its own version's checks.
    return work().finally(() => commit && !signal.aborted && this.stops === stops && this.startInBackground(commit));
  }

  private async report(commit: string, signal: AbortSignal) {
    const { emit, log } = this.deps;
    const checks = await this.list(commit);
    const runs = checks.map((check): CheckRun => ({ ...check, status: "running" }));
    const reportRuns = () => signal.aborted || emit({ type: "checks_run", commit, runs: [...runs] });
    reportRuns();
    await setTimeout(START_AFTER_MS, undefined, { signal });
    for (const [at, check] of checks.entries()) {
      const judging = backgroundRuns.add(() => this.judge(commit, check, { signal, isBackground: true }), { signal });
      runs[at] = await judging.catch((err): CheckRun => {
        signal.throwIfAborted();
        log.warn({ err }, "Could not run one of the project's checks");
        return { ...check, status: "not_run", note: "the workspace could not run it" };
      });
      reportRuns();
    }
  }

  private async runOnce(tree: Tree, check: ProjectCheck, manner: RunOptions, isRepeat = false): Promise<Output> {
    const key = JSON.stringify([await this.deps.app.filesAt(tree).treeId(), check.folder, check.command]);
    const output = (!isRepeat && this.known.get(key)) || { ...(await this.run(tree, check, manner)), isRepeat };
    this.known.delete(key);
    if (!output.abortReason) this.known.set(key, output.passed ? { passed: true, lines: [] } : output);
    keepNewest(this.known, MAX_REMEMBERED);
    return output;
  }

  private async run(
    tree: Tree,
    check: ProjectCheck,
    { signal, isBackground, mayCallOut = false }: RunOptions,
  ): Promise<Output> {
    const running = this.deps.trial.use(
      tree,
      {
        packages: "copy",
        mayCallOut,
        isBackground,
        signal,
        stagedOn: isCommitHook(check) ? await this.deps.baseCommit() : undefined,
      },
      async (clone): Promise<Output> => {
        const { commands, plan, ownsData } = clone;
        const { logs, host, settings } = commands.context;
        // Without a sandbox, nothing would keep a test from the database that the project's settings name.
        if (mayUseData(check) && !ownsData && !host.isolation.isolated && !mayCallOut && !settings.may_save_outside)
          return {
            passed: false,
            lines: [],
            abortReason: "it could write to a database that is not the preview's own",
          };
        const deadline = AbortSignal.timeout(MAX_CHECK_MS);
        const parts = mayUseData(check) ? disposableDatabases(commands, clone.tree, plan, ownsData) : [];
        const order = () => ({
          command: check.command,
          isBackground,
          parts,
          // CI keeps test runners out of watch mode. NODE_ENV is unset, since tests and builds each set their own.
          env: { CI: "true", NODE_ENV: undefined },
        });
        try {
          const passed = await commands.run(
            check.folder ?? plan.app.root,
            order,
            AbortSignal.any([clone.signal, deadline]),
          );
          return { passed, lines: logs.lines };
        } catch (error) {
          if (signal.aborted || !(deadline.aborted || clone.signal.aborted)) throw error;
          const abortReason = deadline.aborted
            ? `it took more than ${MAX_CHECK_MS / 60_000} minutes`
            : "it used more than the workspace may";
          return { passed: false, lines: logs.lines, abortReason };
        }
      },
    );
    return running.catch((error) => {
      if (!(error instanceof LaunchFailure)) throw error;
      return { passed: false, lines: [error.message], abortReason: "the project cannot run as it is" };
    });
  }
}
