import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import PQueue from "p-queue";
import type { FoundSetUp } from "../../worker/protocol/host/set-up.ts";
import type { Survey } from "../sandbox/inside/databases/types.ts";
import { removeLayers } from "../sandbox/overlays.ts";
import { unlessAborted } from "../sandbox/waiting.ts";
import type { TextFile, Tree } from "../source/files.ts";
import type { History } from "../source/history.ts";
import { App, type AppFolders } from "./app.ts";
import type { Capacity } from "./capacity.ts";
import type { Snapshot } from "./data/snapshot.ts";
import type { RunningApp } from "./launch.ts";
import { lendPackages, lendTools } from "./packages/lend.ts";

/** An unused twin lasts this many times as long as it took to start, within these bounds. */
const IDLE = { starts: 10, minMs: 15_000, maxMs: 180_000 };

export type TwinFolders = AppFolders & { root: string };

/** The preview's data at one moment. `survey` and `rewritten` describe it as the version's own code leaves it. */
type DataCopy = Snapshot & { digest: string; rewritten: TextFile[]; survey?: Survey[] | undefined };

type Deps = {
  preview: App;
  folders: TwinFolders;
  history: Pick<History, "filesAt" | "changesTo">;
  capacity: Capacity;
  onNewData(): void;
};

/** Runs a disposable second copy of the app, on a copy of its data. Whatever might do harm is tried here. */
export class Twin {
  readonly app: App;
  /** This is the id of the tree that it runs, or would if it were started. */
  tree: Tree = "";
  data: DataCopy | undefined;
  /** This is true if somebody has saved something here, so that the data is no longer the copy. */
  hasSaved = false;
  private readonly deps: Deps;
  private readonly steps = new PQueue({ concurrency: 1 });
  /** These trees' servers have started on the data, and may have altered it. */
  private readonly started = new Set<Tree>();
  private users = 0;
  private idleTimer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(deps: Deps) {
    const { preview, folders } = deps;
    this.deps = deps;
    this.app = new App({
      ...preview.deps,
      folders,
      emit() {},
      onGeneration: undefined,
      onBlocked: (blocked) => preview.server.noteBlocked(blocked),
      previewPorts: () => [...(preview.server.app?.ports ?? [])],
    });
    this.mayRebuild = true;
  }

  get server() {
    return this.app.server;
  }

  get isInUse(): boolean {
    return this.users > 0;
  }

  /** Codex's own migrations must work on the rows that there are, as they will have to in production. */
  set mayRebuild(mayRebuild: boolean) {
    this.app.migrationRules = { mayRebuild, isDisposable: true, mayLose: () => true };
  }

  /** Keeps it from ending until the result is disposed of, and for at least `lingerMs` after that. */
  use(lingerMs = IDLE.minMs): Disposable {
    this.users++;
    clearTimeout(this.idleTimer);
    return {
      [Symbol.dispose]: () => {
        if (--this.users > 0) return;
        const { lastStartMs } = this.server;
        const idleMs = Number.isFinite(lastStartMs) ? Math.min(IDLE.starts * lastStartMs, IDLE.maxMs) : 0;
        this.idleTimer = setTimeout(() => void this.stop(), Math.max(lingerMs, idleMs)).unref();
      },
    };
  }

  /** Takes a version's files and the preview's present data. It then starts, unless the preview itself has failed to. */
  follow(version: Tree): Promise<void> {
    return this.steps.add(async () => {
      const { preview, onNewData } = this.deps;
      const tree = await this.idOf(version);
      const { paths, deleted } = await preview.copy.listData();
      const digest = await preview.copy.archive.digest(paths, deleted);
      const hasOtherPackages = await this.lacksPreviewsPackages();
      if (digest !== this.data?.digest || hasOtherPackages) {
        await this.server.pause(() => this.copyFromPreview(tree, digest, hasOtherPackages));
        onNewData();
        await this.load(tree);
      } else await (this.isAltered(tree) ? this.load(tree) : this.switchTo(tree));
      if (this.data && this.data.commit !== tree) this.data = { ...this.data, commit: tree, survey: undefined };
      this.started.clear();
      if (preview.server.app) await this.start();
    });
  }

  /** Runs other files. What has been saved here stays, unless the migrations have changed again. */
  show(tree: Tree): Promise<void> {
    return this.steps.add(async () => this.switchTo(await this.idOf(tree)));
  }

  /** Runs these files on the data as it was copied. */
  reset(tree = this.tree): Promise<void> {
    return this.steps.add(async () => {
      const id = await this.idOf(tree);
      await (this.isAltered(id) ? this.load(id) : this.switchTo(id));
    });
  }

  /** Starts from the copied data with other settings, or with no data at all. */
  restart({ setUp, isEmpty = false }: { setUp?: FoundSetUp; isEmpty?: boolean }): Promise<void> {
    return this.steps.add(async () => {
      this.app.tried = setUp;
      this.server.lastStartMs = Number.POSITIVE_INFINITY;
      const { copy } = this.app;
      await this.load(this.tree, async () =>
        isEmpty
          ? copy.removeData({ keepsInstall: true })
          : copy.databases.markStepsPending(await this.app.seeds(await this.deps.preview.seeds())),
      );
      this.hasSaved = true;
    });
  }

