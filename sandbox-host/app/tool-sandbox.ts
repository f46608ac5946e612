import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import PQueue from "p-queue";
import { LogTail } from "../sandbox/log-tail.ts";
import { removeLayers } from "../sandbox/overlays.ts";
import type { Guard, Mount } from "../sandbox/sandbox.ts";
import type { Tree } from "../source/files.ts";
import { CHECK_OUT, type Git } from "../source/git.ts";
import type { App } from "./app.ts";
import { planProject } from "./launch.ts";
import { prepareLayers } from "./packages/installed-packages.ts";
import { installIdOf, lendPackages, lendTools } from "./packages/lend.ts";

/** This is enough to compare two runs of a verbose linter. */
const MAX_OUTPUT_LINES = 20_000;

const IN_CLONE =
  'export GIT_INDEX_FILE="$GIT_DIR/trial-index-$2" GIT_WORK_TREE="$1"; cd "$1"; shift 2; rm -f "$GIT_INDEX_FILE.lock"';
const TAKE = "git update-index -z --stdin; git write-tree";
const TAKE_ALL = "git add --all; git write-tree";
// The clone gets a repository of its own, with "$1" committed and "$2" staged. Husky's older hooks source its script.
const STAGE = `
  history=$GIT_DIR
  unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
  git init --quiet --template= --initial-branch=change
  base=$(git --git-dir="$history" rev-parse "$1^{tree}") staged=$(git --git-dir="$history" rev-parse "$2^{tree}")
  printf '%s\\n' "$base" "$staged" | git --git-dir="$history" pack-objects --quiet --revs --window=0 --stdout | git index-pack --stdin
  git update-ref HEAD "$(git commit-tree -m base "$base")"
  git read-tree "$staged"
  git update-index -q --refresh || true
  git config user.name reshape; git config user.email reshape@reshape.local
  mkdir .git/info; { cat "$history/info/exclude"; echo '**/.husky/_'; } > .git/info/exclude
  for hooks in .husky */.husky; do if [ -d "$hooks" ]; then mkdir -p "$hooks/_"; touch "$hooks/_/husky.sh"; fi; done`;

/** Linking is instant, but only a copy, or borrowed packages, make every tool behave as in a real clone. */
type Packages = "copy" | "link" | "none";
/** With `stagedOn`, the clone is a repository in which the tree's difference from that commit is staged. */
type Options = {
  packages: Packages;
  mayCallOut: boolean;
  signal: AbortSignal;
  stagedOn?: Tree | undefined;
  mounts?: Mount[];
  /** Nobody waits for this work, so its packages are copied at the lowest priority. */
  isBackground?: boolean | undefined;
};

export type Clone = Awaited<ReturnType<typeof planProject>> & {
  /** The signal also aborts when the watchdog stops a process, with its sentence as the reason. */
  signal: AbortSignal;
  /** Returns the tree with these files as they now are in the clone, or with all that are not ignored. */
  take(paths?: string[]): Promise<Tree>;
};

/** `lender` returns the app whose packages fit the work at hand. */
type Deps = { app: App; lender(): Promise<App>; git: Git; folder: Mount; layers: string; guard: Guard };

/** Runs a project's own tools on a tree: in a clone, in the app's kind of sandbox, and away from the app's data. */
export class ToolSandbox {
  private readonly deps: Deps;
  private readonly queue = new PQueue({ concurrency: 1 });
  /** Records which install each clone got its packages from. */
  private readonly installs = new Map<Packages, string>();

  constructor(deps: Deps) {
    this.deps = deps;
  }

  use<Result>(tree: Tree, options: Options, work: (clone: Clone) => Promise<Result>): Promise<Result> {
    return this.queue.add(async () => {
      options.signal.throwIfAborted();
      try {
        return await work(await this.clone(tree, options));
      } finally {
        if (options.packages === "none") await this.remove("none");
      }
    });
  }

  close() {
    return this.queue.add(async () => {
      for (const packages of ["copy", "link"] as const) await this.remove(packages);
      await rm(this.deps.folder.host, { recursive: true, force: true });
    });
  }

  private async clone(tree: Tree, options: Options): Promise<Clone> {
    const { packages, mayCallOut, signal: stopped, stagedOn, mounts = [], isBackground = false } = options;
    const { app, git, guard } = this.deps;
    const lender = await this.deps.lender();
    const folder = this.folderFor(packages);
    const mount = { ...folder, inside: "/trial" };
    const inClone = async (script: string, values: string[], input = "") => {
      const job = git.job(`${IN_CLONE}\n${script}`, {
        values: [git.isolation.pathOf(mount), packages, ...values],
        mounts: [mount],
        input,
      });
      return Buffer.from((await job).stdout ?? [])
        .toString()
        .trim();
    };

    const install = await installIdOf(lender);
    const isFresh = this.installs.get(packages) !== install;
    if (isFresh) await this.remove(packages);
    await mkdir(folder.host, { recursive: true });
    await inClone(`rm -rf .git\n${CHECK_OUT}`, [tree]);
    if (stagedOn) await inClone(STAGE, [stagedOn, tree]);
    const borrowed = packages === "none" ? undefined : lender.copy.packages.borrowed;
    const overlays = borrowed ? lender.copy.packages.overlaysElsewhere(this.layersFor(packages)) : [];
    if (borrowed) await prepareLayers(this.layersFor(packages), borrowed);
    const { host, folders, settings, files } = await app.project(tree);
    // The app's cache folder holds some of its data. Only the package manager gets it, for its downloads.
    const cache =
      packages === "none" ? folders.cache : { ...folders.cache, host: join(this.deps.folder.host, "cache") };
    if (isFresh && packages !== "none") {
      await mkdir(cache.host, { recursive: true });
      const manner = { packages: borrowed ? "mount" : packages, isBackground, signal: stopped } as const;
      await Promise.all([lendPackages(lender, folder, manner), lendTools(lender, cache)]);
    }
    this.installs.set(packages, install);

    const violation = new AbortController();
    const logs = new LogTail(MAX_OUTPUT_LINES);
    const isOpen = mayCallOut || settings.may_save_outside;
    const planned = await planProject({
      files,
      logs,
      folders: { ...folders, workspace: folder, cache },
      mounts: packages === "link" ? [lender.deps.folders.runningCopy, ...mounts] : mounts,
      overlays: () => overlays,
      host: isOpen ? host : { ...host, egressAllow: [] },
      settings: isOpen ? settings : { ...settings, allowed_hosts: [] },
      onBlocked: (blocked) => logs.add(`Blocked: ${blocked.host}`),
      guard: (service) => guard(service, (sentence) => violation.abort(sentence)),
    });
    const take = (paths?: string[]) => inClone(paths ? TAKE : TAKE_ALL, [], paths?.map((path) => `${path}\0`).join(""));
    return { ...planned, take, signal: AbortSignal.any([stopped, violation.signal]) };
  }

  private folderFor(packages: Packages): Mount {
    const { folder } = this.deps;
    return { ...folder, host: join(folder.host, packages) };
  }

  private layersFor(packages: Packages): string {
    return join(this.deps.layers, `trial-${packages}`);
  }

  private async remove(packages: Packages) {
    await removeLayers(this.layersFor(packages));
    this.installs.delete(packages);
    await rm(this.folderFor(packages).host, { recursive: true, force: true });
  }
}
