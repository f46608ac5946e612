import type { Logger } from "pino";
import type { DataAmount } from "../../worker/protocol/api/data-loss.ts";
import type { BlockedHost } from "../../worker/protocol/api/preview.ts";
import type { HostEvent } from "../../worker/protocol/host/frames.ts";
import type { LaunchSettings } from "../../worker/protocol/host/launch.ts";
import type { FoundSetUp } from "../../worker/protocol/host/set-up.ts";
import type { Guard, Mount } from "../sandbox/sandbox.ts";
import type { Files, Tree } from "../source/files.ts";
import { analyseProject } from "./analyse.ts";
import type { AppHost } from "./app-host.ts";
import type { Migration, MigrationRules } from "./data/migrate.ts";
import { DevServer, type Project } from "./dev-server.ts";
import type { Base } from "./packages/share.ts";
import { LaunchFailure, planLaunch } from "./plan.ts";
import { ProjectTree } from "./project-tree.ts";
import { effectOf } from "./refresh.ts";
import { type CopyFolders, RunningCopy } from "./running-copy.ts";
import { staticBuildOf } from "./static-build.ts";

/** This is enough to fill the list of recent changes. */
const MAX_ANNOUNCED_FILES = 20;

export type AppFolders = CopyFolders & Record<"modules" | "runningCopy", Mount> & { making: string };

export type AppDeps = {
  host: AppHost;
  folders: AppFolders;
  base(): Promise<Base>;
  /** Returns a tree's files, by default the current version's. */
  filesAt(tree?: Tree): Files;
  settings(): Promise<LaunchSettings>;
  /** This resolves when the running copy first has its files. */
  whenOpen: Promise<void>;
  emit(event: HostEvent): void;
  /** This is called when the server is stopped or started on purpose, as for new settings. */
  onGeneration?(): void;
  onBlocked?(blocked: BlockedHost): void;
  previewPorts?(): number[];
  guard: Guard;
  log: Logger;
};

function withSetUp(saved: LaunchSettings, tried: FoundSetUp | undefined): LaunchSettings {
  if (!tried) return saved;
  const { variables, ...rest } = tried;
  const given = Object.entries(rest).map(([name, value]) => [name, value === "" && name !== "root" ? null : value]);
  const changes = Object.fromEntries(given.filter(([, value]) => value !== undefined));
  return { ...saved, ...changes, env: { ...variables, ...saved.env } };
}

/** Manages a running app, which is the preview or its twin: its copy of the source, and the dev server that runs there. */
export class App {
  readonly copy: RunningCopy;
  readonly server: DevServer;
  /** This overrides the saved settings while Codex tries a set-up. */
  tried: FoundSetUp | undefined;
  migrationRules: MigrationRules = { mayRebuild: true, mayLose: () => false };
  /** This is the last migration of the present data. */
  migration: Migration | undefined;
  readonly deps: AppDeps;

  constructor(deps: AppDeps) {
    const { host, folders, emit, onBlocked, onGeneration, guard, log } = deps;
    this.deps = deps;
    this.copy = new RunningCopy(host.isolation, folders);
    this.server = new DevServer({
      project: () => this.project(),
      onState: (state, generation) => emit({ type: "server_state", state, generation }),
      onBlocked,
      onGeneration: () => {
        this.copy.missingRuntimes.clear();
        onGeneration?.();
      },
      guard,
      log,
    });
  }

  /** Makes the app run a tree's files. Returns the paths at which that overwrote the app's data. */
  async show(tree: Tree): Promise<string[]> {
    const { changes, replaced } = await this.copy.show(tree);
    const paths = changes.map(({ path }) => path);
    const should_reload = paths.length > 0 && (await this.server.refresh(paths, this.filesAt(tree)));
    for (const { kind, path } of changes.slice(0, MAX_ANNOUNCED_FILES)) {
      this.deps.emit({ type: "file_change", change: { event_type: kind, file_path: path, should_reload } });
    }
    return replaced;
  }

