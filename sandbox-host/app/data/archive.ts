import { createHash, randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { MAX_APP_DATA_BYTES } from "../../../worker/protocol/common/limits.ts";
import { type Isolation, type Mount, runCommand, shell } from "../../sandbox/sandbox.ts";
import { GENERATED_FOLDERS } from "../../source/git.ts";
import { lastCommitScript } from "../services/postgres.ts";
import { SERVICES_FOLDER } from "../services/service.ts";

/** These paths in the cache folder are only caches. The rest of its home folder may hold the app's data. */
export const CACHES = [
  "tools",
  ...[
    ".npm",
    ".cache",
    ".yarn",
    ".bun",
    ".m2",
    ".gradle",
    ".config/go",
    ".local/share/uv",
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
const POSTGRES_FOLDER = `cache/${SERVICES_FOLDER}/postgres`;
const UNPACK = `cd -P ..; tar --no-same-owner -xpf "$@"`;

export class TooLarge extends Error {}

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

  /** Returns a hash that changes when the data does, and not when a database is only read or started. */
  async digest(paths: string[], deleted: string[]): Promise<string> {
    const hash = createHash("sha256").update(deleted.join("\0"));
    const files = paths.filter((path) => path !== POSTGRES_FOLDER && !path.endsWith("-shm"));
    try {
      for await (const chunk of files.length > 0 ? this.pack(files) : []) hash.update(chunk);
      if (paths.includes(POSTGRES_FOLDER)) {
        const script = `cd -P ../cache/${SERVICES_FOLDER}; ${lastCommitScript()}`;
        hash.update((await runCommand(this.isolation, this.job(script))).stdout ?? "");
      }
      return hash.digest("hex");
    } catch {
      // tar fails when the app writes a file that is being read.
      return randomBytes(32).toString("hex");
    }
  }

  /** Reads the files as they are being written, only to throw if they are too large to pack. */
  async checkSize(paths: string[]) {
    await finished(Readable.from(this.pack(paths, MAX_APP_DATA_BYTES)).resume()).catch((error) => {
      if (error instanceof TooLarge) throw error;
    });
  }

  async *pack(paths: string[], maxBytes = Number.POSITIVE_INFINITY): AsyncGenerator<Uint8Array> {
    const input = Buffer.from(paths.map((path) => `${path}\0`).join(""), "latin1");
    const abandoned = new AbortController();
    const packing = runCommand(this.isolation, this.job(PACK), { input, buffer: false, signal: abandoned.signal });
    const ended = packing.catch(() => {});
    try {
      let bytes = 0;
      for await (const chunk of packing.stdout) {
        bytes += chunk.length;
        if (bytes > maxBytes) throw new TooLarge();
        yield chunk;
      }
      await packing;
    } finally {
      abandoned.abort();
      await ended;
    }
  }

  async emptyHome() {
    await runCommand(this.isolation, this.job(`cd -P ..; ${FIND_IN_HOME} -exec rm -f {} +`));
  }

  async unpack(path: string, isGzipped: boolean) {
    const file = { host: path, inside: "/data.tar" };
    const job = this.job(UNPACK, this.isolation.pathOf(file), ...(isGzipped ? ["-z"] : []));
    await runCommand(this.isolation, { ...job, mounts: [...job.mounts, file] });
  }

  private job(script: string, ...values: string[]) {
    return { command: shell(script, ...values), cwd: this.folders.workspace, mounts: [this.folders.cache] };
  }
}
