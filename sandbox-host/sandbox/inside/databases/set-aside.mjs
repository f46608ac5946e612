import { DatabaseSync } from "node:sqlite";

/** @import { Rename, Row } from "./types.ts" */

/**
 * A batch holds whole rows of a table, or with `column` that column's values under each row's `key`.
 * `cause` names the migration files that removed them, and is empty if going back did.
 * With `rewrite`, the column is still there: its values go back `now` or `later`, or are `newer` than the migration.
 * @typedef {{ table: string, column?: string | undefined, key: string[], cause: string[], rewrite?: "now" | "later" | "newer" }} Batch
 */

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS notes (db TEXT, kind TEXT, note TEXT, UNIQUE (db, kind, note));
  CREATE TABLE IF NOT EXISTS batches (id INTEGER PRIMARY KEY, db TEXT, batch TEXT);
  CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, batch INTEGER, key TEXT, value TEXT, isTaken INTEGER DEFAULT 0);
  CREATE INDEX IF NOT EXISTS by_key ON entries (batch, key);
  CREATE TEMP TABLE spool (row TEXT);
  CREATE TEMP TABLE keyed (key TEXT PRIMARY KEY, row TEXT);
  BEGIN`;

/**
 * Keeps what does not fit a database's present schema, and what its migrations were seen to do. It is one SQLite file
 * among the app's data, so it goes wherever that does.
 * @param {string} path @param {string} database
 */
export function openSetAside(path, database) {
  const db = new DatabaseSync(path);
  db.exec(SCHEMA);
  const add = db.prepare("INSERT INTO entries (batch, key, value) VALUES (?, ?, ?)");
  const take = db.prepare(
    "UPDATE entries SET isTaken = 1 WHERE id = (SELECT min(id) FROM entries WHERE batch = ? AND key = ? AND NOT isTaken) RETURNING id, value",
  );
  const remove = db.prepare("DELETE FROM entries WHERE id = ?");
  const spool = db.prepare("INSERT INTO spool VALUES (?)");

  /** @param {string} kind */
  const notes = (kind) => ({
    /** @returns {any[]} */
    all: () =>
      db
        .prepare("SELECT note FROM notes WHERE db = ? AND kind = ?")
        .all(database, kind)
        .map(({ note }) => JSON.parse(`${note}`)),
    /** @param {unknown[]} more */
    add(more) {
      const insert = db.prepare("INSERT OR IGNORE INTO notes VALUES (?, ?, ?)");
      for (const note of more) insert.run(database, kind, JSON.stringify(note));
    },
  });

  return {
    /** @type {{ all(): Rename[], add(more: Rename[]): void }} */
    renames: notes("rename"),
    /** Migrations made these tables. The app made the others itself. @type {{ all(): string[], add(more: string[]): void }} */
    migratedTables: notes("table"),
    /** The database lacked these facts before any change of ours. @type {{ all(): string[], add(more: string[]): void }} */
    drift: notes("drift"),

    /** The newest comes first. @returns {(Batch & { id: number })[]} */
    batches: () =>
      db
        .prepare("SELECT id, batch FROM batches WHERE db = ? AND id IN (SELECT batch FROM entries) ORDER BY id DESC")
        .all(database)
        .map(({ id, batch }) => ({ id, ...JSON.parse(`${batch}`) })),

    /** Returns a function that adds a row's part to a new batch. @param {Batch} batch */
    begin(batch) {
      const id = db
        .prepare("INSERT INTO batches VALUES (NULL, ?, ?)")
        .run(database, JSON.stringify(batch)).lastInsertRowid;
      return (/** @type {Row} */ row, /** @type {unknown} */ value = batch.column ? row[batch.column] : row) =>
        void add.run(id, keyOf(row, batch.key), JSON.stringify(value));
    },

    /** Rows that have no key of their own may be alike, so each entry is given out once. @param {number} batch @param {string} key */
    valueFor(batch, key) {
      const entry = take.get(batch, key);
      return entry && { id: Number(entry.id), value: JSON.parse(`${entry.value}`) };
    },

    /** @param {number} batch @returns {Iterable<{ id: number, row: Row }>} */
    rowsIn: (batch) =>
      db
        .prepare("SELECT id, value FROM entries WHERE batch = ? ORDER BY id")
        .iterate(batch)
        .map(({ id, value }) => ({ id: Number(id), row: JSON.parse(`${value}`) })),

    remove: (/** @type {number} */ id) => void remove.run(id),

    drop: (/** @type {number} */ batch) => void db.prepare("DELETE FROM entries WHERE batch = ?").run(batch),

    /** Reads all rows to disk, and returns how to find one. @param {AsyncIterable<Row[]>} source @param {string[]} key */
    async indexed(source, key) {
      db.exec("DELETE FROM keyed");
      const insert = db.prepare("INSERT OR REPLACE INTO keyed VALUES (?, ?)");
      const select = db.prepare("SELECT row FROM keyed WHERE key = ?");
      for await (const rows of source) for (const row of rows) insert.run(keyOf(row, key), JSON.stringify(row));
      /** @param {string} wanted @returns {Row | null} */
      return (wanted) => JSON.parse(`${select.get(wanted)?.row ?? null}`);
    },

    /** Reads all rows to disk first, so that their table can be rewritten. @param {AsyncIterable<Row[]>} source */
    async spooled(source) {
      db.exec("DELETE FROM spool");
      for await (const rows of source) for (const row of rows) spool.run(JSON.stringify(row));
      return (function* () {
        for (const { row } of db.prepare("SELECT row FROM spool").iterate())
          yield/** @type {Row} */ (JSON.parse(`${row}`));
      })();
    },

    close() {
      db.exec(
        "UPDATE entries SET isTaken = 0 WHERE isTaken; DELETE FROM batches WHERE id NOT IN (SELECT batch FROM entries); COMMIT",
      );
      db.close();
    },
  };
}

/** @typedef {ReturnType<typeof openSetAside>} SetAside */

/** @param {Row} row @param {string[]} columns */
export const keyOf = (row, columns) => JSON.stringify(columns.map((column) => row[column]));
