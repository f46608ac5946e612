import type { App } from "../../app/app.ts";
import type { CheckParts } from "../../check/check.ts";
import { Coverage } from "../../check/coverage/coverage.ts";
import { ProjectPaths } from "../../check/coverage/project-paths.ts";
import type { Circumstances } from "../../check/explorer.ts";
import { ToolRefusal } from "../../codex/tools.ts";
import type { ProjectChecks } from "../../project-tools/checks/project-checks.ts";
import type { Packages } from "../../project-tools/packages/packages.ts";
import type { Tree } from "../../source/files.ts";
import type { History } from "../../source/history.ts";
import type { SourceFolder } from "../../source/source-folder.ts";
import { TurnFailure } from "../../turn-failure.ts";
import type { ChangePipeline, Report, Validate } from "../change-pipeline.ts";
import type { SetUpTries } from "../set-up-tries.ts";
import type { Tidy } from "../tidy.ts";
import type { UserPrompts } from "../user-prompts.ts";
import { FROM_THE_APP, shortened } from "./describe.ts";

export type ToolParts = {
  app: Pick<App, "server" | "linkPackagesInto">;
  source: SourceFolder;
  history: Pick<History, "diff" | "filesAt">;
  pipeline: ChangePipeline;
  checking: CheckParts;
  checks: ProjectChecks;
  packages: Packages;
  tidy: Tidy;
  asking: UserPrompts;
  report: Report;
  step(text: string): void;
};

/** Describes Codex's job. Without `validate` it only answers, and no file may change. With `tries` it sets the app up. */
export type Job = { start: Tree; validate?: Validate | undefined; tries?: SetUpTries | undefined };

/** Holds what the tools share: Codex's edits so far, and the app that runs them. */
export class Workbench {
  readonly parts: ToolParts;
  readonly start: Tree;
  readonly tries: SetUpTries | undefined;
  private readonly validate: Validate | undefined;
  private readonly signal: AbortSignal;

  constructor(parts: ToolParts, { start, validate, tries }: Job, signal: AbortSignal) {
    this.parts = parts;
    this.start = start;
    this.validate = validate;
    this.tries = tries;
    this.signal = signal;
  }

  get maySave(): boolean {
    return this.validate !== undefined && this.parts.app.server.app?.mayBeWrittenTo === true;
  }

  get whyHeld(): string {
    if (this.tries) return "Nothing is saved while the app is being set up";
    if (!this.validate) return "Nothing is saved while the product manager only asks";
    return this.maySave
      ? "They would sign the product manager out"
      : "The app can reach outside hosts. If saving matters, use ask_to_save";
  }

  step(text: string) {
    this.parts.step(this.parts.checking.redact(text));
  }

  requireWriting() {
    if (this.tries) throw new ToolRefusal("Setting up changes no file of the project.");
    if (!this.validate)
      throw new ToolRefusal("The product manager is only asking, so nothing may change. Put this into your plan.");
  }

  explorer() {
    return this.parts.pipeline.explorer();
  }

  async staged(): Promise<Tree> {
    return this.validate ? (await this.parts.source.stage(this.start)).tree : this.start;
  }

  async tidied() {
    const { tidy, source } = this.parts;
    const staged = await this.staged();
    const { tree } = await tidy.all(this.start, staged);
    if (tree !== staged) await source.apply(tree);
    return { tree, isAltered: tree !== staged };
  }

  /** Makes a tree both what the app runs and what Codex edits. */
  async adopt(tree: Tree) {
    await this.show(tree);
    await this.parts.source.apply(tree);
  }

  /** Returns once the app runs Codex's edits, or has failed to. */
  async showEdits() {
    await this.show(await this.staged());
  }

  async circumstances(withPicture: boolean | undefined): Promise<Circumstances> {
    const { app, pipeline, checking } = this.parts;
    await this.showEdits();
    const coverage = new Coverage(new ProjectPaths([]), checking.scout.bundles);
    return {
      state: `${pipeline.shown} ${app.server.app?.socketPath}`,
      maySave: this.maySave,
      signal: this.signal,
      coverage,
      withPicture,
    };
  }

  withSourceLines(stack: string) {
    const { checking, history, pipeline } = this.parts;
    return checking.pages.withSourceLines(history.filesAt(pipeline.shown), stack, this.signal);
  }

  describeServer(lines: number): string {
    const { app, checking } = this.parts;
    const { status, error, blocked_hosts = [] } = app.server.state;
    const log = app.server.logs.lines.slice(-(lines || (error ? 40 : 0)) || Number.POSITIVE_INFINITY);
    const said = [
      error,
      blocked_hosts.length > 0 && `It was kept from calling: ${blocked_hosts.map(({ host }) => host).join(", ")}`,
      log.length > 0 && `Its log, newest line first:\n${shortened(log.toReversed().join("\n"))}`,
    ].filter(Boolean);
    const state = `The app's server is ${status === "error" ? "down" : status}.`;
    return checking.redact([state, ...(said.length > 0 ? [FROM_THE_APP, ...said] : [])].join("\n"));
  }

  private async show(tree: Tree) {
    const { app, pipeline, source } = this.parts;
    await pipeline.tryOut(tree, this.validate).catch((error) => {
      if (!(error instanceof TurnFailure)) throw error;
      const what =
        error.reason === "protected_path" ? "Take back your changes to protected paths" : "Resolve the conflicts";
      throw new ToolRefusal(`The app cannot run your edits yet. ${what} first: ${error.detail}`);
    });
    await app.server.settledOrOverdue(this.signal);
    await app.linkPackagesInto(source.folder);
  }
}
