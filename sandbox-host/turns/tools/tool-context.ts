import type { TestDraft } from "../../../worker/protocol/api/acceptance-tests.ts";
import { isSameName, SIGNED_OUT } from "../../../worker/protocol/api/apps.ts";
import { describeAmounts } from "../../../worker/protocol/api/data-loss.ts";
import type { SourcePackages } from "../../app/packages/lend.ts";
import type { ToolSandbox } from "../../app/tool-sandbox.ts";
import type { Shot } from "../../check/browser/take-shot.ts";
import type { CheckContext } from "../../check/check.ts";
import type { TabOptions } from "../../check/codex-tab.ts";
import { Coverage } from "../../check/coverage/coverage.ts";
import { ProjectPaths } from "../../check/coverage/project-paths.ts";
import { ToolRefusal } from "../../codex/tools.ts";
import type { ProjectChecks } from "../../project-tools/checks/project-checks.ts";
import type { Packages } from "../../project-tools/packages/packages.ts";
import type { Tree } from "../../source/files.ts";
import type { History } from "../../source/history.ts";
import type { SourceFolder } from "../../source/source-folder.ts";
import { TurnFailure } from "../../turn-failure.ts";
import type { ChangePipeline, Report, Validate } from "../change-pipeline.ts";
import type { PreCommit } from "../pre-commit.ts";
import type { SetUpAttempts } from "../set-up-attempts.ts";
import type { UserPrompts } from "../user-prompts.ts";
import { FROM_THE_APP, shortened } from "./describe.ts";

export type ToolDeps = {
  sourcePackages: SourcePackages;
  trial: ToolSandbox;
  source: SourceFolder;
  history: Pick<History, "diff" | "filesAt" | "changesTo">;
  pipeline: ChangePipeline;
  checking: CheckContext;
  checks: ProjectChecks;
  packages: Packages;
  preCommit: PreCommit;
  asking: UserPrompts;
  report: Report;
  step(text: string): void;
  showScreen(screen: Shot | undefined): void;
};

/** Describes Codex's job. Without `validate` it only answers, and no file may change. With `tries` it sets the app up. */
export type ToolOptions = { start: Tree; validate?: Validate | undefined; tries?: SetUpAttempts | undefined };

function asRefusal(error: unknown): never {
  if (!(error instanceof TurnFailure)) throw error;
  const what =
    error.reason === "protected_path" ? "Take back your changes to protected paths" : "Resolve the conflicts";
  throw new ToolRefusal(`The app cannot run your edits yet. ${what} first: ${error.detail}`);
}

/** Holds what the tools share: Codex's edits so far, and the twin that runs them. */
export class ToolContext {
  readonly deps: ToolDeps;
  readonly start: Tree;
  readonly tries: SetUpAttempts | undefined;
  private readonly validate: Validate | undefined;
  private readonly signal: AbortSignal;

  constructor(deps: ToolDeps, { start, validate, tries }: ToolOptions, signal: AbortSignal) {
    this.deps = deps;
    this.start = start;
    this.validate = validate;
    this.tries = tries;
    this.signal = signal;
  }

  get twin() {
    return this.deps.checking.twin;
  }

  get maySave(): boolean {
    return this.twin.server.app?.mayBeWrittenTo === true;
  }

  get whyHeld(): string {
    return this.maySave
      ? "This sign-in holds only in the product manager's own preview, where nothing is saved"
      : "The app can reach outside systems. If saving matters, use ask_to_save";
  }

  step(text: string) {
    this.deps.step(this.deps.checking.redact(text));
  }

  /** Returns a test user's name as it is spelt. */
  userNamed(asked: string): string {
    const users = [...this.deps.checking.visitors.names, SIGNED_OUT];
    const name = users.find((each) => isSameName(each, asked));
    if (!name) throw new ToolRefusal(`You can look as: ${users.join(", ")}.`);
    return name;
  }

  requireWriting() {
    if (this.tries) throw new ToolRefusal("Setting up changes no file of the project.");
    if (!this.validate)
      throw new ToolRefusal("The product manager is only asking, so nothing may change. Put this into your plan.");
  }

  tab() {
    return this.deps.pipeline.codexTab();
  }

  submitTest(tree: Tree, test: TestDraft, replaces: string[]) {
    return this.deps.pipeline.submitTest(tree, test, replaces, this.validate).catch(asRefusal);
  }

  async staged(): Promise<Tree> {
    return this.validate ? (await this.deps.source.stage(this.start)).tree : this.start;
  }

  async runPreCommit() {
    const { preCommit, source } = this.deps;
    const staged = await this.staged();
    const { tree } = await preCommit.run(this.start, staged);
    if (tree !== staged) await source.apply(tree);
    return { tree, isAltered: tree !== staged };
  }

  /** Makes a tree both what the app runs and what Codex edits. */
  async adopt(tree: Tree) {
    await this.run(tree);
    await this.deps.source.apply(tree);
  }

  /** Returns once the app runs Codex's edits, or has failed to. */
  async runEdits() {
    await this.run(await this.staged());
  }

  async tabOptions(withPicture: boolean | undefined): Promise<TabOptions> {
    const { checking } = this.deps;
    await this.runEdits();
    const coverage = new Coverage(new ProjectPaths([]), checking.prefetcher.bundles);
    return {
      state: `${this.twin.tree} ${this.twin.server.runId}`,
      signal: this.signal,
      coverage,
      withPicture,
    };
  }

  withSourceLines(stack: string) {
    const { checking, history } = this.deps;
    return checking.pages.withSourceLines(this.twin.server.app, history.filesAt(this.twin.tree), stack, this.signal);
  }

  describeServer(lines: number): string {
    const { checking } = this.deps;
    const { app } = this.twin;
    const { status, error, blocked_hosts = [] } = app.server.state;
    const log = app.server.logs.lines.slice(-(lines || (error ? 40 : 0)) || Number.POSITIVE_INFINITY);
    const details = [
      error,
      app.migration?.losses.length && `Its migrations removed ${describeAmounts(app.migration.losses)}.`,
      blocked_hosts.length > 0 && `It was kept from calling: ${blocked_hosts.map(({ host }) => host).join(", ")}`,
      log.length > 0 && `Its log, newest line first:\n${shortened(log.toReversed().join("\n"))}`,
    ].filter(Boolean);
    const state = `The app's server is ${status === "error" ? "down" : status}.`;
    return checking.redact([state, ...(details.length > 0 ? [FROM_THE_APP, ...details] : [])].join("\n"));
  }

  private async run(tree: Tree) {
    const { pipeline, sourcePackages } = this.deps;
    await pipeline.tryOut(tree, this.validate).catch(asRefusal);
    await this.twin.ready(this.signal);
    await sourcePackages.link();
  }
}
