import { createHash } from "node:crypto";
import { log } from "../../log.ts";
import type { Files } from "../../source/files.ts";
import { PACKAGE_FOLDERS } from "../../source/git.ts";
import type { ProjectCommands } from "../commands.ts";
import type { Plan, PlannedInstall } from "../plan.ts";
import { inFolder } from "../project-tree.ts";
import type { RunningCopy } from "../running-copy.ts";
import { INSTALL_INPUTS } from "../toolchains/index.ts";
import { ManagerRun } from "./manager-run.ts";
import { type Base, SharedInstalls } from "./share.ts";
import type { Installed } from "./store.ts";

type Deps = {
  commands: ProjectCommands;
  files: Files;
  plan: Plan;
  copy: Pick<RunningCopy, "packages" | "withWritable">;
  base(): Promise<Base>;
  /** An install for the store is built in this folder. */
  making: string;
  /** Runs the slow work as the "installing" phase. */
  installing(work: (signal: AbortSignal) => Promise<void>): Promise<void>;
};

/** Gives a running copy its packages: those that it has, those of its app's other sessions, or a new install. */
export class Installer {
  private readonly deps: Deps;

  constructor(deps: Deps) {
    this.deps = deps;
  }

  async provide() {
    const { commands, files, copy, installing } = this.deps;
    const { packages } = copy;
    if (this.installs.length === 0) return packages.release();
    const [key, had, shared] = await Promise.all([this.keyOf(files), packages.stamp(), this.shared()]);
    if (had.key === key && !had.isBorrowed) return packages.release();

    const found = await shared?.find(key);
    if (found && had.key === key && packages.resume(found)) return;
    if (found && commands.context.host.packages.canLayer) return this.take(found, key);
    await installing(async (signal) => {
      const baseKey = shared && (await this.keyOf((await this.deps.base()).files));
      const isBases = !found && baseKey === key;
      const made = isBases ? await shared?.make(key, (own) => this.install(own, signal), signal) : found;
      if (made) return this.take(made, key);

      // A session that has changed its dependencies starts from a copy of its base's packages.
      const start = baseKey && (had.isBorrowed || !had.key) ? await shared?.find(baseKey) : undefined;
      await (start ? packages.copyFrom(start).finally(start.release) : packages.forget());
      // Manifests and lock files are restored afterwards, because we change nothing in a project unasked.
      const names = INSTALL_INPUTS.filter((name) => !name.includes("*"));
      const inputs = this.installs.flatMap(({ folder }) => names.map((name) => inFolder(folder, name)));
      await copy.withWritable(inputs, () => this.install(commands, signal));
      await packages.markAsOwn(key);
    });
    commands.context.host.packages.tidy().catch((err) => log.error({ err }, "Could not remove unused packages"));
  }

  private get installs(): PlannedInstall[] {
    const { manager, commands, installFolder: folder, furtherInstalls } = this.deps.plan;
    if (this.deps.commands.context.usesSharedModules) return furtherInstalls;
    // The page's install comes last, since only one release of pnpm or Yarn is available at a time.
    return [...furtherInstalls, ...(commands.install === null ? [] : [{ folder, manager, command: commands.install }])];
  }

  /** Sharing needs a sandbox. Without one, each session has a different path, which installs write into their files. */
  private async shared(): Promise<SharedInstalls | undefined> {
    const { commands, files, making: folder, base } = this.deps;
    const { host, settings } = commands.context;
    if (!settings.app_id || !host.isolation.isolated) return undefined;
    // A project with committed packages cannot share, since the overlay would hide them.
    if ((await files.paths()).some((path) => path.split("/").some((name) => PACKAGE_FOLDERS.includes(name))))
      return undefined;
    return new SharedInstalls({ store: host.packages, appId: settings.app_id, commands, folder, base });
  }

  private async take(installed: Installed, key: string) {
    const { commands, files, copy } = this.deps;
    try {
      if (commands.context.host.packages.canLayer) return await copy.packages.borrow(installed, key, files);
      await copy.packages.copyFrom(installed);
      await copy.packages.markAsOwn(key);
    } finally {
      if (copy.packages.borrowed !== installed) installed.release();
    }
  }

  private async install(commands: ProjectCommands, signal: AbortSignal) {
    for (const { folder, manager, command } of this.installs) {
      const retries = command === commands.context.settings.install_command ? [] : manager.retries;
      await new ManagerRun(commands, this.deps.files, manager, folder).run({ command, retries }, signal);
    }
  }

  private async keyOf(files: Files): Promise<string> {
    const { installFolder, commands, furtherInstalls } = this.deps.plan;
    const inputs = await files.versionsOf([...INSTALL_INPUTS, "*.patch"]);
    const { registry_url } = this.deps.commands.context.settings;
    const facts = [inputs, installFolder, commands.install, registry_url, process.version];
    return createHash("sha256")
      .update(
        JSON.stringify([...facts, ...furtherInstalls.map(({ folder }) => folder), ...this.deps.commands.runtimes]),
      )
      .digest("hex");
  }
}
