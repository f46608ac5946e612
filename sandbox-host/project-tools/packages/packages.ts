import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parseManifest } from "../../app/manifest.ts";
import { ManagerRun } from "../../app/packages/manager-run.ts";
import { LaunchFailure } from "../../app/plan.ts";
import { ancestry, folderOf, inFolder } from "../../app/project-tree.ts";
import type { Clone, ToolSandbox } from "../../app/tool-sandbox.ts";
import { INSTALL_INPUTS, LOCK_FILES, TOOLCHAINS } from "../../app/toolchains/index.ts";
import { node } from "../../app/toolchains/node/index.ts";
import { python } from "../../app/toolchains/python/index.ts";
import type { Toolchain } from "../../app/toolchains/toolchain.ts";
import { keepNewest } from "../../sandbox/keep-newest.ts";
import { runInWorker } from "../../sandbox/threads.ts";
import type { Tree } from "../../source/files.ts";
import type { GitScripts } from "../../source/git.ts";
import type { History } from "../../source/history.ts";
import { keepFormat } from "../../source/keep-format.ts";
import type { default as tidyLock } from "./tidy-lock.ts";

const MAX_RESOLVE_MS = 10 * 60_000;
const MAX_REMEMBERED = 20;

export type StaleLock = { path: string; why: string };
export type Locked = { tree: Tree; stale: StaleLock[] };
export type PackageRequest = { verb: "add" | "addDev" | "remove"; names: string[]; folder?: string | undefined };

type Project = { folder: string; toolchain: Toolchain };
type Deps = { trial: ToolSandbox; git: GitScripts; history: Pick<History, "changesTo" | "filesAt"> };

function lockedPart(manifest: string | undefined) {
  const { scripts, main, bin, prettier, ...rest } = parseManifest(manifest ?? "") ?? {};
  return rest;
}

/** Changes a project's dependencies with its own package manager, in a clone and without running scripts. */
export class Packages {
  private readonly deps: Deps;
  /** Maps each state of the manifests and lock files that was produced here to the lock files that stayed stale. */
  private readonly settled = new Map<string, StaleLock[]>();

  constructor(deps: Deps) {
    this.deps = deps;
  }

  /** Changes the packages of a folder, by default the app's own. Throws a LaunchFailure with the package manager's reason. */
  change(tree: Tree, order: PackageRequest, signal: AbortSignal): Promise<Locked> {
    return this.inClone(tree, signal, (clone) => {
      const { app } = clone.plan;
      const { folder = app.root } = order;
      const having = TOOLCHAINS.filter((each) =>
        each.folders(clone.tree).some((own) => ancestry(folder).includes(own)),
      );
      const own = having.filter((each) => each.folders(clone.tree).includes(folder));
      const toolchain = (folder === app.root && app.command ? having.at(-1) : own[0]) ?? having.at(-1) ?? node;
      return this.resolve(clone, tree, { folder, toolchain }, order);
    });
  }

  /** Brings the lock files into line with the dependencies that have changed since `base`. */
  async lock(base: Tree, tree: Tree, signal: AbortSignal): Promise<Locked> {
    const { history } = this.deps;
    const projects = await this.changedProjects(base, tree);
    if (projects.length === 0) return { tree, stale: [] };
    const files = history.filesAt(tree);
    const paths = (await files.paths()).filter((path) => LOCK_FILES.includes(posix.basename(path)));
    if (paths.length === 0) return { tree, stale: [] };
    const known = this.settled.get(await files.versionsOf(INSTALL_INPUTS));
    if (known) return { tree, stale: known };

    let locked: Locked = { tree, stale: [] };
    for (const project of projects) {
      const { folder } = project;
      const from = locked.tree;
      const next = await this.inClone(from, signal, (clone) => this.resolve(clone, from, project)).catch(
        (error): Locked => {
          signal.throwIfAborted();
          const why =
            error instanceof LaunchFailure
              ? error.message.replace(/^[^:]*: |\.$/g, "")
              : "its package manager did not finish";
          const above = paths.filter((path) => `${folder}/`.startsWith(folderOf(path) && `${folderOf(path)}/`));
          return { tree: from, stale: above.map((path) => ({ path, why })) };
        },
      );
      locked = {
        tree: next.tree,
        stale: [...new Map([...locked.stale, ...next.stale].map((lock) => [lock.path, lock])).values()],
      };
    }
    return locked;
  }

