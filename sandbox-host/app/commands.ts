import { dirname } from "node:path";
import type { BlockedHost } from "../../worker/protocol/api/preview.ts";
import type { LaunchSettings } from "../../worker/protocol/host/launch.ts";
import { type OnlineJob, OnlineService } from "../sandbox/egress/online-service.ts";
import { ruleFor } from "../sandbox/egress/policy.ts";
import type { CommandRequest } from "../sandbox/inside/protocol.ts";
import type { LogTail } from "../sandbox/log-tail.ts";
import type { Overlay } from "../sandbox/overlays.ts";
import { type Mount, quote, type Service } from "../sandbox/sandbox.ts";
import { LIBRARIES, NODE, NODE_HEADERS, npmFolder, SCRIPTS } from "../sandbox/tools.ts";
import type { AppHost } from "./app-host.ts";
import { indexVariables } from "./indexes.ts";
import { ancestry } from "./project-tree.ts";
import { isFetched, mountOf, prefixOf } from "./runtimes.ts";
import type { Toolchain } from "./toolchains/toolchain.ts";

export type CommandContext = {
  host: AppHost;
  folders: Record<"workspace" | "cache" | "modules", Mount>;
  settings: LaunchSettings;
  logs: LogTail;
  usesSharedModules: boolean;
  toolchains: Toolchain[];
  /** These programs come before the host's own, and the services' after them. */
  runtimes: string[];
  serviceRuntimes: string[];
  /** An install or a build may also reach the hosts that are allowed for that alone. */
  isInstall?: boolean;
  variablesFor(folder: string): Record<string, string>;
  /** Returns the names that the example file leaves empty, and that nobody has given a value. */
  emptyVariablesFor(folder: string): string[];
  /** The commands also see these mounts. */
  mounts?: Mount[];
  /** Returns the overlays of borrowed packages, which are known only once the packages are in place. */
  overlays(): Overlay[];
  onBlocked(blocked: BlockedHost): void;
  /** Puts a process under the watchdog. */
  guard(service: Service): void;
};

/** Runs a project's own commands in its sandbox, with its variables and the hosts that it may reach. */
export class ProjectCommands {
  readonly context: CommandContext;

  constructor(context: CommandContext) {
    this.context = context;
  }

  get forInstall(): ProjectCommands {
    return new ProjectCommands({ ...this.context, isInstall: true });
  }

  pathOf(folder: string): string {
    const { host, folders } = this.context;
    return `${host.isolation.pathOf(folders.workspace)}/${folder}`;
  }

  /** The cache is private to the session, so that no user can poison another's packages. */
  get cache(): string {
    return this.context.host.isolation.pathOf(this.context.folders.cache);
  }

  /** These are the app's runtimes, less any that the host has failed to get. */
  get runtimes(): string[] {
    const { host, runtimes } = this.context;
    return runtimes.filter((runtime) => isFetched(host, runtime));
  }

  /** Returns the shell command that runs a script of ours, whichever Node the app has. */
  script(name: string): string {
    const { pathOf } = this.context.host.isolation;
    return `${quote(pathOf(NODE))} ${quote(`${pathOf(SCRIPTS)}/${name}`)}`;
  }

  /** These tell an explanation of a failure which variables a folder's command had and lacked. */
  variableNames(folder: string) {
    return { setNames: Object.keys(this.envFor(folder)), emptyNames: this.context.emptyVariablesFor(folder) };
  }

  start(script: OnlineJob["script"], descriptors?: OnlineJob["descriptors"]): OnlineService {
    const isInstall = this.context.isInstall === true;
    const { host, folders, settings, logs, usesSharedModules, onBlocked, guard, mounts = [] } = this.context;
    const { operatorNpm: operator } = host;
    const operatorRegistries = [operator.registry, ...Object.values(operator.scopes)].map(ruleFor);
    const service = new OnlineService(host.isolation, {
      script,
      cwd: { ...folders.workspace, overlays: this.context.overlays() },
      mounts: [
        folders.cache,
        npmFolder(),
        host.indexes.certificates,
        ...[...this.context.runtimes, ...this.context.serviceRuntimes]
          .filter((runtime) => isFetched(host, runtime))
          .map((runtime) => mountOf(host, runtime)),
        ...LIBRARIES,
        ...(NODE_HEADERS ? [NODE_HEADERS] : []),
        ...(usesSharedModules ? [folders.modules] : []),
        ...mounts,
      ],
      rules: {
        trusted: [...host.egressAllow, ...operatorRegistries, ...(isInstall ? host.indexes.rules : [])],
        publicOnly: [
          ...settings.allowed_hosts,
          ...(isInstall ? settings.install_hosts : []),
          ...(settings.registry_url ? [ruleFor(settings.registry_url)] : []),
        ],
      },
      onBlocked: (blocked) => onBlocked({ ...blocked, ...(isInstall && { by_install: true }) }),
      caFile: operator.caFile,
      keepsOwnLoopback: true,
      descriptors,
    });
    logs.follow(service.child.stdout);
    logs.follow(service.child.stderr);
    guard(service);
    return service;
  }

  envFor(folder: string): Record<string, string> {
    const { host, folders, settings, variablesFor, toolchains, serviceRuntimes } = this.context;
    const { pathOf, isolated } = host.isolation;
    const { runtimes } = this;
    const home = `${this.cache}/home`;
    const levels = ancestry(folder).map((level) => this.pathOf(level).replace(/\/$/, ""));
    const environments = toolchains.map((toolchain) => toolchain.environment(levels));
    const programsOf = (runtime: string) => `${prefixOf(host, runtime)}/bin`;
    const programs = [
      ...environments.flatMap((environment) => environment.programs),
      `${pathOf(folders.modules)}/.bin`,
      `${this.cache}/tools/node_modules/.bin`,
      ...runtimes.map(programsOf),
      `${pathOf(SCRIPTS)}/bin`,
      dirname(pathOf(NODE)),
      isolated ? "/usr/local/bin:/usr/bin:/bin" : process.env.PATH,
      ...serviceRuntimes.map(programsOf),
    ];
    const ownNode = runtimes.find((runtime) => runtime.startsWith("node="));
    const headers = ownNode ? prefixOf(host, ownNode) : NODE_HEADERS && dirname(pathOf(NODE_HEADERS));
    return {
      PYTHONUNBUFFERED: "1",
      ...Object.assign({}, ...environments.map(({ variables }) => variables)),
      ...indexVariables(host.indexes, pathOf(host.indexes.certificates), home),
      // Vite refuses a host name that it was not told of.
      ...(settings.host_name && { __VITE_ADDITIONAL_SERVER_ALLOWED_HOSTS: settings.host_name }),
      ...variablesFor(folder),
      // A production .env would otherwise switch off hot reload and leave out the tools that the app is built with.
      NODE_ENV: "development",
      npm_config_registry: host.operatorNpm.registry,
      // A native module whose download is blocked is then built here, without fetching Node's headers.
      ...(headers && { npm_config_nodedir: headers }),
      RESHAPE_NPM: pathOf(npmFolder()),
      HOME: home,
      PATH: programs.join(":"),
    };
  }

  /** Runs a command and returns whether it succeeded. Its output goes to the log. */
  async run(
    folder: string,
    order: (proxyUrl: string) => Omit<CommandRequest, "cwd"> & { env?: Record<string, string | undefined> },
    signal: AbortSignal,
  ) {
    return this.start("run.mjs").runToEnd((proxyUrl) => {
      const { env, ...rest } = order(proxyUrl);
      return { ...rest, cwd: this.pathOf(folder), env: { ...this.envFor(folder), ...env } };
    }, signal);
  }
}
