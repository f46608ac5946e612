import type { Logger } from "pino";
import type { App } from "../app/app.ts";
import type { ToolSandbox } from "../app/tool-sandbox.ts";
import { formatChanges } from "../project-tools/format.ts";
import type { Locked, Packages } from "../project-tools/packages/packages.ts";
import type { Tree } from "../source/files.ts";
import type { History } from "../source/history.ts";

type Deps = {
  app: Pick<App, "server">;
  history: History;
  trial: ToolSandbox;
  packages: Packages;
  signal: AbortSignal;
  log: Logger;
};

/** Runs the project's formatter and updates its lock file, as an engineer does before committing. */
export class PreCommit {
  private readonly deps: Deps;

  constructor(deps: Deps) {
    this.deps = deps;
  }

  /** There are formatters only while the app runs, because only then is it known to have its packages. */
  get formatters() {
    return this.deps.app.server.app?.formatters ?? [];
  }

  /** A failure is only logged, because a change is still valid without formatting. */
  format(base: Tree, tree: Tree): Promise<Tree> {
    const { signal, log } = this.deps;
    return formatChanges({ ...this.deps, formatters: this.formatters }, base, tree).catch((err) => {
      signal.throwIfAborted();
      log.warn({ err }, "Could not run the project's formatter");
      return tree;
    });
  }

  async run(base: Tree, tree: Tree): Promise<Locked> {
    const { packages, signal } = this.deps;
    return packages.lock(base, await this.format(base, tree), signal);
  }
}