  private async changedProjects(base: Tree, tree: Tree): Promise<Project[]> {
    const { history } = this.deps;
    const changed = (await history.changesTo(tree, base)).map(({ path }) => path);
    const named = (name: string) => changed.filter((path) => posix.basename(path) === name);
    const manifests = named("package.json");
    const read = async (at: Tree) =>
      new Map((await history.filesAt(at).read(manifests)).map(({ path, content }) => [path, content]));
    const before = await read(base);
    const after = await read(tree);
    const differing = manifests.filter(
      (path) => !isDeepStrictEqual(lockedPart(before.get(path)), lockedPart(after.get(path))),
    );
    const projectsOf = (toolchain: Toolchain, paths: string[]) =>
      [...new Set(paths.map(folderOf))].map((folder) => ({ folder, toolchain }));
    return [
      ...projectsOf(node, [...differing, ...named("pnpm-workspace.yaml")]),
      ...projectsOf(python, named("pyproject.toml")),
    ];
  }

  private inClone(tree: Tree, stopped: AbortSignal, work: (clone: Clone) => Promise<Locked>) {
    const signal = AbortSignal.any([stopped, AbortSignal.timeout(MAX_RESOLVE_MS)]);
    return this.deps.trial.use(tree, { packages: "none", mayCallOut: true, signal }, work);
  }

  private async resolve(
    clone: Clone,
    tree: Tree,
    { folder, toolchain }: Project,
    order?: PackageRequest,
  ): Promise<Locked> {
    const { git, history } = this.deps;
    const { commands, plan, tree: project, signal } = clone;
    const { settings, host } = commands.context;
    const ownCommand = folder === plan.app.root ? settings.install_command : null;
    const { folder: root, manager } = toolchain.installFor(project, folder, ownCommand);
    const present = toolchain.lockFiles.filter((name) => project.has(root, name));
    const name = manager.lockFiles.find((own) => present.includes(own));
    const stale = present
      .filter((other) => other !== name)
      .map((other) => ({ path: inFolder(root, other), why: `the project is installed with ${manager.name} here` }));
    if (!name && !order) return { tree, stale };

    const files = history.filesAt(tree);
    const path = name && inFolder(root, name);
    const before = path ? await files.textOf(path) : "";
    const version = name?.endsWith(".json") && /"lockfileVersion": *([123])/.exec(before)?.[1];
    const command = `cd "$1" && shift && ${manager.change[order?.verb ?? "lock"]} "$@"${version ? ` --lockfile-version=${version}` : ""}`;
    const owner = ancestry(folder).find((level) => project.has(level, manager.manifest)) ?? folder;
    const values = [commands.pathOf(order ? owner : root), ...(order?.names ?? [])];
    await new ManagerRun(commands, files, manager, root).run(
      { command, values, retries: manager.retries.filter(({ isAboutScripts }) => !isAboutScripts) },
      signal,
    );

    let next = order ? await clone.take([inFolder(owner, manager.manifest)]) : tree;
    if (name && path) {
      const after = await history.filesAt(await clone.take([path])).textOf(path);
      const operatorRegistries = [
        host.operatorNpm.registry,
        ...Object.values(host.operatorNpm.scopes),
        host.indexes.python,
      ].filter((address) => address !== settings.registry_url);
      const tidied = await runInWorker<typeof tidyLock>(
        import.meta.resolve("./tidy-lock.ts"),
        { name, before, after, operatorRegistries },
        { signal },
      );
      if ("text" in tidied) next = await history.filesAt(next).with([{ path, content: tidied.text }]);
      else stale.push({ path, why: tidied.whyNot });
    }
    next = await keepFormat(git, tree, next);
    this.settled.set(await history.filesAt(next).versionsOf(INSTALL_INPUTS), stale);
    keepNewest(this.settled, MAX_REMEMBERED);
    return { tree: next, stale };
  }
}
