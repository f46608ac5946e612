import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import PQueue from "p-queue";
import type { StoredData } from "../../worker/protocol/host/checkpoints.ts";
import { type Isolation, type Mount, runCommand, shell } from "../sandbox/sandbox.ts";
import type { Tree } from "../source/files.ts";
import { CACHES, DataArchive } from "./data/archive.ts";
import { Databases } from "./data/databases.ts";
import { Ledger } from "./ledger.ts";
import { InstalledPackages, type PackageFolders } from "./packages/installed-packages.ts";

export type CopyFolders = PackageFolders & { history: Mount; state: string };

/**
 * Manages the folder that the app runs in: a copy of the source, its packages, and whatever the app writes. Files only
 * ever flow into it.
 */
export class RunningCopy {
  tree: Tree = "";
  /** This is true if the copy was made in this run, and has received only one tree and its packages. */
  isFresh = false;
  readonly packages: InstalledPackages;
  readonly archive: DataArchive;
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
    const invalidate = () => this.steps.add(() => this.requireLedger().invalidate(paths));
    await invalidate();
    return work().finally(async () => {
      await invalidate();
      await this.steps.add(() => this.copyTree());
    });
  }

  get stateFolder(): string {
    return this.folders.state;
  }

  get databases(): Databases {
    return new Databases(this.isolation, this.folders, this.stateFolder);
  }

  listData() {
    return this.steps.add(async () => {
      const { written, deleted } = await this.requireLedger().listData();
      return { paths: await this.archive.list(written), deleted };
    });
  }

  /** Replaces the app's data with an archive's. Nothing may be running in the copy. */
  async replaceData(archive: Readable, { deleted, databases }: StoredData) {
    this.isFresh = false;
    await this.removeData();
    await this.steps.add(async () => {
      await this.requireLedger().remove(deleted);
      await this.archive.unpack(archive);
      if (databases) await this.databases.adopt(databases);
    });
  }

  /** Nothing may be running in the copy. The next install brings back what the last one generated. */
  removeData() {
    return this.steps.add(async () => {
      await this.packages.forget();
      await this.requireLedger().removeData();
      await this.archive.emptyHome();
      await this.databases.forget();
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
