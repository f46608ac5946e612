import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Isolation, type Mount, runCommand, shell } from "../../sandbox/sandbox.ts";
import type { Files } from "../../source/files.ts";
import { type Installed, type PackageStore, warmStartOf } from "./store.ts";

/** By the first poll, Node has written its compile cache. A large app bundles its packages for half a minute. */
const POLL_MS = 4_000;
const MAX_LOOKS = 15;

// Only plain files are packed, so unpacking makes no link. If Vite rebundles meanwhile, there is no result.
const PACK = `cd /
  state() { cat layers/*/files/.vite/deps/_metadata.json 2> /dev/null; }
  before=$(state) || exit 0
  { find layers/*/files/.vite/deps -type f -print0; find cache/home/.compile-cache -type f -print0 || true; } |
    tar -cf layers/warm.part --null -T -
  [ "$before" != "$(state)" ] || mv layers/warm.part layers/warm.tar`;

type Start = {
  store: PackageStore;
  files: Files;
  baseFiles(): Promise<Files>;
  isFresh(): boolean;
  signal: AbortSignal;
};

/** Passes a first start's caches to an app's later sessions: Vite's package bundle and Node's compile cache. */
export class WarmStart {
  private readonly isolation: Isolation;
  private readonly place: { cwd: Mount; mounts: [Mount] };

  constructor(isolation: Isolation, { cache, layers }: { cache: Mount; layers: string }) {
    this.isolation = isolation;
    this.place = { cwd: cache, mounts: [{ host: layers, inside: "/layers", writable: true }] };
  }

  /** Unpacks the caches into new layers. They fit only their own tree, as a linked package may be in the bundle. */
  async take(installed: Installed, files: Files) {
    const { cwd, mounts } = this.place;
    const file = { host: warmStartOf(installed, "warm", await files.treeId()), inside: "/warm.tar" };
    const command = shell("tar -xf /warm.tar -C / --no-same-owner");
    if (existsSync(file.host)) await runCommand(this.isolation, { command, cwd, mounts: [...mounts, file] });
  }

  /** Saves the caches only from a copy that has run nothing but the base, so no session's work reaches another. */
  async leave(installed: Installed, { store, files, baseFiles, isFresh, signal }: Start) {
    const [{ host: layers }] = this.place.mounts;
    const part = join(layers, "warm.part");
    const made = join(layers, "warm.tar");
    for (let looks = 0; looks < MAX_LOOKS && isFresh(); looks++) {
      await setTimeout(POLL_MS, undefined, { signal });
      const tree = await files.treeId();
      if (existsSync(warmStartOf(installed, "warm", tree)) || tree !== (await (await baseFiles()).treeId())) return;
      try {
        await runCommand(this.isolation, { ...this.place, command: shell(PACK) }, { signal });
        if (existsSync(made) && isFresh()) return await store.addWarmStart(installed, "warm", tree, made);
      } finally {
        for (const file of [part, made]) await rm(file, { force: true });
      }
    }
  }
}
