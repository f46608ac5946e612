import type { ServerState, StartPhase } from "../../worker/protocol/api/preview.ts";
import type { PartState, Process, SetupStep } from "../../worker/protocol/api/recipe.ts";
import { DISK_FULL } from "../../worker/protocol/host/calls.ts";
import { log } from "../log.ts";
import type { Egress } from "../sandbox/egress/policy.ts";
import type { Files } from "../source/files.ts";
import { type CommandContext, ProjectCommands } from "./commands.ts";
import { isDue, type Migration, type MigrationRules, migrate } from "./data/migrate.ts";
import { schemaOf } from "./data/schema.ts";
import { SeededData } from "./data/seeded-data.ts";
import { describeLog, explainFailure } from "./explain-failure.ts";
import { dependenciesOf } from "./manifest.ts";
import { Installer } from "./packages/install.ts";
import { provideRuntimes } from "./packages/provide-runtimes.ts";
import type { Base } from "./packages/share.ts";
import { ownsDatabase, type ProvidedService, partsOf, providedServices, reachesOutside, servicesOf } from "./parts.ts";
import { LaunchFailure, type Plan, planLaunch } from "./plan.ts";
import { inFolder, ProjectTree } from "./project-tree.ts";
import { isOwnSecret, variablesFor } from "./recipe/variables.ts";
import type { RunningCopy } from "./running-copy.ts";
import { type RunningServer, serve } from "./serve.ts";
import { detectFormatters, type Formatter } from "./toolchains/node/formatters.ts";

type Phase = Exclude<StartPhase["name"], "fetching">;

export const PHASE_LIMITS_MS: Record<Phase, number> = {
  installing: 10 * 60_000,
  building: 10 * 60_000,
  starting: 3 * 60_000,
};

const NO_HOME_PAGE = "A server runs, but it has no home page. It may be only a part of the app.";

export type RunningApp = RunningServer & {
  formatters: Formatter[];
  egress: Egress;
  /** Trying the app may save data if that stays in its own copy, or if the owner has allowed it. */
  mayBeWrittenTo: boolean;
  processes: Process[];
  services: ProvidedService[];
  restartsPartsAlone: boolean;
  /** This is set if migrations have to be run when the files that they read change. */
  schema: { id: string; setup: SetupStep[] } | undefined;
};

/** The server's state carries these facts about the project, whatever its status. */
export type AppStatus = Pick<ServerState, "parts" | "is_imported" | "has_back_end" | "earlier_data_at" | "data_loss">;

type Planned =
  "usesSharedModules" | "toolchains" | "runtimes" | "serviceRuntimes" | "variablesFor" | "emptyVariablesFor";

export type LaunchContext = Omit<CommandContext, Planned> & {
  files: Files;
  copy: RunningCopy;
  migrationRules: MigrationRules;
  onMigrated(migration: Migration): void;
  /** This is set for a twin, which must keep off these ports where it has no network of its own. */
  previewPorts: number[] | undefined;
  base(): Promise<Base>;
  making: string;
  signal: AbortSignal;
  onPhase(phase: Phase): void;
  onStatus?(standing: AppStatus): void;
};

/** Detects a project, and returns how to run its own commands. */
export async function planProject(context: Omit<CommandContext, Planned> & { files: Files }) {
  const { host, files, settings, logs } = context;
  logs.hide([...Object.values(settings.env), settings.registry_token ?? ""]);
  if (settings.source && !host.isolation.isolated && !settings.run_without_isolation) {
    const sentence = "Isolation is off, so this project's code would run with your own rights on this computer.";
    throw new LaunchFailure(sentence, { kind: "needs_consent" });
  }
  const tree = await ProjectTree.read(files, settings.root);
  const plan = planLaunch(tree, settings);
  const needed = Object.entries(dependenciesOf(plan.app.manifest));
  const isProvided =
    !settings.source &&
    !settings.install_command &&
    plan.manager.manifest === "package.json" &&
    needed.every(([name, version]) => host.provided.get(name) === version);
  const usesSharedModules = isProvided || plan.commands.start === null;
  const services = servicesOf(context, plan).provided;
  const sources = { tree, settings, services, stagingApi: plan.recipe.staging_api };
  const given = (folder: string) => {
    const variables = variablesFor(sources, folder).given;
    logs.hide(Object.entries(variables).flatMap(([name, value]) => (isOwnSecret(name) ? value : [])));
    return variables;
  };
  const seenIn = (folder: string) => variablesFor(sources, folder).seen;
  return {
    tree,
    plan,
    commands: new ProjectCommands({
      ...context,
      usesSharedModules,
      toolchains: plan.toolchains,
      runtimes: plan.runtimes,
      serviceRuntimes: services.flatMap((service) => plan.serviceRuntimes[service] ?? []),
      variablesFor: given,
      emptyVariablesFor: (folder) => variablesFor(sources, folder).empty,
    }),
    ownsData: ownsDatabase(context, plan, seenIn),
    reachesOutside: reachesOutside(context, plan, seenIn),
  };
}

