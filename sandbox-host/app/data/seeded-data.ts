import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { MAX_APP_DATA_BYTES } from "../../../worker/protocol/common/limits.ts";
import type { LaunchSettings } from "../../../worker/protocol/host/launch.ts";
import { log } from "../../log.ts";
import type { Files } from "../../source/files.ts";
import type { Base } from "../packages/share.ts";
import { type Installed, type PackageStore, warmStartOf } from "../packages/store.ts";
import type { RunningCopy } from "../running-copy.ts";
import type { RunningServer } from "../serve.ts";
import { Snapshot } from "./snapshot.ts";

const ARCHIVE = "data.tar";
const DESCRIPTION = "snapshot.json";

type Deps = {
  host: { packages: PackageStore };
  copy: Pick<RunningCopy, "packages" | "databases" | "isFresh" | "hasRun" | "saveData" | "addData" | "removeData">;
  files: Files;
  settings: LaunchSettings;
  base(): Promise<Base>;
  making: string;
};

/** Passes what the migrations and seeds of an app's base have made to its later sessions, which then run neither. */
export class SeededData {
  private readonly deps: Deps;
  private readonly installed: Installed;
  private readonly id: string;

  private constructor(deps: Deps, installed: Installed, id: string) {
    this.deps = deps;
    this.installed = installed;
    this.id = id;
  }

  /** Returns undefined unless this is the first start of a copy that holds nothing but the base. */
  static async of(deps: Deps): Promise<SeededData | undefined> {
    const { copy, files, settings, base } = deps;
    const { borrowed } = copy.packages;
    if (!borrowed || !copy.isFresh || copy.hasRun || (await copy.databases.progress())) return undefined;
    const tree = await files.treeId();
    if (tree !== (await (await base()).files.treeId())) return undefined;
    // Seeds often date their rows from the day on which they run.
    const facts = [tree, settings, new Date().toDateString()];
    return new SeededData(deps, borrowed, createHash("sha256").update(JSON.stringify(facts)).digest("hex"));
  }

  private get folder() {
    return warmStartOf(this.installed, "data", this.id);
  }

  async take() {
    const { copy } = this.deps;
    if (!existsSync(this.folder)) return;
    try {
      const snapshot = Snapshot.parse(JSON.parse(await readFile(join(this.folder, DESCRIPTION), "utf8")));
      await copy.addData({ ...snapshot, path: join(this.folder, ARCHIVE) });
    } catch (err) {
      log.warn({ err }, "Could not start from an earlier session's seeds");
      await copy.removeData({ keepsInstall: true });
    }
  }

  /** The server must not have had any visitor yet, so that nobody's data reaches another session. */
  async leave(server: RunningServer) {
    const { host, copy, making } = this.deps;
    if (existsSync(this.folder) || (await copy.databases.progress())?.hasSeedFailed) return;
    try {
      await rm(making, { recursive: true, force: true });
      await mkdir(making, { recursive: true });
      const snapshot = await server.whileSuspended(() => copy.saveData(join(making, ARCHIVE), MAX_APP_DATA_BYTES));
      await writeFile(join(making, DESCRIPTION), JSON.stringify(snapshot));
      if (copy.isFresh) await host.packages.addWarmStart(this.installed, "data", this.id, making);
    } catch (err) {
      log.warn({ err }, "Could not keep what the seeds made");
    } finally {
      await rm(making, { recursive: true, force: true });
    }
  }
}
