import { execFileSync } from "node:child_process";
import { closeSync, existsSync, openSync, readSync, renameSync, rmSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { crc32 } from "node:zlib";

/** @import { Database, Engine } from "./types.ts" */

const HEADER = "SQLite format 3";
const ROWS_PER_READ = 1_000;
const BUSY_MS = 10_000;
const [EARLIER, VACATED] = ["__earlier", "__vacated"];
const ENDINGS = ["", "-wal", "-shm", "-journal"];

const quote = (/** @type {string} */ name) => `"${name.replaceAll('"', '""')}"`;

/** A column may hold any type, so the first letter of a value's text names it. @param {unknown} value */
const encode = (value) =>
  value === null
    ? null
    : value instanceof Uint8Array
      ? `x${Buffer.from(value).toString("base64")}`
      : `${(typeof value)[0]}${value}`;

/** @param {string | null | undefined} text */
function decode(text) {
  if (!text) return null;
  const [type, rest] = [text[0], text.slice(1)];
  return type === "x" ? Buffer.from(rest, "base64") : type === "b" ? BigInt(rest) : type === "n" ? Number(rest) : rest;
}

/** Other programs name their files *.db too. @param {string} path */
function isSqlite(path) {
  const [file, start] = [openSync(path, "r"), Buffer.alloc(HEADER.length)];
  readSync(file, start);
  closeSync(file);
  return start.toString() === HEADER;
}

/** @param {string} path */
function remove(path) {
  for (const ending of ENDINGS) rmSync(path + ending, { force: true });
}

/** @param {string} from @param {string} to */
function move(from, to) {
  remove(to);
  for (const ending of ENDINGS) if (existsSync(from + ending)) renameSync(from + ending, to + ending);
}

/** @param {string} name @param {"earlier"} [which] @returns {Database} */
function open(name, which) {
  const db = new DatabaseSync(which ? name + EARLIER : name, { enableForeignKeyConstraints: false, timeout: BUSY_MS });
  db.function("digest", { deterministic: true }, (value) => (value === null ? null : crc32(`${value}`)));
  /** @param {string} query @param {string[]} values @returns {any[]} */
  const all = (query, ...values) => db.prepare(query).all(...values);
  const triggers = all("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'");
  // A search index that triggers fill is no data of its own. Those triggers run again as rows come in, and no others.
  const indexes = all("SELECT name FROM pragma_table_list WHERE type = 'virtual'")
    .map((table) => table.name)
    .filter((index) => triggers.some(({ sql }) => sql.includes(index)));
  const others = triggers.filter(({ sql }) => !indexes.some((index) => sql.includes(index)));
  const names = () =>
    all("SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite_%'")
      .map((table) => table.name)
      .filter((table) => !indexes.includes(table))
      .sort();

  /** @param {() => void} write */
  function withoutTriggers(write) {
    db.exec("BEGIN");
    try {
      for (const trigger of others) db.exec(`DROP TRIGGER ${quote(trigger.name)}`);
      write();
      for (const { sql } of others) db.exec(sql);
      db.exec("COMMIT");
    } finally {
      if (db.isTransaction) db.exec("ROLLBACK");
    }
  }

  /** @param {string} query @param {string[]} values @returns {any[]} */
  function inEarlier(query, ...values) {
    using earlier = new DatabaseSync(name + EARLIER);
    return earlier.prepare(query).all(...values);
  }

  return {
    name,
    tables: async () =>
      names().map((table) => {
        const found = all("SELECT * FROM pragma_table_xinfo(?) WHERE hidden <> 1", table);
        const columns = found.map((column) => ({
          name: column.name,
          type: column.type.toLowerCase(),
          isRequired: column.notnull > 0,
          isGenerated: column.hidden > 0,
        }));
        return { name: table, key: found.filter(({ pk }) => pk > 0).map((column) => column.name), columns };
      }),
    rules: async () =>
      names().flatMap((table) =>
        all(
          `SELECT iif("unique", 'unique ', '') || (SELECT group_concat(name) FROM pragma_index_info(list.name)) AS rule FROM pragma_index_list(?) AS list`,
          table,
        ).map(({ rule }) => `${table} has the index ${rule}`),
      ),
    async profile(table) {
      const columns = table.columns.map((column) => {
        const text = `CAST(${quote(column.name)} AS TEXT)`;
        const [{ filled, digest, isUniform }] = all(
          `SELECT count(${text}) AS filled, total(digest(${text})) AS digest, min(${text}) IS max(${text}) AS isUniform FROM ${quote(table.name)}`,
        );
        return { ...column, filled, digest: `${digest}`, isUniform: isUniform > 0 };
      });
      return { ...table, columns, rows: all(`SELECT count(*) AS count FROM ${quote(table.name)}`)[0].count };
    },
    async *rows(table) {
      const select = db.prepare(`SELECT * FROM ${quote(table.name)}`);
      select.setReadBigInts(true);
      const batch = [];
      for (const row of select.iterate()) {
        batch.push(Object.fromEntries(Object.entries(row).map(([column, value]) => [column, encode(value)])));
        if (batch.length === ROWS_PER_READ) yield batch.splice(0);
      }
      yield batch;
    },
    clear: async (table) => withoutTriggers(() => db.exec(`DELETE FROM ${quote(table.name)}`)),
    async insert(table, rows) {
      const columns = Object.keys(rows[0] ?? {});
      withoutTriggers(() => {
        const insert = db.prepare(
          `INSERT INTO ${quote(table.name)} (${columns.map(quote)}) VALUES (${columns.map(() => "?")})`,
        );
        for (const row of rows) insert.run(...columns.map((column) => decode(row[column])));
      });
    },
    async recreate(table) {
      const query =
        "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOT NULL AND type <> 'trigger' ORDER BY type = 'index'";
      for (const { sql } of inEarlier(query, table.name)) db.exec(sql);
    },
    async advanceCounters() {
      const hasCounters = "SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'";
      if (all(hasCounters).length === 0 || inEarlier(hasCounters).length === 0) return;
      for (const { name: table, seq } of inEarlier("SELECT name, seq FROM sqlite_sequence")) {
        const [own] = all("DELETE FROM sqlite_sequence WHERE name = ? RETURNING seq", table);
        db.prepare("INSERT INTO sqlite_sequence VALUES (?, ?)").run(table, BigInt(Math.max(seq, own?.seq ?? 0)));
      }
    },
    close: async () => db.close(),
  };
}

/** @param {string} find This shell command lists the files that may be databases. @returns {Engine} */
export const sqliteEngine = (find) => ({
  open,
  list: async () =>
    execFileSync("sh", ["-c", `${find} -print0`])
      .toString()
      .split("\0")
      .slice(0, -1)
      .filter(isSqlite),
  async keepEarlier(name) {
    remove(name + EARLIER);
    using db = new DatabaseSync(name);
    db.prepare("VACUUM INTO ?").run(name + EARLIER);
  },
  dropEarlier: async (name) => remove(name + EARLIER),
  async vacate(name) {
    move(name, name + VACATED);
    return { putBack: async () => move(name + VACATED, name), discard: async () => remove(name + VACATED) };
  },
});