/** Plans the project and installs its runtimes and packages. */
export async function prepareProject(context: LaunchContext) {
  const planned = await planProject(context);
  const has_back_end = planned.plan.recipe.processes.some(({ listens }) => listens) || undefined;
  if (has_back_end) context.onStatus?.({ has_back_end });
  const installing = <Result>(work: (signal: AbortSignal) => Promise<Result>) => inPhase(context, "installing", work);
  const notices = await provideRuntimes({ ...planned.commands.context, copy: context.copy, installing });
  await new Installer({ ...context, ...planned, installing }).provide();
  return { ...planned, notices, has_back_end };
}

async function build(context: LaunchContext, commands: ProjectCommands, plan: Plan) {
  const steps = [
    ...plan.recipe.setup.filter(({ kind }) => kind === "generate"),
    ...(plan.commands.build === null ? [] : [{ folder: plan.app.root, command: plan.commands.build }]),
  ];
  for (const { folder, command } of steps) {
    await inPhase(context, "building", async (signal) => {
      const mark = context.logs.announce(command);
      if (!(await commands.forInstall.run(folder, () => ({ command }), signal)))
        throw explainFailure("build", context.logs.since(mark), commands.variableNames(folder));
    });
  }
}

/** Detects, installs, builds, sets up and starts a project. Throws a LaunchFailure that says which step failed. */
export async function launch(context: LaunchContext): Promise<RunningApp> {
  const { host, files, settings, copy, migrationRules: rules, previewPorts, onStatus, onMigrated } = context;
  const { tree, plan, commands, ownsData, reachesOutside, notices, has_back_end } = await prepareProject(context);
  await build(context, commands, plan);

  const { databases } = copy;
  const { setup } = plan.recipe;
  const has = (kind: SetupStep["kind"]) => ownsData && setup.some((step) => step.kind === kind);
  const hasSteps = has("migrate") || has("seed");
  const seededData = hasSteps && !previewPorts ? await SeededData.of(context) : undefined;
  copy.hasRun = true;
  await seededData?.take();
  const progress = hasSteps ? await databases.beginProgress() : undefined;
  const schema = has("migrate") ? await schemaOf(files, setup) : undefined;
  const due = {
    ownsData,
    migrate: !!schema && !!progress && isDue(progress, schema),
    seeds: setup.filter(
      ({ kind, command }) => kind === "seed" && (progress?.isSeeded === false || progress?.newSeeds?.includes(command)),
    ),
  };
  const { parts, states, migrations, lastSeed } = partsOf(commands, tree, plan, due);
  states.unshift(...notices);
  const standing: AppStatus = { has_back_end, earlier_data_at: await copy.beforeReset.takenAt() };
  const reportStatus = () => onStatus?.({ ...standing, ...(states.length > 0 && { parts: [...states] }) });
  const onPart = (state: PartState) => {
    states[states.findIndex(({ name }) => name === state.name)] = state;
    reportStatus();
  };
  reportStatus();

  if (due.migrate && schema && progress) {
    const mark = (status: PartState["status"], detail?: string) => {
      for (const { name } of migrations) onPart({ name, status, ...(detail && { detail }) });
    };
    mark("starting");
    const migration = await inPhase(context, "building", (signal) =>
      migrate({ databases, commands, tree, plan, rules, signal }, progress, schema),
    ).catch((error) => {
      mark("failed");
      throw error;
    });
    if (migration.whyNot && migration.losses.length > 0) standing.data_loss = migration.losses;
    mark(migration.whyNot ? "failed" : "done", migration.whyNot);
    onMigrated(migration);
  }

  let recorded = Promise.resolve();
  const basePaths = await findBasePaths(files, tree, plan);
  const served = await inPhase(context, "starting", (signal) =>
    serve(commands, {
      plan,
      parts,
      basePaths,
      previewPorts,
      signal,
      onPart(state) {
        onPart(state);
        // Seeding twice would double the rows, so a seed counts as done once it has begun.
        const seeded = { isSeeded: true, newSeeds: [], hasSeedFailed: state.status === "failed" };
        if (state.name === lastSeed) recorded = recorded.then(() => databases.record(seeded));
        recorded.catch(() => {});
      },
    }),
  ).finally(() => recorded.catch(() => {}));
  if (served.isMissing) {
    states.push({ name: "page", status: "failed", detail: NO_HOME_PAGE, needs_set_up: true });
    reportStatus();
  }
  await seededData?.leave(served);
  saveWarmStart(context);
  return {
    ...served,
    formatters: detectFormatters(tree, plan.app.root),
    egress: {
      rules: { trusted: host.egressAllow, publicOnly: settings.allowed_hosts },
      caFile: host.operatorNpm.caFile,
      onBlocked: context.onBlocked,
    },
    mayBeWrittenTo: !reachesOutside || settings.may_save_outside,
    processes: plan.recipe.processes,
    services: providedServices(context, plan),
    restartsPartsAlone: host.isolation.isolated,
    schema: schema && { id: schema.id, setup },
  };
}

