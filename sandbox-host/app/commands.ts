import { dirname } from "node:path";
import type { BlockedHost } from "../../worker/protocol/api/preview.ts";
import type { LaunchSettings } from "../../worker/protocol/host/launch.ts";
import type { Disk } from "../sandbox/disk.ts";
import { type OnlineJob, OnlineService } from "../sandbox/egress/online-service.ts";
import { ruleFor } from "../sandbox/egress/policy.ts";
import type { CommandRequest } from "../sandbox/inside/protocol.ts";
import type { LogTail } from "../sandbox/log-tail.ts";
import type { Overlay } from "../sandbox/overlays.ts";
import type { Isolation, Mount, Service } from "../sandbox/sandbox.ts";
import { LIBRARIES, NODE, NODE_HEADERS, npmFolder, SCRIPTS } from "../sandbox/tools.ts";
import type { PackageStore } from "./packages/store.ts";
import { ancestry, inFolder } from "./project-tree.ts";
import type { OperatorNpm } from "./registry-settings.ts";

/** These turn off prompts, telemetry, update checks, git hooks, and downloads of browsers that only tests need. */
const UNATTENDED = {
  NEXT_TELEMETRY_DISABLED: "1",
  NUXT_TELEMETRY_DISABLED: "1",
  ASTRO_TELEMETRY_DISABLED: "1",
  ASTRO_DISABLE_UPDATE_CHECK: "true",
  TURBO_TELEMETRY_DISABLED: "1",
  NG_CLI_ANALYTICS: "false",
  CHECKPOINT_DISABLE: "1",
  PYTHONUNBUFFERED: "1",
  SCARF_ANALYTICS: "false",
  NO_UPDATE_NOTIFIER: "1",
  NODE_NO_WARNINGS: "1",
  HUSKY: "0",
  CYPRESS_INSTALL_BINARY: "0",
  PUPPETEER_SKIP_DOWNLOAD: "1",
  PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD: "1",
  SKIP_YARN_COREPACK_CHECK: "1",
  YARN_ENABLE_TELEMETRY: "0",
  YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
  YARN_NODE_LINKER: "node-modules",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
  pnpm_config_update_notifier: "false",
  npm_config_engine_strict: "false",
  // pnpm would otherwise install again before each script, since the lock file is put back as it was.
  pnpm_config_verify_deps_before_run: "false",
  // npm would otherwise stay silent for minutes about a registry that it cannot reach.
  npm_config_fetch_retries: "1",
  npm_config_fetch_retry_mintimeout: "1000",
};

/** All apps on a host share these. */
export type AppHost = {
  isolation: Isolation;
  disk: Disk;
  operatorNpm: OperatorNpm;
  egressAllow: string[];
  packages: PackageStore;
  /** Maps each package that the templates get from our own installation to its version. */
  provided: Map<string, string | undefined>;
};

export type CommandContext = {
  host: AppHost;
  folders: Record<"workspace" | "cache" | "modules", Mount>;
  settings: LaunchSettings;
  logs: LogTail;
  usesSharedModules: boolean;
  /** An install or a build may also reach the hosts that are allowed for that alone. */
  isInstall?: boolean;
  variablesFor(folder: string): Record<string, string>;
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
        ...LIBRARIES,
        ...(NODE_HEADERS ? [NODE_HEADERS] : []),
        ...(usesSharedModules ? [folders.modules] : []),
        ...mounts,
      ],
      rules: {
        trusted: [...host.egressAllow, ...operatorRegistries],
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
    const { host, folders, settings, variablesFor } = this.context;
    const { pathOf, isolated } = host.isolation;
    const programs = [
      ...ancestry(folder).map((above) => this.pathOf(inFolder(above, "node_modules/.bin"))),
      `${pathOf(folders.modules)}/.bin`,
      `${this.cache}/tools/node_modules/.bin`,
      `${pathOf(SCRIPTS)}/bin`,
      dirname(pathOf(NODE)),
      isolated ? "/usr/local/bin:/usr/bin:/bin" : process.env.PATH,
    ];
    return {
      ...UNATTENDED,
      // Each native build tool would otherwise reserve 1 GiB, which counts against the sandbox's limit even unused.
      MIMALLOC_ARENA_RESERVE: "64MiB",
      // An idle server would otherwise hold on to the memory that its bundler has freed.
      MIMALLOC_PURGE_DELAY: "0",
      // Vite and Create React App refuse a host name that they were not told of.
      ...(settings.host_name && {
        __VITE_ADDITIONAL_SERVER_ALLOWED_HOSTS: settings.host_name,
        DANGEROUSLY_DISABLE_HOST_CHECK: "true",
      }),
      ...variablesFor(folder),
      // A production .env would otherwise switch off hot reload and leave out the tools that the app is built with.
      NODE_ENV: "development",
      npm_config_registry: host.operatorNpm.registry,
      // A native module whose download is blocked is then built here, without fetching Node's headers.
      ...(NODE_HEADERS && { npm_config_nodedir: dirname(pathOf(NODE_HEADERS)) }),
      RESHAPE_NPM: pathOf(npmFolder()),
      HOME: `${this.cache}/home`,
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
