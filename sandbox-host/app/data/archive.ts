import type { Readable } from "node:stream";
import { type Isolation, type Mount, runCommand, shell } from "../../sandbox/sandbox.ts";
import { GENERATED_FOLDERS } from "../../source/git.ts";
import { SERVICES_FOLDER } from "./services.ts";

/** These paths in the cache folder are only caches. The rest of its home folder may hold the app's data. */
export const CACHES = [
  "tools",
  ...[
    ".npm",
    ".cache",
    ".yarn",
    ".local/share/pnpm",
    ".local/state/pnpm",
    ".node-gyp",
    ".compile-cache",
    "Library",
  ].map((name) => `home/${name}`),
];

/** We write these files, and a killed install leaves the registry's token in some, so they are never archived. */
const OUR_FILES = ["home/.ports*", "home/.npmrc", "home/.yarnrc*"];

const SKIPPED = [...CACHES, ...OUR_FILES].map((path) => `-path 'cache/${path}'`).join(" -o ");
export const FIND_IN_HOME = `[ ! -d cache/home ] || find cache/home \\( ${SKIPPED} \\) -prune -o ! -type d`;
const LIST_CACHE = `cd -P ..
  [ ! -d cache/${SERVICES_FOLDER} ] || find cache/${SERVICES_FOLDER} -mindepth 1 -maxdepth 1 -print0
  ${FIND_IN_HOME} -print0`;
const PACK = `cd -P ..; tar -cf - ${GENERATED_FOLDERS.map((name) => `--exclude=${name}`).join(" ")} --null -T -`;
const UNPACK = `cd -P ..; tar -xzpf - --no-same-owner`;

type Folders = Record<"workspace" | "cache", Mount>;

/**
 * Packs the app's data as a tar file of the workspace and cache folders, which are siblings both inside a sandbox and
 * outside. Paths are in Latin-1, to keep their bytes.
 */
export class DataArchive {
  private readonly isolation: Isolation;
  private readonly folders: Folders;

  constructor(isolation: Isolation, folders: Folders) {
    this.isolation = isolation;
    this.folders = folders;
  }

  /** Lists the paths to pack, given what the app has written in the running copy. */
  async list(written: string[]): Promise<string[]> {
    const { stdout } = await runCommand(this.isolation, this.job(LIST_CACHE));
    const inCache = Buffer.from(stdout ?? []).toString("latin1");
    return [...written.map((path) => `workspace/${path}`), ...inCache.split("\0").slice(0, -1)].sort();
  }

  pack(paths: string[], signal: AbortSignal) {
    const input = Buffer.from(paths.map((path) => `${path}\0`).join(""), "latin1");
    return runCommand(this.isolation, this.job(PACK), { input, buffer: false, signal });
  }

  async emptyHome() {
    await runCommand(this.isolation, this.job(`cd -P ..; ${FIND_IN_HOME} -exec rm -f {} +`));
  }

  async unpack(gzipped: Readable) {
    await runCommand(this.isolation, this.job(UNPACK), { input: gzipped });
  }

  private job(script: string) {
    return { command: shell(script), cwd: this.folders.workspace, mounts: [this.folders.cache] };
  }
}
