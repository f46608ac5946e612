import { createHash } from "node:crypto";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { DatabaseProgress } from "../../../worker/protocol/host/checkpoints.ts";
import { type Isolation, type Mount, runCommand, shell } from "../../sandbox/sandbox.ts";
import { writeAtomically } from "../../sandbox/write-atomically.ts";
import type { Files } from "../../source/files.ts";
import { GENERATED_FOLDERS } from "../../source/git.ts";
import { isMigration } from "../recipe/setup.ts";
import { SERVICES_FOLDER } from "./services.ts";

const MAX_SNAPSHOTS = 3;
/** This names the snapshot that `mark` takes, which belongs to no schema. */
const MARKED = "marked";

const SQLITE_NAMES = ["db", "sqlite", "sqlite3"].flatMap((type) =>
  ["", "-wal", "-shm", "-journal"].map((ending) => `-name '*.${type}${ending}'`),
);
const FIND_SQLITE = `find . \\( ${GENERATED_FOLDERS.map((name) => `-name ${name}`).join(" -o ")} \\) -prune -o -type f \\( ${SQLITE_NAMES.join(" -o ")} \\)`;

// "$1" is the services' folder, and "$2" is the snapshot's. Nothing may be running meanwhile.
const SAVE = `rm -rf "$2.new"; mkdir "$2.new"
  ${FIND_SQLITE} -print0 | tar --null -T - -cf "$2.new/files.tar"
  [ ! -d "$1" ] || cp -Rp "$1" "$2.new/services"
  rm -rf "$2"; mv "$2.new" "$2"`;
const RESTORE = `test -f "$2/files.tar"
  ${FIND_SQLITE} -exec rm -f {} +
  tar -xf "$2/files.tar"
  rm -rf "$1"; [ ! -d "$2/services" ] || cp -Rp "$2/services" "$1"`;

const Progress = DatabaseProgress.extend({ hasSeedFailed: z.boolean().optional() });

/** `schema` is the schema that the databases were last migrated to, or were being migrated to. */
const State = Progress.extend({
  /** This is the current version's schema, while `schema` belongs to a change that is only being tried. */
  triedOn: z.string().optional(),
  /** The oldest comes first. Each snapshot was taken just before the databases left its schema. */
  snapshots: z.array(Progress.extend({ at: z.iso.datetime() })),
});
type State = z.infer<typeof State>;

export async function schemaOf(files: Files): Promise<string> {
  const lines = (await files.versionsOf(["*"])).split("\n").filter((line) => isMigration(line.split("\t")[1] ?? ""));
  return createHash("sha256").update(lines.join("\n")).digest("hex").slice(0, 16);
}

type Folders = Record<"workspace" | "cache", Mount>;

/** Keeps a project's databases in step with its migrations, and takes a snapshot before each change of schema. */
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

  /** Prepares a start with the schema `wanted`, given the current `version`'s. Returns the steps that are due. */
  async prepare(wanted: string, version: string): Promise<{ migrate: boolean; seed: boolean; isAdopted: boolean }> {
    const stored = await this.read();
    // A database that the project came with must not be seeded over.
    const isAdopted = !stored && (await this.run(`${FIND_SQLITE} -print | head -1`)) !== "";
    let state = stored ?? { schema: isAdopted ? "0" : wanted, isMigrated: false, isSeeded: isAdopted, snapshots: [] };
    if (state.schema !== wanted && state.triedOn === version) state = await this.restore(state, version);
    if (state.schema !== wanted)
      state = { ...(await this.save(state)), schema: wanted, isMigrated: false, triedOn: version };
    await this.write(wanted === version ? { ...state, triedOn: undefined } : state);
    return { migrate: !state.isMigrated, seed: !state.isSeeded, isAdopted };
  }

  /** The change is now a version, so data that the app saves from here on must never be rolled back with it. */
  async commitMigrations() {
    const state = await this.read();
    if (state?.triedOn) await this.write({ ...state, triedOn: undefined });
  }

  /** Returns true while the databases have the schema of a change that may yet be taken back. */
  async areOnTrial(): Promise<boolean> {
    return (await this.read())?.triedOn !== undefined;
  }

  async record(progress: Partial<Pick<State, "isMigrated" | "isSeeded" | "hasSeedFailed">>) {
    const state = await this.read();
    if (state) await this.write({ ...state, ...progress });
  }

  /** Makes steps due again after the commands change. Migrations can always run again, and so can a failed seed. */
  async markStepsPending() {
    const state = await this.read();
    if (state) await this.write({ ...state, isMigrated: false, isSeeded: state.isSeeded && !state.hasSeedFailed });
  }

  /** Takes a snapshot of the databases, which can be restored any number of times. */
  async mark() {
    const state = await this.read();
    await this.run(SAVE, MARKED);
    return {
      goBack: async () => {
        await this.run(RESTORE, MARKED);
        await (state ? this.write(state) : rm(this.stateFile, { force: true }));
      },
      forget: () => this.run('rm -rf "$2"', MARKED),
    };
  }

  async progress(): Promise<DatabaseProgress | undefined> {
    return DatabaseProgress.optional().parse(await this.read());
  }

  /** Records the progress of databases that come from another host, without their snapshots. */
  adopt(progress: DatabaseProgress) {
    return this.write({ ...progress, snapshots: [] });
  }

  /** Returns when the databases left the current schema, if they have been migrated further since. */
  async migratedAwayAt(): Promise<string | undefined> {
    const state = await this.read();
    return state?.snapshots.find(({ schema }) => schema === state.schema)?.at;
  }

  async rewind() {
    const state = await this.read();
    if (state) await this.restore(state, state.schema);
  }

  async forget() {
    await this.run('rm -rf "$1"');
    for (const path of [this.stateFile, this.own.host]) await rm(path, { recursive: true, force: true });
  }

  private async save(state: State): Promise<State> {
    const { schema } = state;
    await this.run(SAVE, schema);
    const others = state.snapshots.filter((snapshot) => snapshot.schema !== schema);
    const snapshots = [...others, { ...Progress.parse(state), at: new Date().toISOString() }];
    for (const old of snapshots.splice(0, Math.max(0, snapshots.length - MAX_SNAPSHOTS)))
      await this.run('rm -rf "$2"', old.schema);
    return { ...state, snapshots };
  }

  private async restore(state: State, schema: string): Promise<State> {
    const snapshot = state.snapshots.find((each) => each.schema === schema);
    if (!snapshot) return state;
    await this.run(RESTORE, schema);
    const restored = { ...Progress.parse(snapshot), snapshots: state.snapshots.filter((each) => each !== snapshot) };
    await this.write(restored);
    await this.run('rm -rf "$2"', schema);
    return restored;
  }

  private async run(script: string, schema = ""): Promise<string> {
    const { workspace, cache } = this.folders;
    const { pathOf } = this.isolation;
    await mkdir(this.own.host, { recursive: true });
    const command = shell(script, `${pathOf(cache)}/${SERVICES_FOLDER}`, `${pathOf(this.own)}/${schema}`);
    const { stdout } = await runCommand(this.isolation, { command, cwd: workspace, mounts: [cache, this.own] });
    return Buffer.from(stdout ?? []).toString();
  }

  private async read(): Promise<State | undefined> {
    const text = await readFile(this.stateFile, "utf8").catch(() => undefined);
    return text ? State.parse(JSON.parse(text)) : undefined;
  }

  private async write(state: State) {
    await writeAtomically(this.stateFile, JSON.stringify(state));
  }
}