  /** Says what running a tree would restart, if these paths changed. */
  effectOf(paths: string[], tree: Tree) {
    return effectOf(paths, this.server.app, this.filesAt(tree));
  }

  /** Lets one tree's migrations remove these columns, and no more rows than these. It is all set aside, not deleted. */
  allowLosses(allowed: DataAmount[], tree: Tree) {
    const isAllowed = (loss: DataAmount) =>
      allowed.some(
        ({ table, column, count }) =>
          table === loss.table && column === loss.column && (!!column || loss.count <= count),
      );
    this.migrationRules = { mayRebuild: true, mayLose: (losses) => this.copy.tree === tree && losses.every(isAllowed) };
  }

  /** Replaces the starter with an import. The server stays paused, since its settings are still the starter's. */
  async startOver(tree: Tree) {
    try {
      this.server.lastStartMs = Number.POSITIVE_INFINITY;
      await this.server.pause(async () => {
        this.server.logs.clear();
        await this.copy.empty();
        await this.copy.show(tree);
      });
    } catch (error) {
      this.server.relaunch();
      throw error;
    }
  }

  /** Stops the server for `work` and then restarts it. A preview request waits for that restart. */
  whileStopped(work: () => Promise<void>): Promise<void> {
    const done = this.server.pause(work);
    this.server.relaunch();
    return done;
  }

  /** Returns where a preview request goes. It waits, so that a request never sees a half-written batch. */
  async target() {
    await this.copy.isWhole();
    return this.server.target();
  }

  filesAt(tree: Tree) {
    return this.deps.filesAt(tree);
  }

  /** Describes the project with the given tree, by default the one that the app is running. */
  async project(tree?: Tree): Promise<Project> {
    const { host, folders, filesAt, whenOpen, base } = this.deps;
    await whenOpen;
    const settings = withSetUp(await this.deps.settings(), this.tried);
    return {
      host,
      folders,
      settings,
      base,
      making: folders.making,
      overlays: () => this.copy.packages.overlays(),
      copy: this.copy,
      files: filesAt(tree ?? this.copy.tree),
      migrationRules: { ...this.migrationRules },
      onMigrated: (migration) => (this.migration = migration),
      previewPorts: this.deps.previewPorts?.(),
    };
  }

  async analyse() {
    const { files, settings } = await this.project();
    const tree = await ProjectTree.read(files, settings.root);
    const analysis = analyseProject(tree, settings);
    const build = analysis.project_type !== null && (await staticBuildOf(files, tree, planLaunch(tree, settings)));
    return { ...analysis, is_static: Boolean(build) };
  }

  /** Describes the set-up for Codex, so it includes no variable's value. */
  async describeSetUp() {
    const [{ settings }, { root, apps, commands, recipe }] = await Promise.all([this.project(), this.analyse()]);
    const { host_name, allowed_hosts, env } = settings;
    const own = { recipe: settings.recipe ?? recipe, variables_that_stay: Object.keys(env), host_name, allowed_hosts };
    return { root, apps, commands, ...own, parts: this.server.state.parts };
  }

  /** Returns the commands that seed the app under its present settings, less those that are `known`. */
  async seeds(known: string[] = []): Promise<string[]> {
    const { plan } = await this.plan(this.copy.tree);
    const seeds = plan?.recipe.setup.filter(({ kind }) => kind === "seed") ?? [];
    return seeds.map(({ command }) => command).filter((command) => !known.includes(command));
  }

  /** The result has no plan if no app is found in that tree. */
  async plan(at: Tree) {
    const { files, settings } = await this.project(at);
    const tree = await ProjectTree.read(files, settings.root);
    try {
      return { tree, settings, plan: planLaunch(tree, settings) };
    } catch (error) {
      if (error instanceof LaunchFailure) return { tree, settings };
      throw error;
    }
  }
}
