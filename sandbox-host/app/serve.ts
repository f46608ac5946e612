import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import * as z from "zod";
import { linesOfPart, PartState } from "../../worker/protocol/api/recipe.ts";
import { decodeJson } from "../../worker/protocol/common/errors.ts";
import { type Framework, STATIC_SITE } from "../../worker/protocol/common/frameworks.ts";
import { PagePath } from "../../worker/protocol/page/views.ts";
import { portOf } from "../sandbox/handover.ts";
import type { Part, ServeRequest, Start } from "../sandbox/inside/protocol.ts";
import { withPrivateSocket } from "../sandbox/private-socket.ts";
import { whileSuspended } from "../sandbox/suspend.ts";
import { unlessAborted } from "../sandbox/waiting.ts";
import type { ProjectCommands } from "./commands.ts";
import { explainFailure, ServerHung } from "./explain-failure.ts";
import { livenessProbe } from "./liveness.ts";
import { LaunchFailure, nodeMajorIn, type Plan } from "./plan.ts";
import { STARTS_SEVERAL } from "./recipe/processes.ts";
import { SERVICES } from "./services/index.ts";
import { parseStartCommand } from "./toolchains/node/start-command.ts";
import { FIRST_WITH_PRELOAD } from "./toolchains/node/version.ts";

/** If a server shows no page, we wait this long for a second server that does. */
const FALLBACK_AFTER_MS = { hot: 15_000, restart: 1_500, reload: 1_500 };
const MAX_PORTS = 50;

const Page = z.object({
  type: z.literal("page"),
  port: z.int(),
  entry: PagePath,
  restartsItself: z.boolean().optional(),
  isMissing: z.boolean().optional(),
});
const Report = z.discriminatedUnion("type", [
  Page,
  PartState.pick({ name: true, status: true }).extend({ type: z.literal("part") }),
  z.object({ type: z.literal("ports"), ports: z.array(z.int()) }),
]);

export type RunningServer = Pick<z.infer<typeof Page>, "port" | "entry" | "isMissing"> & {
  socketPath: string;
  /** These are all the ports that its processes have listened on. A request's Host header picks one. */
  ports: Set<number>;
  root: string;
  /** This is true if the app's folder is served as it is. */
  isPlainSite: boolean;
  refresh: Framework["refresh"];
  /** This is true if the server's own watcher has seen an edit by the time that the edit is staged. */
  seesEditsAtOnce: boolean;
  /** This is false if JavaScript runs on the server with nothing to count its lines, as under Bun. */
  countsScripts: boolean;
  /** This resolves with the reason once the server has stopped by itself. */
  crashed: Promise<LaunchFailure>;
  /** Probes the server after a request has waited long. A server that does not answer then counts as crashed. */
  checkLiveness(): void;
  /** Resolves when that process is up again, or the app has crashed. */
  restartPart(name: string): Promise<unknown>;
  whileSuspended<Result>(work: () => Promise<Result>): Promise<Result>;
  stop(): Promise<void>;
};

type ServeOptions = {
  plan: Plan;
  parts: Part[];
  basePaths: string[];
  previewPorts: number[] | undefined;
  onPart(state: PartState): void;
  signal: AbortSignal;
};

async function unusedPort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const port = portOf(probe);
  await once(probe.close(), "close");
  return port;
}

/** Returns the PORT for the page's process, or undefined if it starts several programs that each need their own. */
async function portFor(commands: ProjectCommands, { app, commands: { start }, recipe }: Plan) {
  const { host, settings } = commands.context;
  // Without a sandbox, sessions share one loopback.
  if (!host.isolation.isolated) return unusedPort();
  if (STARTS_SEVERAL.test(start ?? "")) return undefined;
  // The example .env's PORT is used, as its other values may name it, unless a back end may be the one it means.
  const isOwn = recipe.processes.length === 0 && settings.env.PORT === undefined;
  const given = isOwn ? Number(commands.envFor(app.root).PORT) : 0;
  return given >= 1_024 ? given : app.framework.port;
}

