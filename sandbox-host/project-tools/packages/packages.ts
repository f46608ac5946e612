import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ManagerRun } from "../../app/manager-run.ts";
import { parseManifest } from "../../app/manifest.ts";
import { choosePackageManager, installFolder, LOCK_FILES } from "../../app/package-managers.ts";
import { INSTALL_INPUTS } from "../../app/packages/install.ts";
import { LaunchFailure } from "../../app/plan.ts";
import { folderOf, inFolder } from "../../app/project-tree.ts";
import type { Clone, ToolSandbox } from "../../app/tool-sandbox.ts";
import { keepNewest } from "../../sandbox/keep-newest.ts";
import { runInWorker } from "../../sandbox/threads.ts";
import type { Tree } from "../../source/files.ts";
import type { GitScripts } from "../../source/git.ts";
import type { History } from "../../source/history.ts";
import { keepFormat } from "../../source/keep-format.ts";
import type { default as tidyLock } from "./tidy-lock.ts";

const MAX_RESOLVE_MS = 10 * 60_000;
const MAX_REMEMBERED = 20;
const OTHER_LOCK_FILES = ["bun.lock", "bun.lockb", "deno.lock"];

export type StaleLock = { path: string; why: string };
export type Locked = { tree: Tree; stale: StaleLock[] };
export type PackageRequest = { verb: "add" | "addDev" | "remove"; names: string[] };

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

  /** Changes the app's own package.json. Throws a LaunchFailure with the package manager's reason. */
  change(tree: Tree, order: PackageRequest, signal: AbortSignal): Promise<Locked> {
    return this.inClone(tree, signal, (clone) => this.resolve(clone, tree, clone.plan.app.root, order));
  }

  /** Brings the lock files into line with the dependencies that have changed since `base`. */
  async lock(base: Tree, tree: Tree, signal: AbortSignal): Promise<Locked> {
    const { history } = this.deps;
    const folders = await this.changedFolders(base, tree);
    if (folders.length === 0) return { tree, stale: [] };
    const files = history.filesAt(tree);
    const paths = (await files.paths()).filter((path) =>
      [...LOCK_FILES, ...OTHER_LOCK_FILES].includes(posix.basename(path)),
    );
    if (paths.length === 0) return { tree, stale: [] };
    const known = this.settled.get(await files.versionsOf(INSTALL_INPUTS));
    if (known) return { tree, stale: known };

    let locked: Locked = { tree, stale: [] };
    for (const folder of folders) {
      const from = locked.tree;
      const next = await this.inClone(from, signal, (clone) => this.resolve(clone, from, folder)).catch(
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

  private async changedFolders(base: Tree, tree: Tree): Promise<string[]> {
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
    return [...new Set([...differing, ...named("pnpm-workspace.yaml")].map(folderOf))];
  }

  private inClone(tree: Tree, stopped: AbortSignal, work: (clone: Clone) => Promise<Locked>) {
    const signal = AbortSignal.any([stopped, AbortSignal.timeout(MAX_RESOLVE_MS)]);
    return this.deps.trial.use(tree, { packages: "none", mayCallOut: true, signal }, work);
  }

  private async resolve(clone: Clone, tree: Tree, folder: string, order?: PackageRequest): Promise<Locked> {
    const { git, history } = this.deps;
    const { commands, plan, tree: project, signal } = clone;
    const { settings, host } = commands.context;
    const root = installFolder(project, folder);
    const manager = root === plan.installFolder ? plan.manager : choosePackageManager(project, root, null);
    const present = [...LOCK_FILES, ...OTHER_LOCK_FILES].filter((name) => project.has(root, name));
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
    const values = [commands.pathOf(order ? folder : root), ...(order?.names ?? [])];
    await new ManagerRun(commands, files, manager, root).run(
      { command, values, retries: manager.retries.filter(({ isAboutScripts }) => !isAboutScripts) },
      signal,
    );

    let next = order ? await clone.take([inFolder(folder, "package.json")]) : tree;
    if (name && path) {
      const after = await history.filesAt(await clone.take([path])).textOf(path);
      const operatorRegistries = [host.operatorNpm.registry, ...Object.values(host.operatorNpm.scopes)].filter(
        (address) => address !== settings.registry_url,
      );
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
