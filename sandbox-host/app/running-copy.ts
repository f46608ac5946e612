import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Readable } from "node:stream";
import PQueue from "p-queue";
import type { StoredData } from "../../worker/protocol/checkpoints.ts";
import { type Isolation, type Mount, runJob, shell } from "../sandbox/sandbox.ts";
import { writeAtomically } from "../sandbox/write-atomically.ts";
import type { Tree } from "../source/files.ts";
import { CACHES, DataArchive } from "./data/archive.ts";
import { Databases } from "./data/databases.ts";
import { Ledger } from "./ledger.ts";
import { type PackageFolders, PackagesInPlace } from "./packages/in-place.ts";

export type CopyFolders = PackageFolders & { history: Mount; projects: string };

/**
 * The folder that the app runs in: a copy of the source, its packages, and whatever the app writes. Files only ever
 * flow into it. Each project of a session has its own, and those of the others wait with their data alone.
 */
export class RunningCopy {
  /** Zero until it is opened. */
  project = 0;
  tree: Tree = "";
  /** It was made in this run, and nothing has come into it but one tree and its packages. */
  isFresh = false;
  readonly packages: PackagesInPlace;
  readonly archive: DataArchive;
  private readonly isolation: Isolation;
  private readonly folders: CopyFolders;
  private readonly steps = new PQueue({ concurrency: 1 });
  /** False while the tree may be only partly there. */
  private hasTree = false;
  private ledger: Ledger | undefined;

  constructor(isolation: Isolation, folders: CopyFolders) {
    this.isolation = isolation;
    this.folders = folders;
    this.packages = new PackagesInPlace(isolation, folders);
    this.archive = new DataArchive(isolation, folders);
  }

  /** Format 1 ran the app in the source itself, and so recorded nothing of what was the source. */
  get lacksLedger(): boolean {
    return !existsSync(this.pointer) && existsSync(join(this.folders.history.host, "HEAD"));
  }

  /** Nothing may be running in it. `given` is the source that a copy without a ledger holds. */
  open(project: number, given?: Tree) {
    return this.steps.add(async () => {
      this.project = 0;
      this.hasTree = false;
      const present = await this.presentProject();
      if (present && present !== project) await this.park(present);
      if (present) await this.pointTo(project);
      await this.closeLedger();
      for (const [inUse, parked] of this.parking(project).filter(([, parked]) => existsSync(parked))) {
        await rm(inUse, { recursive: true, force: true });
        await rename(parked, inUse);
      }
      // Vite keeps its caches in the nearest node_modules, and the shared one is read-only.
      await mkdir(join(this.folders.workspace.host, "node_modules"), { recursive: true }).catch(() => {});
      this.isFresh = !given && !existsSync(this.ledgerFolder(project));
      await this.openLedger(project, given);
      if (!present) await this.pointTo(project);
      this.project = project;
    });
  }

  /** Brings in a tree's files as one batch. The tree that it has already is left be, since an install may be at work. */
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

  /** Lets `work` rewrite these files, and puts the source's back however it ends, after a crash too. */
  async lend<Result>(paths: string[], work: () => Promise<Result>): Promise<Result> {
    const disown = () => this.steps.add(() => this.requireLedger().disown(paths));
    await disown();
    return work().finally(async () => {
      await disown();
      await this.steps.add(() => this.copyTree());
    });
  }

  /** For what the host itself knows of the present project. */
  get projectFolder(): string {
    return join(this.folders.projects, `${this.project}`);
  }

  get databases(): Databases {
    return new Databases(this.isolation, this.folders, this.projectFolder);
  }

  listData() {
    return this.steps.add(async () => {
      const { written, deleted } = await this.requireLedger().listData();
      return { paths: await this.archive.list(written), deleted };
    });
  }

  /** Nothing may be running in it. */
  async replaceData(archive: Readable, { deleted, databases }: StoredData) {
    this.isFresh = false;
    await this.removeData();
    await this.steps.add(async () => {
      await this.requireLedger().remove(deleted);
      await this.archive.unpack(archive);
      if (databases) await this.databases.adopt(databases);
    });
  }

  /** Nothing may be running in it. The next install brings back what the last one generated. */
  removeData() {
    return this.steps.add(async () => {
      await this.packages.forget();
      await this.requireLedger().removeData();
      await this.archive.emptyHome();
      await this.databases.forget();
    });
  }

  /** For a session that is closed. Without a ledger, the source's files cannot be told from the data, and stay. */
  async leaveDataOnly() {
    await this.shrink(await this.presentProject()).finally(() => this.close());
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

  private get pointer() {
    return join(this.folders.projects, "present");
  }

  private async presentProject(): Promise<number> {
    return existsSync(this.pointer) ? Number(await readFile(this.pointer, "utf8")) : 0;
  }

  private async pointTo(project: number) {
    if (project === (await this.presentProject())) return;
    await writeAtomically(this.pointer, `${project}`);
  }

  private parking(project: number) {
    const { workspace, cache, projects } = this.folders;
    return [workspace.host, cache.host].map((path) => [path, join(projects, `${project}`, basename(path))] as const);
  }

  /** Each step may be repeated after a crash. */
  private async park(project: number) {
    const waiting = this.parking(project).filter(([, parked]) => !existsSync(parked));
    if (waiting.length === this.parking(project).length) await this.shrink(project);
    await this.closeLedger();
    for (const [inUse, parked] of waiting) {
      await rename(inUse, parked);
      await mkdir(inUse);
    }
  }

  private async shrink(project: number) {
    await this.packages.forget();
    await runJob(this.isolation, { command: shell('rm -rf "$@"', ...CACHES), cwd: this.folders.cache });
    await (await this.openLedger(project)).leaveDataOnly();
  }

  private ledgerFolder(project: number) {
    return join(this.folders.projects, `${project}`, "ledger");
  }

  private async openLedger(project: number, given?: Tree): Promise<Ledger> {
    const { workspace, history } = this.folders;
    const folder = { host: this.ledgerFolder(project), inside: "/ledger", writable: true };
    await this.closeLedger();
    await mkdir(folder.host, { recursive: true });
    this.ledger = new Ledger(this.isolation, folder, workspace, history);
    await this.ledger.open(given);
    return this.ledger;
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
