import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

/** @import { Column, Database, Engine, Row, Table } from "./types.ts" */

const ROWS_PER_READ = 1_000;
const EARLIER = "__earlier";
const VACATED = "__vacated";
const OWN_SCHEMAS = /^(mysql|sys|(information|performance)_schema)$/;
const BINARY = /blob|binary|^bit|geom|point|linestring|polygon/;

/** Rows arrive in any order, and an id of zero must stay one. Counts of a table are otherwise cached for a day. */
const SESSION = `SET foreign_key_checks = 0, sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO', information_schema_stats_expiry = 0;`;

const COLUMNS = `SELECT JSON_OBJECT('table', table_name, 'name', column_name, 'type', CAST(column_type AS CHAR),
    'isRequired', is_nullable = 'NO', 'isGenerated', generation_expression <> '', 'isKey', column_key = 'PRI')
  FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
  WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE' ORDER BY table_name, ordinal_position`;

const RULES = `SELECT JSON_QUOTE(CONCAT(table_name, IF(non_unique, ' has the index ', ' has the unique index '), GROUP_CONCAT(COALESCE(column_name, '') ORDER BY seq_in_index)))
    FROM information_schema.statistics WHERE table_schema = DATABASE() GROUP BY table_name, index_name, non_unique;
  SELECT JSON_QUOTE(CONCAT(table_name, '.', column_name, ' refers to ', referenced_table_name))
    FROM information_schema.key_column_usage WHERE table_schema = DATABASE() AND referenced_table_name IS NOT NULL`;

const COUNTERS = `SELECT JSON_ARRAY(table_name, CAST(auto_increment AS CHAR)) FROM information_schema.tables
  WHERE table_schema = DATABASE() AND auto_increment IS NOT NULL`;

const quote = (/** @type {string} */ name) => `\`${name.replaceAll("`", "``")}\``;

/** A float's own text has only six digits. @param {Column} column */
const asText = ({ name, type }) =>
  BINARY.test(type) ? `HEX(${quote(name)})` : `CAST(${quote(name)}${type.startsWith("float") ? " + 0E0" : ""} AS CHAR)`;

/** @param {string | null | undefined} value @param {Column | undefined} column */
function literal(value, column) {
  if (value === null || value === undefined) return "NULL";
  const given = `CONVERT(x'${Buffer.from(value).toString("hex")}' USING utf8mb4)`;
  return BINARY.test(column?.type ?? "") ? `UNHEX(${given})` : given;
}

/**
 * Reaches our MySQL with its own tools through its socket, which also works from another sandbox.
 * @param {{ socket: string, programs: string }} server
 * @returns {Engine}
 */
