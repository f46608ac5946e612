import type { Logger } from "pino";
import type { DataAction } from "../../worker/protocol/api/preview.ts";
import { AppError } from "../../worker/protocol/common/errors.ts";
import type { HostEvent } from "../../worker/protocol/host/frames.ts";
import type { LaunchSettings } from "../../worker/protocol/host/launch.ts";
import type { FoundSetUp } from "../../worker/protocol/host/set-up.ts";
import type { ProvidePackagesRequest } from "../sandbox/inside/protocol.ts";
import { type Guard, type Mount, runCommand } from "../sandbox/sandbox.ts";
import { NODE, SCRIPTS } from "../sandbox/tools.ts";
import type { Files, Tree } from "../source/files.ts";
import type { AppHost } from "./commands.ts";
import { DevServer, type Project } from "./dev-server.ts";
import type { Base } from "./packages/share.ts";
import { analyseProject, LaunchFailure, planLaunch } from "./plan.ts";
import { folderOf, inFolder, ProjectTree } from "./project-tree.ts";
import { type CopyFolders, RunningCopy } from "./running-copy.ts";
import { staticBuildOf } from "./static-build.ts";

/** This is enough to fill the list of recent changes. */
const MAX_ANNOUNCED_FILES = 20;
/** These folders hold the packages, and the types that frameworks generate. */
const LENT_FOLDERS = ["node_modules", ".nuxt", ".svelte-kit", ".astro", ".react-router"];

type Deps = {
  host: AppHost;
  folders: CopyFolders & Record<"modules" | "runningCopy", Mount> & { making: string };
  base(): Promise<Base>;
  /** Returns a tree's files, by default the current version's. */
  filesAt(tree?: Tree): Files;
  settings(): Promise<LaunchSettings>;
  /** This resolves when the running copy first has its files. */
  whenOpen: Promise<void>;
  emit(event: HostEvent): void;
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

/** Manages a session's running app: its copy of the source, and the dev server that runs there. */
export class App {
  readonly copy: RunningCopy;
  readonly server: DevServer;
  /** This overrides the saved settings while Codex tries a set-up. */
  tried: FoundSetUp | undefined;
  private readonly deps: Deps;
  private linkedInstall = "";

  constructor(deps: Deps) {
    const { host, folders, emit, guard, log } = deps;
    this.deps = deps;
    this.copy = new RunningCopy(host.isolation, folders);
    this.server = new DevServer({
      project: () => this.project(),
      onState: (state, generation) => emit({ type: "server_state", state, generation }),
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

  /** Replaces the starter with an import. The server stays paused, since its settings are still the starter's. */
  async startOver(tree: Tree) {
    try {
      await this.server.pause(async () => {
        await this.copy.empty();
        await this.copy.show(tree);
      });
    } catch (error) {
      this.server.relaunch();
      throw error;
    }
  }

  /** Deletes all that the app has saved, or restores its databases to their last snapshot for this version's schema. */
  async changeData(action: DataAction) {
    const { copy } = this;
    await this.deps.whenOpen;
    if (action === "rewind" && !(await copy.databases.migratedAwayAt()))
      throw new AppError("conflict", "The databases are not ahead of this version, so there is nothing to go back to.");
    await this.whileStopped(() => (action === "reset" ? copy.removeData() : copy.databases.rewind()));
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
      versionFiles: filesAt(),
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

  /** Returns an id that changes whenever the running copy's packages do. It is empty while the copy has none. */
  async installId(): Promise<string> {
    const { key, isBorrowed } = await this.copy.packages.stamp();
    return key && `${key} ${isBorrowed && this.copy.packages.borrowed?.folder}`;
  }

  /** Makes types and tests work in the source's folder, for a sandbox that can read the running copy. */
  async linkPackagesInto(source: Mount) {
    const install = await this.installId();
    if (!install || install === this.linkedInstall) return;
    await this.providePackages(source, "link").then(
      () => (this.linkedInstall = install),
      (err) => this.deps.log.warn({ err }, "Codex works without the packages"),
    );
  }

  async providePackages(to: Mount, packages: ProvidePackagesRequest["packages"], signal?: AbortSignal) {
    const view = this.copy.packages.view();
    const borrowed = this.copy.packages.borrowed?.paths ?? [];
    const { host, folders, filesAt } = this.deps;
    const { pathOf } = host.isolation;
    const manifests = (await filesAt(this.copy.tree).paths()).filter((path) => /(^|\/)package\.json$/.test(path));
    const paths = [...new Set(["", ...manifests.map(folderOf)])]
      .filter((folder) => !folder.includes("node_modules"))
      .flatMap((folder) => LENT_FOLDERS.map((name) => inFolder(folder, name)));
    const sources = [...new Set([...paths, ...borrowed])].map((path) => ({
      path,
      from: pathOf((borrowed.includes(path) && view) || folders.runningCopy),
    }));
    const request: ProvidePackagesRequest = { sources, packages };
    const command = [pathOf(NODE), `${pathOf(SCRIPTS)}/provide-packages.mjs`];
    await runCommand(
      host.isolation,
      { command, cwd: to, mounts: [folders.runningCopy, ...(view ? [view] : [])] },
      { input: JSON.stringify(request), signal },
    );
  }
}
