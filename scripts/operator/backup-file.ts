import { createHash } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { DatabaseSync, type StatementSync } from "node:sqlite";
import { gunzipSync, gzipSync } from "node:zlib";
import * as z from "zod";
import { BACKUP_FORMAT, Header, type Kind, Unit, type UnitName } from "../../worker/protocol/operator/backup.ts";
import { Refusal } from "./instance.ts";

/** These are the letters "rshp". */
const APPLICATION_ID = 0x72736870;

const Entry = z.object({ body: z.instanceof(Uint8Array<ArrayBuffer>) });
const Listed = z.object({ name: z.string(), sha256: z.string() });

const sha256 = (content: Uint8Array) => createHash("sha256").update(content).digest("hex");
const entryOf = ({ kind, id }: UnitName) => `${kind}/${id}`;

/**
 * A backup is an SQLite file, whose transactions let an interrupted one carry on. Its entries are `header`, a gzipped
 * `<kind>/<id>` for each unit, a `file/<key>` for each file, and last a `seal`, which is the hash of all their hashes.
 */
export class BackupFile {
  private readonly database: DatabaseSync;
  private readonly statements = new Map<string, StatementSync>();

  private constructor(database: DatabaseSync) {
    this.database = database;
  }

  /** Only one process can have it open. It holds password hashes and people's work, so only its owner may read it. */
  static toWrite(path: string): BackupFile {
    writeFileSync(path, "", { flag: "a", mode: 0o600 });
    const database = new DatabaseSync(path);
    database.exec(`
      PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
      PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${BACKUP_FORMAT};
      CREATE TABLE IF NOT EXISTS entries (name TEXT PRIMARY KEY, sha256 TEXT NOT NULL, body BLOB NOT NULL)`);
    return new BackupFile(database);
  }

  /** Reads every entry first, and refuses a file of which any part is damaged or missing. */
  static toRestore(path: string, onChecked: (done: number, total: number) => void): BackupFile {
    if (!existsSync(path)) throw new Refusal(`There is no file ${path}.`);
    if (path.endsWith(".partial")) throw new Refusal(`${path} is a backup that was never finished.`);
    try {
      const file = new BackupFile(new DatabaseSync(path, { readOnly: true }));
      file.verify(path, onChecked);
      return file;
    } catch (error) {
      if (error instanceof Refusal || !(error instanceof Error)) throw error;
      const why = error instanceof z.ZodError ? "an entry cannot be read" : error.message;
      throw new Refusal(`${path} is damaged, or is no backup of reshape: ${why}.`);
    }
  }

  get header(): Header | undefined {
    return this.has("header") ? Header.parse(JSON.parse(`${this.read("header")}`)) : undefined;
  }

  set header(header: Header) {
    this.write("header", Buffer.from(JSON.stringify(header)));
  }

  get contents(): string {
    const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;
    return `${counted(this.ids("user").length, "account")} and ${counted(this.ids("session").length, "session")}`;
  }

  ids(kind: Kind): string[] {
    return this.list(`${kind}/`).map(({ name }) => name.slice(kind.length + 1));
  }

  unit(name: UnitName): Unit | undefined {
    return this.has(entryOf(name)) ? Unit.parse(JSON.parse(`${gunzipSync(this.read(entryOf(name)))}`)) : undefined;
  }

  /** Its files, and the units that it needs, must have been added. */
  addUnit(name: UnitName, unit: Unit) {
    this.write(entryOf(name), gzipSync(JSON.stringify(unit)));
  }

  hasFile = (key: string) => this.has(`file/${key}`);
  file = (key: string) => this.read(`file/${key}`);
  addFile = (key: string, content: Uint8Array) => this.write(`file/${key}`, content);

  /** Drops the files that are not among these, which belong to no unit, and makes the backup one finished file. */
  seal(keys: Set<string>) {
    const remove = this.statement("DELETE FROM entries WHERE name = ?");
    for (const { name } of this.list("file/")) if (!keys.has(name.slice("file/".length))) remove.run(name);
    this.write("seal", Buffer.from(this.digest()));
    this.database.exec("PRAGMA synchronous = FULL; PRAGMA journal_mode = DELETE");
    this.database.close();
  }

  private verify(path: string, onChecked: (done: number, total: number) => void) {
    const pragma = (name: string) => this.statement(`PRAGMA ${name}`).get()?.[name];
    if (pragma("application_id") !== APPLICATION_ID) throw new Refusal(`${path} is no backup of reshape.`);
    const format = pragma("user_version");
    if (format !== BACKUP_FORMAT)
      throw new Refusal(
        `${path} has format ${format}, and this release reads format ${BACKUP_FORMAT}. Upgrade reshape.`,
      );
    if (!this.has("seal")) throw new Refusal(`${path} is a backup that was never finished.`);
    if (`${this.read("seal")}` !== this.digest())
      throw new Refusal(`${path} is damaged: entries are missing or altered.`);
    const entries = this.list("");
    for (const [at, entry] of entries.entries()) {
      if (sha256(this.read(entry.name)) !== entry.sha256) throw new Refusal(`${path} is damaged, in ${entry.name}.`);
      onChecked(at + 1, entries.length);
    }
  }

  private digest(): string {
    const hash = createHash("sha256");
    for (const entry of this.list("")) if (entry.name !== "seal") hash.update(`${entry.name} ${entry.sha256}\n`);
    return hash.digest("hex");
  }

  /** A statement keeps its last values, so one for each call would hold many files in memory. */
  private statement(sql: string): StatementSync {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private list(prefix: string) {
    const query = this.statement("SELECT name, sha256 FROM entries WHERE name GLOB ? ORDER BY name");
    return Listed.array().parse(query.all(`${prefix}*`));
  }

  private has(name: string) {
    return this.statement("SELECT 1 FROM entries WHERE name = ?").get(name) !== undefined;
  }

  private read(name: string): Buffer<ArrayBuffer> {
    const { body } = Entry.parse(this.statement("SELECT body FROM entries WHERE name = ?").get(name));
    return Buffer.from(body.buffer, body.byteOffset, body.length);
  }

  private write(name: string, content: Uint8Array) {
    this.statement("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)").run(name, sha256(content), content);
  }
}
