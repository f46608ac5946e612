import type { Files } from "../../source/files.ts";
import type { ProjectCommands } from "../commands.ts";
import { explainFailure } from "../explain-failure.ts";
import { inFolder } from "../project-tree.ts";
import { CONFIG_FILES, LOCK_FILES } from "../toolchains/node/package-managers.ts";
import { chooseRegistries, registryConfig } from "../toolchains/node/registry-settings.ts";
import type { PackageManager, Retry } from "../toolchains/toolchain.ts";

const PROVIDE = `[ "$(cat "$1/provides" 2>/dev/null)" = "$2" ] && exit
  rm -rf "$1" && mkdir -p "$1" && cd "$1" && npm install --prefix "$1" --prefer-offline "$2" && echo "$2" > provides`;

/** Runs a project's package manager against the registries in use. It leaves the lock files pointing at those. */
export class ManagerRun {
  private readonly commands: ProjectCommands;
  private readonly files: Files;
  private readonly manager: PackageManager;
  private readonly folder: string;

  constructor(commands: ProjectCommands, files: Files, manager: PackageManager, folder: string) {
    this.commands = commands.forInstall;
    this.files = files;
    this.manager = manager;
    this.folder = folder;
  }

  /** Throws a LaunchFailure that says why the command failed. */
  async run(
    { command, values, retries }: { command: string; values?: string[]; retries: Retry[] },
    signal: AbortSignal,
  ) {
    const { logs } = this.commands.context;
    if (this.manager.tool) await this.provide(this.manager.tool, signal);
    if (this.manager.prepare) await this.prepare(this.manager.prepare, signal);
    for (;;) {
      const mark = logs.announce(command);
      if (await this.attempt(command, values, signal)) return;
      const output = logs.since(mark);
      const retry = retries.find(({ when }) => output.some((line) => when.test(line)));
      if (!retry) throw explainFailure("install", output);
      retries = retries.filter((other) => other !== retry);
      command += ` ${retry.flag}`;
    }
  }

  /** Package managers come from the operator's registry, in the version that the project asks for. */
  private async provide(tool: string, signal: AbortSignal) {
    const mark = this.commands.context.logs.announce(`npm install ${tool}`);
    const values = [`${this.commands.cache}/tools`, tool];
    const succeeded = await this.commands.run("", () => ({ command: PROVIDE, values }), signal);
    if (!succeeded) throw explainFailure("install", this.commands.context.logs.since(mark));
  }

  private async prepare(command: string, signal: AbortSignal) {
    const { logs } = this.commands.context;
    const mark = logs.announce(`prepare ${this.manager.name}`);
    if (!(await this.commands.run(this.folder, () => ({ command }), signal)))
      throw explainFailure("install", logs.since(mark));
  }

  private async attempt(command: string, values: string[] | undefined, signal: AbortSignal): Promise<boolean> {
    const { host, settings } = this.commands.context;
    const configs = await this.files.read(CONFIG_FILES.map((name) => inFolder(this.folder, name)));
    const registries = chooseRegistries(host.operatorNpm, settings, configs.map(({ content }) => content).join("\n"));
    const allowed = [...settings.allowed_hosts, ...settings.install_hosts].map((name) => `https://${name}/`);
    const install = {
      lockFiles: [...LOCK_FILES, ...CONFIG_FILES],
      registry: registries.main,
      reachableRegistries: [...registries.all, ...allowed],
    };
    const order = (proxyUrl: string) => ({
      command,
      values,
      install,
      ...registryConfig(registries, settings, proxyUrl),
    });
    return this.commands.run(this.folder, order, signal);
  }
}
