import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isPlainFolder, type Overlay, removeLayers } from "../../sandbox/overlays.ts";
import { type Isolation, type Mount, runCommand, shell } from "../../sandbox/sandbox.ts";
import type { Files } from "../../source/files.ts";
import { type Installed, layerOf } from "./store.ts";
import { WarmStart } from "./warm-start.ts";

const BORROWED = " borrowed";

// The install's other outputs never overwrite an existing file, which may be the app's data by now.
const PUT_IN_PLACE = `store=$1 how=$2 at=0; shift 2
  for path in "$@"; do
    rm -rf "$path"; mkdir -p "$path"
    [ "$how" != copy ] || cp -a --reflink=auto "$store/layers/$at/." "$path"
    at=$((at + 1))
  done
  cd -P ..; rm -rf cache/tools; tar -xpf "$store/outputs.tar" --skip-old-files --no-same-owner`;

export type PackageFolders = Record<"workspace" | "cache", Mount> & Record<"installStamp" | "layers", string>;

/**
 * Manages a running copy's packages, which are its own files or are borrowed from the store. Borrowed folders are empty
 * on disk: each sandbox mounts the store's there, under a layer that takes this session's writes.
 */
export class InstalledPackages {
  borrowed: Installed | undefined;
  readonly warmStart: WarmStart;
  private readonly isolation: Isolation;
  private readonly folders: PackageFolders;

  constructor(isolation: Isolation, folders: PackageFolders) {
    this.isolation = isolation;
    this.folders = folders;
    this.warmStart = new WarmStart(isolation, folders);
  }

  /** Returns the key of the inputs that the packages were installed from. It is empty while there are none. */
  async stamp(): Promise<{ key: string; isBorrowed: boolean }> {
    const text = await readFile(this.folders.installStamp, "utf8").catch(() => "");
    return { key: text.replace(BORROWED, ""), isBorrowed: text.endsWith(BORROWED) };
  }

  markAsOwn(key: string) {
    return writeFile(this.folders.installStamp, key);
  }

  /** Reuses the existing layers, as after a sleep. Returns false if the running copy no longer fits them. */
  resume(installed: Installed): boolean {
    const fits = installed.paths.every((path) => isPlainFolder(this.folders.workspace.host, path));
    if (!fits) return false;
    this.release();
    this.borrowed = installed;
    return true;
  }

  async borrow(installed: Installed, key: string, files: Files) {
    await this.putInPlace(installed, "layer");
    await prepareLayers(this.folders.layers, installed);
    await this.warmStart.take(installed, files);
    this.borrowed = installed;
    await writeFile(this.folders.installStamp, key + BORROWED);
  }

  copyFrom(installed: Installed) {
    return this.putInPlace(installed, "copy");
  }

  /** Returns the overlays for the app's own sandboxes. */
  overlays(): Overlay[] {
    const { borrowed, folders } = this;
    const overlayOf = (installed: Installed, path: string, at: number) => ({
      path,
      under: [layerOf(installed, at)],
      over: join(folders.layers, `${at}`),
    });
    return borrowed?.paths.map((path, at) => overlayOf(borrowed, path, at)) ?? [];
  }

  /** Returns the app's packages as overlays for another folder. Writes go to `layers`, or are refused without it. */
  overlaysElsewhere(layers?: string): Overlay[] {
    return this.overlays().map(({ path, under, over = "" }, at) => ({
      path,
      under: [...under, join(over, "files")],
      over: layers && join(layers, `${at}`),
    }));
  }

  /** Returns a read-only mount of only the borrowed packages. */
  view(): Mount | undefined {
    const { borrowed } = this;
    return (
      borrowed && { host: join(borrowed.folder, "empty"), inside: "/packages", overlays: this.overlaysElsewhere() }
    );
  }

  async forget() {
    this.release();
    await rm(this.folders.installStamp, { force: true });
    await removeLayers(this.folders.layers);
  }

  release() {
    this.borrowed?.release();
    this.borrowed = undefined;
  }

  private async putInPlace({ folder, paths }: Installed, how: "layer" | "copy") {
    const { workspace, cache } = this.folders;
    const store = { host: folder, inside: "/store" };
    await this.forget();
    const command = shell(PUT_IN_PLACE, store.inside, how, ...paths);
    await runCommand(this.isolation, { command, cwd: workspace, mounts: [cache, store] });
  }
}

export async function prepareLayers(folder: string, { paths }: Pick<Installed, "paths">) {
  for (const at of paths.keys())
    for (const name of ["files", "work"]) await mkdir(join(folder, `${at}`, name), { recursive: true });
}
