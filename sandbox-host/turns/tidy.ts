import type { Logger } from "pino";
import type { App } from "../app/app.ts";
import type { Trial } from "../app/trial.ts";
import type { Tree } from "../source/files.ts";
import type { History } from "../source/history.ts";
import { formatChanges } from "../upkeep/format.ts";
import type { Locked, Packages } from "../upkeep/packages/packages.ts";

type Needs = {
  app: Pick<App, "server">;
  history: History;
  trial: Trial;
  packages: Packages;
  signal: AbortSignal;
  log: Logger;
};

/** Runs the project's formatter and updates its lock file, as an engineer does before committing. */
export class Tidy {
  private readonly needs: Needs;

  constructor(needs: Needs) {
    this.needs = needs;
  }

  /** There are formatters only while the app runs, because only then is it known to have its packages. */
  get formatters() {
    return this.needs.app.server.app?.formatters ?? [];
  }

  /** A failure is only logged, because a change is still valid without formatting. */
  format(base: Tree, tree: Tree): Promise<Tree> {
    const { signal, log } = this.needs;
    return formatChanges({ ...this.needs, formatters: this.formatters }, base, tree).catch((err) => {
      signal.throwIfAborted();
      log.warn({ err }, "Could not run the project's formatter");
      return tree;
    });
  }

  async all(base: Tree, tree: Tree): Promise<Locked> {
    const { packages, signal } = this.needs;
    return packages.lock(base, await this.format(base, tree), signal);
  }
}