export function mysqlEngine({ socket, programs }) {
  /** @param {string} program @param {string[]} flags */
  function start(program, flags) {
    const common = ["--no-defaults", `--socket=${socket}`, "--user=root", "--default-character-set=utf8mb4"];
    const child = spawn(`${programs}/${program}`, [...common, ...flags]);
    const ended = Promise.all([once(child, "close"), text(child.stderr)]).then(([[code], errors]) => {
      if (code !== 0) throw new Error(errors);
    });
    ended.catch(() => {});
    child.stdin.on("error", () => {});
    return { child, ended };
  }

  /** Each row of an answer is one JSON value. @param {string} query @param {string} [database] @returns {AsyncGenerator<any>} */
  async function* each(query, database = "mysql") {
    const { child, ended } = start("mysql", [
      "--batch",
      "--raw",
      "--skip-column-names",
      "--max-allowed-packet=1G",
      `--database=${database}`,
    ]);
    child.stdin.end(`${SESSION}${query}`);
    for await (const line of createInterface({ input: child.stdout })) yield JSON.parse(line);
    await ended;
  }
  /** @param {string} query @param {string} [database] */
  const all = (query, database) => Array.fromAsync(each(query, database));

  /** @param {string} from @param {string} to @param {string[]} what */
  async function copy(from, to, what = ["--routines"]) {
    const dump = start("mysqldump", [
      "--skip-lock-tables",
      "--no-tablespaces",
      "--column-statistics=0",
      "--hex-blob",
      from,
      ...what,
    ]);
    const load = start("mysql", [`--database=${to}`]);
    dump.child.stdout.pipe(load.child.stdin);
    await Promise.all([dump.ended, load.ended]);
  }
  const drop = (/** @type {string} */ name) => all(`DROP DATABASE IF EXISTS ${quote(name)}`);
  const empty = (/** @type {string} */ name) => drop(name).then(() => all(`CREATE DATABASE ${quote(name)}`));
  /** @param {string} from @param {string} to */
  const replace = (from, to) => empty(to).then(() => copy(from, to));

  /** @param {string} name @param {"earlier"} [which] @returns {Database} */
  function open(name, which) {
    const own = which ? name + EARLIER : name;
    return {
      name,
      async tables() {
        return [...Map.groupBy(await all(COLUMNS, own), ({ table }) => table)].map(([table, columns]) => ({
          name: table,
          key: columns.filter(({ isKey }) => isKey).map((column) => column.name),
          columns: columns.map((column) => ({
            name: column.name,
            type: column.type,
            isRequired: Boolean(column.isRequired),
            isGenerated: Boolean(column.isGenerated),
          })),
        }));
      },
      rules: () => all(RULES, own),
      async profile(table) {
        const measures = table.columns
          .map(asText)
          .map(
            (value) =>
              `JSON_ARRAY(COUNT(${value}), CAST(SUM(CRC32(${value})) AS CHAR), COUNT(DISTINCT CRC32(${value})))`,
          );
        const [[rows, ...found]] = await all(`SELECT JSON_ARRAY(COUNT(*), ${measures}) FROM ${quote(table.name)}`, own);
        const columns = table.columns.map((column, at) => {
          const [filled, digest, kinds] = found[at];
          return { ...column, filled, digest: `${digest}`, isUniform: kinds <= 1 };
        });
        return { ...table, rows, columns };
      },
      async *rows({ name: table, columns }) {
        /** @type {Row[]} */
        const rows = [];
        for await (const values of each(`SELECT JSON_ARRAY(${columns.map(asText)}) FROM ${quote(table)}`, own)) {
          rows.push(Object.fromEntries(columns.map((column, at) => [column.name, values[at]])));
          if (rows.length === ROWS_PER_READ) yield rows.splice(0);
        }
        if (rows.length > 0) yield rows;
      },
      clear: (table) => all(`TRUNCATE ${quote(table.name)}`, own),
      insert(table, rows) {
        const names = Object.keys(rows[0] ?? {});
        const columns = names.map((column) => table.columns.find((other) => other.name === column));
        const values = rows.map((row) => `(${names.map((column, at) => literal(row[column], columns[at]))})`);
        return all(`INSERT INTO ${quote(table.name)} (${names.map(quote)}) VALUES ${values}`, own);
      },
      recreate: (table) => copy(name + EARLIER, name, [table.name, "--no-data"]),
      async advanceCounters() {
        const present = new Set((await all(COLUMNS, own)).map(({ table }) => table));
        const counters = (await all(COUNTERS, name + EARLIER)).filter(([table]) => present.has(table));
        // The server never sets a counter below an id that is in use.
        await all(
          counters.map(([table, next]) => `ALTER TABLE ${quote(table)} AUTO_INCREMENT = ${next};`).join(""),
          own,
        );
      },
      close: async () => {},
    };
  }

  return {
    open,
    async list() {
      const names = await all("SELECT JSON_QUOTE(schema_name) FROM information_schema.schemata");
      return names.filter((name) => !OWN_SCHEMAS.test(name) && !name.endsWith(EARLIER) && !name.endsWith(VACATED));
    },
    keepEarlier: (name) => replace(name, name + EARLIER),
    dropEarlier: (name) => drop(name + EARLIER),
    async vacate(name) {
      await replace(name, name + VACATED);
      await empty(name);
      const discard = () => drop(name + VACATED);
      return { putBack: () => replace(name + VACATED, name).then(discard), discard };
    },
  };
}