function saveWarmStart({ host, copy, files, base, signal }: LaunchContext) {
  const { borrowed, warmStart } = copy.packages;
  if (!borrowed) return;
  const baseFiles = async () => (await base()).files;
  warmStart
    .leave(borrowed, { store: host.packages, files, baseFiles, isFresh: () => copy.isFresh, signal })
    .catch((err) => signal.aborted || log.warn({ err }, "Could not keep what a first start made"));
}

async function inPhase<Result>(context: LaunchContext, phase: Phase, work: (signal: AbortSignal) => Promise<Result>) {
  context.signal.throwIfAborted();
  context.onPhase(phase);
  const deadline = AbortSignal.timeout(PHASE_LIMITS_MS[phase]);
  const guarded = (full: AbortSignal) => work(AbortSignal.any([context.signal, deadline, full]));
  return context.host.disk.guard(guarded).catch((error) => {
    if (!context.signal.aborted && context.host.disk.isFull()) throw new LaunchFailure(DISK_FULL, { kind: "host" });
    if (!deadline.aborted) throw error;
    const problem = `The app was still ${phase} after ${PHASE_LIMITS_MS[phase] / 60_000} minutes`;
    const fix_request = `${problem}. Please find the cause and fix it. ${describeLog(context.logs.lines)}`;
    throw new LaunchFailure(
      `${problem}, so it was stopped.`,
      phase === "installing" ? { kind: "install" } : { kind: "start", fix_request },
    );
  });
}

/** Guesses base paths to try when "/" is not found. They are only tried, so finding them by pattern is enough. */
async function findBasePaths(files: Files, tree: ProjectTree, { app }: Plan): Promise<string[]> {
  const configs = tree
    .within(app.root)
    .filter((path) => /^(?!vite\.)[\w-]+\.config\.[cm]?[jt]s$|^angular\.json$/.test(path));
  if (configs.length === 0) return [];
  const texts = await files.read(configs.map((name) => inFolder(app.root, name)));
  const mentions = texts.flatMap(({ content }) => [
    ...content.matchAll(/\b(?:base(?:Path|URL|name|Href)?|servePath)"?\s*[:=][^\n,]*?["'`](\/[\w./-]+)/g),
  ]);
  return mentions.flatMap(([, path]) => path ?? []);
}