/** Starts an app's parts and then its page's process, all in one sandbox. */
export async function serve(
  commands: ProjectCommands,
  { plan, parts, basePaths, previewPorts, onPart, signal }: ServeOptions,
): Promise<RunningServer> {
  const { host, folders, logs, settings } = commands.context;
  const { root, framework } = plan.app;
  const nodeMajor = nodeMajorIn(commands.runtimes);
  const { start: command } = plan.commands;
  // We serve a plain Vite from our own process, which would not be on the Node that the app pins.
  const start: Start =
    nodeMajor === undefined || command === null ? parseStartCommand(command) : { kind: "command", command };
  const canPreload = (nodeMajor ?? FIRST_WITH_PRELOAD) >= FIRST_WITH_PRELOAD;
  // Before 17, Node refuses the option that a later one needs.
  const frameworkEnv = { ...framework.env, ...((nodeMajor ?? 17) < 17 && { NODE_OPTIONS: "" }) };
  const port = await portFor(commands, plan);
  const isCompiledByUs = plan.commands.build !== null && framework.refresh !== "hot";
  const refresh =
    isCompiledByUs || (framework === STATIC_SITE && start.kind !== "files") ? "restart" : framework.refresh;

  const mark = logs.announce(plan.commands.start ?? "serve the files");
  const [service, socket] = await withPrivateSocket((listener) => commands.start("serve.mjs", [listener, "pipe"]));
  const stop = () => service.stop().then(socket.remove);
  const page = Promise.withResolvers<z.infer<typeof Page>>();
  const ports = new Set<number>();
  const restarting = new Map<string, () => void>();
  let culprit: Part | undefined;

  function onReport(report: z.infer<typeof Report>) {
    if (report.type === "page") return page.resolve(report);
    if (report.type === "ports") {
      // No port is ever dropped, or a check just after a restart would take the back end for an outside host.
      for (const each of report.ports) if (ports.size < MAX_PORTS) ports.add(each);
      return;
    }
    const part = parts.find(({ name }) => name === report.name);
    if (!part) return;
    if (report.status === "failed" && !part.mayFail) culprit ??= part;
    if (report.status === "running") restarting.get(part.name)?.();
    onPart({ name: part.name, status: report.status });
  }
  const input = z.instanceof(Readable).parse(service.child.stdio[4]);
  createInterface({ input })
    .on("error", () => {})
    .on("line", (line) => {
      try {
        onReport(decodeJson(Report, line));
      } catch {
        // Only a project that tampers with its sandbox writes anything else here.
      }
    });

  const crashed = service.drained.then(() => {
    const lines = logs.since(mark);
    const isPages = (line: string) => !parts.some(({ name }) => line.startsWith(`[${name}] `));
    const own = culprit
      ? [...lines.filter((line) => line.startsWith("Blocked: ")), ...linesOfPart(lines, culprit.name)]
      : lines.filter(isPages);
    const { folder = root } = plan.recipe.processes.find(({ name }) => name === culprit?.name) ?? {};
    return explainFailure(culprit?.until === "exit" ? "build" : "start", own, {
      part: culprit?.name,
      ...commands.variableNames(folder),
    });
  });
  try {
    const order: ServeRequest = {
      start,
      parts,
      port,
      basePaths,
      hostName: settings.host_name,
      cwd: commands.pathOf(root),
      workspace: commands.pathOf(""),
      sharedModules: host.isolation.pathOf(folders.modules),
      fallbackAfterMs: FALLBACK_AFTER_MS[refresh],
      canPreload,
      mailPort: parts.some(({ name }) => name === "mail") ? SERVICES.mail.port : undefined,
      ownsNetwork: host.isolation.isolated,
      previewPorts: host.isolation.isolated ? undefined : previewPorts,
    };
    await service.begin(() => ({ ...order, env: { ...commands.envFor(root), ...frameworkEnv } }));
    const first = await unlessAborted(Promise.race([page.promise, crashed]), signal);
    if (first instanceof LaunchFailure) throw first;
    const pulse = livenessProbe(socket.path);
    return {
      root,
      refresh,
      ports,
      stop,
      port: first.port,
      entry: first.entry,
      isMissing: first.isMissing,
      countsScripts: canPreload && !commands.runtimes.some((runtime) => runtime.startsWith("bun")),
      socketPath: socket.path,
      isPlainSite: framework === STATIC_SITE && plan.commands.start === null,
      seesEditsAtOnce: !first.restartsItself && (start.kind !== "command" || refresh !== "hot"),
      crashed: Promise.race([crashed, pulse.stopped.then(() => new ServerHung(logs.since(mark)))]),
      checkLiveness: pulse.check,
      whileSuspended: (work) => whileSuspended(service, work),
      restartPart(name) {
        const isUp = new Promise<void>((resolve) => restarting.set(name, resolve));
        service.child.stdin?.write(`${name}\n`);
        return Promise.race([isUp, crashed]);
      },
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