  /** Returns the app once it runs. It is undefined if it has failed or is overdue, or if the preview is stopped. */
  async ready(signal: AbortSignal): Promise<RunningApp | undefined> {
    const { server } = this;
    do {
      await unlessAborted(
        this.steps.add(() => this.start()),
        signal,
      );
      await server.settledOrOverdue(signal);
      signal.throwIfAborted();
    } while (server.state.status === "stopped" && this.mayRun);
    return server.app;
  }

  /** Returns the app whose packages fit the twin's files. The preview's are preferred, since they are always there. */
  async lender(): Promise<App> {
    const { preview } = this.deps;
    if (!this.isInUse || !this.data || (await this.isLikePreview())) return preview;
    const [own, previews] = await Promise.all([this.app.copy.packages.stamp(), preview.copy.packages.stamp()]);
    return own.key && own.key !== previews.key ? this.app : preview;
  }

  async isLikePreview(): Promise<boolean> {
    return this.tree === (await this.idOf(this.deps.preview.copy.tree));
  }

  /** Tells whether a server has started with the present files, on the data that the version's own had. */
  get hasRestarted(): boolean {
    return this.started.has(this.tree);
  }

  /** Ends its processes. The next use starts them again, with the settings of that moment. */
  stop(): Promise<void> {
    this.deps.capacity.twins.delete(this);
    this.server.relaunch(false);
    return this.server.pause().catch(() => {});
  }

  /** Deletes all that it has, as when the project is replaced. */
  async forget() {
    await this.steps.add(async () => {
      await this.stop();
      await this.app.copy.close();
      this.data = undefined;
      await removeTwin(this.deps.folders);
    });
  }

  async close() {
    this.isClosed = true;
    clearTimeout(this.idleTimer);
    await this.stop();
    await this.steps.add(() => this.app.copy.close());
  }

  private get mayRun() {
    return !this.isClosed && this.data !== undefined && this.deps.preview.server.isWanted;
  }

  private async start() {
    const { capacity } = this.deps;
    if (this.server.isWanted || !this.mayRun) return;
    await capacity.endIdleTwins();
    if (!this.mayRun) return;
    capacity.twins.add(this);
    this.started.add(this.tree);
    this.server.relaunch(true);
  }

  private isAltered(tree: Tree) {
    return this.hasSaved || this.started.values().some((other) => other !== tree && other !== this.data?.commit);
  }

  private async switchTo(tree: Tree) {
    if (tree === this.tree) return;
    const paths = (await this.deps.history.changesTo(tree, this.tree)).map(({ path }) => path);
    const { migrates, restartsAny } = await this.app.effectOf(paths, tree);
    // A migration that has run would not run again, so each draft of one starts from the copy.
    if (this.app.migration && (migrates || !this.server.app)) return this.load(tree);
    this.tree = tree;
    if (restartsAny && this.server.isWanted) this.started.add(tree);
    await this.app.show(tree);
  }

  private async load(tree: Tree, more?: () => Promise<unknown>) {
    const { app, data } = this;
    if (!data) return;
    await app.whileStopped(async () => {
      this.hasSaved = true;
      await app.copy.loadData(data, { keepsInstall: true });
      data.rewritten = await app.copy.rewrittenFiles();
      await app.copy.show(tree);
      await more?.();
      app.migration = undefined;
      this.tree = tree;
      this.hasSaved = false;
      this.started.clear();
      if (this.server.isWanted) this.started.add(tree);
    });
  }

  private async lacksPreviewsPackages() {
    const [own, previews] = await Promise.all([this.app, this.deps.preview].map(({ copy }) => copy.packages.stamp()));
    return !!previews?.key && !previews.isBorrowed && previews.key !== own?.key;
  }

  private async copyFromPreview(tree: Tree, digest: string, withPackages: boolean) {
    const { preview, folders } = this.deps;
    const { copy } = this.app;
    this.data = undefined;
    if (!copy.isOpen) {
      for (const path of [folders.workspace.host, folders.cache.host, folders.state])
        await mkdir(path, { recursive: true });
      await copy.open();
    }
    const path = join(folders.root, "data.tar");
    let snapshot: Snapshot | undefined;
    while (!snapshot && !this.isClosed)
      snapshot = await preview.server.whileSuspended(() => preview.copy.saveData(path));
    if (withPackages) {
      const { key } = await preview.copy.packages.stamp();
      await copy.packages.forget();
      await copy.show(tree);
      await Promise.all([
        lendPackages(preview, folders.workspace, { packages: "copy" }),
        lendTools(preview, folders.cache),
      ]);
      await copy.packages.markAsOwn(key);
    }
    this.data = snapshot && { ...snapshot, commit: tree, digest, rewritten: [] };
  }

  private idOf(tree: Tree) {
    return this.deps.history.filesAt(tree).treeId();
  }
}

/** The emptied folder of its running copy stays, since Codex's sandbox mounts it. */
export async function removeTwin({ root, layers, workspace }: TwinFolders) {
  await removeLayers(layers);
  await rm(root, { recursive: true, force: true });
  await mkdir(workspace.host, { recursive: true });
}
