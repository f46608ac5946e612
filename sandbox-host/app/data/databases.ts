import { existsSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { DatabaseProgress } from "../../../worker/protocol/host/checkpoints.ts";
import type { Survey } from "../../sandbox/inside/databases/types.ts";
import type { DatabasePlaces } from "../../sandbox/inside/protocol.ts";
import { type Isolation, type Mount, runCommand, shell } from "../../sandbox/sandbox.ts";
import { LIBRARIES, NODE, SCRIPTS } from "../../sandbox/tools.ts";
import { writeAtomically } from "../../sandbox/write-atomically.ts";
import { GENERATED_FOLDERS } from "../../source/git.ts";
import type { ProvidedService } from "../parts.ts";
import { SERVICES } from "../services/index.ts";
import { MYSQL_SOCKET } from "../services/mysql.ts";
import { POSTGRES_SOCKETS, POSTGRES_USER } from "../services/postgres.ts";
import { SERVICES_FOLDER } from "../services/service.ts";

const SQLITE_ENDINGS = ["", "-wal", "-shm", "-journal"];

function findSqlite(endings: string[]) {
  const names = ["db", "sqlite", "sqlite3"].flatMap((type) => endings.map((ending) => `-name '*.${type}${ending}'`));
  const generated = GENERATED_FOLDERS.map((name) => `-name ${name}`);
  return `find . \\( ${generated.join(" -o ")} \\) -prune -o -type f \\( ${names.join(" -o ")} \\)`;
}

// "$1" is the services' folder, and "$2" is the snapshot's. Nothing may be running meanwhile.
const SAVE = `rm -rf "$2"; mkdir "$2"
  ${findSqlite(SQLITE_ENDINGS)} -print0 | tar --null -T - -cf "$2/files.tar"
  [ ! -d "$1" ] || cp -Rp "$1" "$2/services"`;
const RESTORE = `test -f "$2/files.tar"
  ${findSqlite([...SQLITE_ENDINGS, "__*"])} -exec rm -f {} +
  tar -xf "$2/files.tar"
  rm -rf "$1"; [ ! -d "$2/services" ] || cp -Rp "$2/services" "$1"`;

/** `isInTransaction` is set while the databases may be half migrated. */
const State = DatabaseProgress.extend({ isInTransaction: z.boolean().optional() });

const Column = z.object({
  name: z.string(),
  type: z.string(),
  isRequired: z.boolean(),
  isGenerated: z.boolean(),
  filled: z.int(),
  digest: z.string(),
  isUniform: z.boolean(),
});
const Table = z.object({ name: z.string(), key: z.array(z.string()), rows: z.int(), columns: z.array(Column) });
const Surveys = z.array(z.object({ name: z.string(), tables: z.array(Table), facts: z.array(z.string()) }));

type Folders = Record<"workspace" | "cache", Mount>;

/** Manages a copy's databases as files, and records how far they are set up. */
export class Databases {
  private readonly isolation: Isolation;
  private readonly folders: Folders;
  private readonly own: Mount;
  private readonly stateFile: string;

  constructor(isolation: Isolation, folders: Folders, stateFolder: string) {
    this.isolation = isolation;
    this.folders = folders;
    this.own = { host: join(stateFolder, "snapshots"), inside: "/snapshots", writable: true };
    this.stateFile = join(stateFolder, "databases.json");
  }

  async progress(): Promise<DatabaseProgress | undefined> {
    return DatabaseProgress.optional().parse(await this.read());
  }

  /** Returns the progress, and starts one if need be. A database that the project came with must not be seeded over. */
  async beginProgress(): Promise<DatabaseProgress> {
    const stored = await this.progress();
    if (stored) return stored;
    const progress = { schema: "0", isMigrated: false, isSeeded: await this.hasSqlite() };
    await this.setProgress(progress);
    return progress;
  }

  setProgress(progress: z.infer<typeof State>) {
    return writeAtomically(this.stateFile, JSON.stringify(progress));
  }

  async record(progress: Partial<DatabaseProgress>) {
    const state = await this.read();
    if (state) await this.setProgress({ ...state, ...progress });
  }

  /** Makes steps due again after the commands change. Migrations can always run again, and so can a failed seed. */
  async markStepsPending(newSeeds: string[]) {
    const state = newSeeds.length > 0 ? await this.beginProgress() : await this.read();
    await this.record({ isMigrated: false, isSeeded: state?.isSeeded && !state.hasSeedFailed, newSeeds });
  }

  /**
   * Keeps what `work` does to the databases only if it returns their new progress. The app must be stopped, so that
   * going back to the snapshot loses no row.
   */
  async transaction(before: DatabaseProgress, work: () => Promise<DatabaseProgress | undefined>) {
    await this.run(SAVE);
    await this.setProgress({ ...before, isInTransaction: true });
    try {
      const after = await work();
      if (after) await this.setProgress(after);
    } finally {
      await this.recover();
      await this.run('rm -rf "$2"');
    }
  }

  /** Rolls back a transaction that did not end, as when the host was killed. */
  async recover() {
    const state = await this.read();
    if (!state?.isInTransaction) return;
    await this.run(RESTORE);
    await this.setProgress({ ...state, isInTransaction: undefined });
  }

  private async hasSqlite(): Promise<boolean> {
    return (await this.run(`${findSqlite([""])} -print | head -1`)) !== "";
  }

  async exist(): Promise<boolean> {
    const isThere = (name: string) => existsSync(join(this.folders.cache.host, SERVICES_FOLDER, name));
    return Object.entries(SERVICES).some(([name, { isDatabase }]) => isDatabase && isThere(name)) || this.hasSqlite();
  }

  places(services: ProvidedService[]): DatabasePlaces {
    const cache = this.isolation.pathOf(this.folders.cache);
    const programsOf = (service: ProvidedService["name"]) => services.find(({ name }) => name === service)?.programs;
    const postgres = programsOf("postgres");
    const mysql = programsOf("mysql");
    const { port } = SERVICES.postgres;
    return {
      findSqlite: findSqlite([""]),
      postgres: postgres
        ? { sockets: `${cache}/${POSTGRES_SOCKETS}`, programs: postgres, port, user: POSTGRES_USER }
        : undefined,
      mysql: mysql ? { socket: `${cache}/${MYSQL_SOCKET}`, programs: mysql } : undefined,
    };
  }

  /** These services of the app must be running. */
  async survey(services: ProvidedService[]): Promise<Survey[]> {
    const { pathOf } = this.isolation;
    const { workspace, cache } = this.folders;
    const command = [pathOf(NODE), "--no-warnings", `${pathOf(SCRIPTS)}/survey.mjs`];
    const job = { command, cwd: workspace, mounts: [cache, ...LIBRARIES, ...services.flatMap(({ mounts }) => mounts)] };
    const { stdout } = await runCommand(this.isolation, job, { input: JSON.stringify(this.places(services)) });
    return Surveys.parse(JSON.parse(Buffer.from(stdout ?? []).toString()));
  }

  async forget() {
    await this.run('rm -rf "$1"');
    for (const path of [this.stateFile, this.own.host]) await rm(path, { recursive: true, force: true });
  }

  private async run(script: string): Promise<string> {
    const { workspace, cache } = this.folders;
    const { pathOf } = this.isolation;
    await mkdir(this.own.host, { recursive: true });
    const command = shell(script, `${pathOf(cache)}/${SERVICES_FOLDER}`, `${pathOf(this.own)}/transaction`);
    const { stdout } = await runCommand(this.isolation, { command, cwd: workspace, mounts: [cache, this.own] });
    return Buffer.from(stdout ?? []).toString();
  }

  private async read() {
    const text = await readFile(this.stateFile, "utf8").catch(() => undefined);
    return text ? State.parse(JSON.parse(text)) : undefined;
  }
}
