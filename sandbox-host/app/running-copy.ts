import { createWriteStream, existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import PQueue from "p-queue";
import { type Isolation, type Mount, runCommand, shell } from "../sandbox/sandbox.ts";
import type { Tree } from "../source/files.ts";
import { CACHES, DataArchive } from "./data/archive.ts";
import { Databases } from "./data/databases.ts";
import { KeptSnapshot, type Snapshot } from "./data/snapshot.ts";
import { Ledger } from "./ledger.ts";
import { InstalledPackages, type PackageFolders } from "./packages/installed-packages.ts";
import type { Installed } from "./packages/store.ts";

export type CopyFolders = PackageFolders & { history: Mount; state: string };

type RemoveOptions = { keepsInstall?: boolean };

/**
 * Manages the folder that the app runs in: a copy of the source, its packages, and whatever the app writes. Files only
 * ever flow into it.
 */
export class RunningCopy {
  tree: Tree = "";
  /** This is true if the copy was made in this run, and has received only one tree and its packages. */
  isFresh = false;
  /** This is true once an app has been started in it, which may have saved something. */
  hasRun = false;
  readonly packages: InstalledPackages;
  /** These are the runtimes that it has used, which the store keeps until it closes. */
  readonly runtimes = new Map<string, Installed>();
  /** It does without these, since each try at fetching one would hold up a start. */
  readonly missingRuntimes = new Set<string>();
  readonly archive: DataArchive;
  readonly databases: Databases;
  readonly beforeReset: KeptSnapshot;
  private readonly isolation: Isolation;
  private readonly folders: CopyFolders;
  private readonly steps = new PQueue({ concurrency: 1 });
  /** This is false while the tree may be only partly written. */
  private hasTree = false;
  private ledger: Ledger | undefined;

  constructor(isolation: Isolation, folders: CopyFolders) {
    this.isolation = isolation;
    this.folders = folders;
    this.packages = new InstalledPackages(isolation, folders);
    this.archive = new DataArchive(isolation, folders);
    this.databases = new Databases(isolation, folders, folders.state);
    this.beforeReset = new KeptSnapshot(folders.state);
  }

  get isOpen() {
    return this.ledger !== undefined;
  }

  open() {
    return this.steps.add(async () => {
      this.hasTree = false;
      this.isFresh = !existsSync(this.ledgerFolder);
      await this.makeModulesFolder();
      await this.openLedger();
      await this.databases.recover();
    });
  }

  /** Removes everything of the starter, for the import that replaces it. Nothing may be running in the copy. */
  async empty() {
    await this.removeData();
    await this.steps.add(async () => {
      this.hasTree = false;
      await this.shrink();
      await this.makeModulesFolder();
      this.isFresh = true;
      this.hasRun = false;
    });
  }

  /** Writes a tree's files as one batch. The current tree is not rewritten, since an install may be running. */
  show(tree: Tree) {
    return this.steps.add(async () => {
      if (tree === this.tree && this.hasTree) return { changes: [], replaced: [] };
      if (this.hasTree) this.isFresh = false;
      this.tree = tree;
      return this.copyTree();
    });
  }

  /** Resolves when no batch is half written. */
  isWhole(): Promise<void> {
    return this.steps.onIdle();
  }

  /** Lets `work` rewrite these files, and restores the source's versions however it ends, even after a crash. */
  async withWritable<Result>(paths: string[], work: () => Promise<Result>): Promise<Result> {
    await this.disown(paths);
    return work().finally(async () => {
      await this.disown(paths);
      await this.steps.add(() => this.copyTree());
    });
  }

  get stateFolder(): string {
    return this.folders.state;
  }

  listData() {
    return this.steps.add(async () => {
      const { written, deleted } = await this.requireLedger().listData();
      return { paths: await this.archive.list(written), deleted };
    });
  }

  /** Returns the text of each source file that the app has rewritten. */
  rewrittenFiles() {
    return this.steps.add(() => this.requireLedger().rewritten());
  }

  /** Makes the next batch overwrite these files, without keeping what the app has written there. */
  async disown(paths: string[]) {
    if (paths.length > 0) await this.steps.add(() => this.requireLedger().invalidate(paths));
  }

  /** Nothing may be running in the copy. */
  async saveData(path: string, maxBytes?: number): Promise<Snapshot> {
    const { paths, deleted } = await this.listData();
    await pipeline(this.archive.pack(paths, maxBytes), createWriteStream(path));
    return { path, deleted, commit: this.tree, databases: await this.databases.progress() };
  }

  /** Nothing may be running in the copy, and it is left with the snapshot's files. */
  async loadData(snapshot: Snapshot, options?: RemoveOptions) {
    // The data's own files come first, so that a source file that has changed since replaces data as usual.
    await this.show(snapshot.commit);
    await this.removeData(options);
    await this.addData(snapshot);
  }

  /** The copy must have the snapshot's files and no data, and nothing may be running in it. */
  addData({ path, isGzipped = false, deleted, databases }: Snapshot) {
    return this.steps.add(async () => {
      await this.requireLedger().remove(deleted);
      await this.archive.unpack(path, isGzipped);
      if (databases) await this.databases.setProgress(databases);
    });
  }

  /** Nothing may be running in the copy. Unless the install is kept, the next one brings back what it generated. */
  removeData({ keepsInstall = false }: RemoveOptions = {}) {
    return this.steps.add(async () => {
      this.isFresh = false;
      if (!keepsInstall) await this.packages.forget();
      await Promise.all([
        this.requireLedger().removeData(keepsInstall),
        this.archive.emptyHome(),
        this.databases.forget(),
      ]);
    });
  }

  /** Deletes everything but the app's data. The session must be closed. */
  async removeAllButData() {
    try {
      await this.openLedger();
      await this.shrink();
    } finally {
      await this.close();
    }
  }

  close() {
    this.packages.release();
    for (const held of this.runtimes.values()) held.release();
    this.runtimes.clear();
    return this.steps.add(() => this.closeLedger());
  }

  private async copyTree() {
    this.hasTree = false;
    const copied = await this.requireLedger().copy(this.tree);
    this.hasTree = true;
    return copied;
  }

  /** Vite keeps its caches in the nearest node_modules, and the shared one is read-only. */
  private async makeModulesFolder() {
    await mkdir(join(this.folders.workspace.host, "node_modules"), { recursive: true }).catch(() => {});
  }

  private async shrink() {
    await this.packages.forget();
    await runCommand(this.isolation, { command: shell('rm -rf "$@"', ...CACHES), cwd: this.folders.cache });
    await this.requireLedger().removeAllButData();
  }

  private get ledgerFolder() {
    return join(this.folders.state, "ledger");
  }

  private async openLedger() {
    const { workspace, history } = this.folders;
    const folder = { host: this.ledgerFolder, inside: "/ledger", writable: true };
    await this.closeLedger();
    await mkdir(folder.host, { recursive: true });
    this.ledger = new Ledger(this.isolation, folder, workspace, history);
    await this.ledger.open();
  }

  private async closeLedger() {
    const { ledger } = this;
    this.ledger = undefined;
    await ledger?.close();
  }

  private requireLedger(): Ledger {
    if (!this.ledger) throw new Error("The running copy is not open");
    return this.ledger;
  }
}
