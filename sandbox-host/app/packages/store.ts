import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, utimesSync } from "node:fs";
import { glob, mkdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { unlessAborted } from "../../sandbox/waiting.ts";
import { diskUsage } from "../../sandbox/watchdog/disk-usage.ts";

/** This also bounds how long the installs stay of an app that was deleted while this host was unreachable. */
const MAX_UNUSED_MS = 30 * 24 * 60 * 60_000;

const INDEX = "index.json";
/** `paths` are the project's folders of packages. Each is stored in `layers/`, under its index in this list. */
const Index = z.object({ paths: z.array(z.string()) });

/** Describes one finished install. No session writes to it, and it is not removed until it is released. */
export type Installed = z.infer<typeof Index> & { folder: string; release(): void };

export const layerOf = ({ folder }: Installed, position: number) => join(folder, "layers", `${position}`);
/** A first start leaves its tools' caches, and the data that the seeds made. */
type WarmKind = "warm" | "data";
export const warmStartOf = ({ folder }: Installed, kind: WarmKind, id: string) => join(folder, `${kind}-${id}`);

/** Stores the installs that the sessions of each app share on this host. */
export class PackageStore {
  /** This is true if sandboxes can overlay a session's writes on an install. Otherwise each session gets a copy. */
  readonly canLayer: boolean;
  private readonly folder: string;
  private readonly maxBytes: number;
  private readonly holders = new Set<Installed>();
  private readonly making = new Map<string, Promise<unknown>>();
  private readonly sizes = new Map<string, number>();

  constructor(folder: string, maxBytes: number, canLayer: boolean) {
    this.folder = folder;
    this.maxBytes = maxBytes;
    this.canLayer = canLayer;
  }

  folderOf(appId: string, key: string): string {
    return join(this.folder, appId, key);
  }

  has(appId: string, key: string): boolean {
    return existsSync(join(this.folderOf(appId, key), INDEX));
  }

  hold(appId: string, key: string): Installed | undefined {
    const folder = this.folderOf(appId, key);
    if (!this.has(appId, key)) return undefined;
    const markAsUsed = () => existsSync(folder) && utimesSync(folder, new Date(), new Date());
    const held: Installed = {
      ...Index.parse(JSON.parse(readFileSync(join(folder, INDEX), "utf8"))),
      folder,
      release: () => void (this.holders.delete(held) && markAsUsed()),
    };
    this.holders.add(held);
    markAsUsed();
    return held;
  }

  /** Sessions that need the same install run one at a time, so that the later ones find the first one's result. */
  async inTurn<Result>(appId: string, key: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const name = `${appId}/${key}`;
    for (let other = this.making.get(name); other; other = this.making.get(name)) await unlessAborted(other, signal);
    const working = work().finally(() => this.making.delete(name));
    this.making.set(name, Promise.allSettled([working]));
    return working;
  }

  /** Moves the folder `made` into the store. */
  async add(appId: string, key: string, made: string, paths: string[]) {
    await writeFile(join(made, INDEX), JSON.stringify({ paths }));
    await mkdir(join(this.folder, appId), { recursive: true });
    await rename(made, this.folderOf(appId, key));
  }

  /** Moves `made` into the store. An install keeps one warm start of each kind, for its app's latest base. */
  async addWarmStart(installed: Installed, kind: WarmKind, id: string, made: string) {
    const { folder } = installed;
    for await (const earlier of glob(`${kind}-*`, { cwd: folder }))
      await rm(join(folder, earlier), { recursive: true, force: true });
    await rename(made, warmStartOf(installed, kind, id));
    this.sizes.delete(folder);
  }

  /** Removes installs that no live session uses, least recently used first, until the rest fit the budget. */
  async tidy() {
    const all = [];
    for await (const index of glob(`*/*/${INDEX}`, { cwd: this.folder })) {
      const folder = join(this.folder, dirname(index));
      const bytes = this.sizes.get(folder) ?? (await diskUsage([folder]));
      this.sizes.set(folder, bytes);
      all.push({ folder, bytes, usedAt: (await stat(folder).catch(() => undefined))?.mtimeMs ?? 0 });
    }
    let total = all.reduce((sum, { bytes }) => sum + bytes, 0);
    for (const { folder, bytes, usedAt } of all.sort((a, b) => a.usedAt - b.usedAt)) {
      const isDue = total > this.maxBytes || Date.now() - usedAt > MAX_UNUSED_MS;
      if (!isDue || this.holders.values().some((held) => held.folder === folder)) continue;
      total -= bytes;
      await this.remove(folder);
    }
    for await (const left of glob(".removed-*", { cwd: this.folder }))
      await rm(join(this.folder, left), { recursive: true, force: true });
  }

  erase(appId: string) {
    return this.remove(join(this.folder, appId));
  }

  /** The folder is renamed first, so that nobody uses a half-deleted install. */
  private async remove(folder: string) {
    if (!existsSync(folder)) return;
    const aside = join(this.folder, `.removed-${randomUUID()}`);
    renameSync(folder, aside);
    this.sizes.delete(folder);
    await rm(aside, { recursive: true, force: true });
  }
}
