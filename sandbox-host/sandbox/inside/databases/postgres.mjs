import { execFileSync } from "node:child_process";
import postgres from "postgres";

/** @import { Database, Engine, Table } from "./types.ts" */

const ROWS_PER_READ = 1_000;
const [EARLIER, VACATED] = ["__earlier", "__vacated"];

const quote = (/** @type {string} */ name) => `"${name.replaceAll('"', '""')}"`;

const IS_THE_APPS = `c.relkind IN ('r', 'p') AND NOT c.relispartition
  AND c.relnamespace::regnamespace::text !~ '^(pg_|information_schema$)'
  AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')`;

// A cast to a type with a length would cut values short, so `cast` has none and the insert refuses them instead.
const TABLES = `SELECT c.oid::regclass::text AS name,
    coalesce(json_agg(a.attname ORDER BY a.attnum) FILTER (WHERE a.attnum = ANY (k.conkey)), '[]') AS key,
    json_agg(json_build_object(
      'name', a.attname, 'type', format_type(a.atttypid, a.atttypmod), 'cast', format_type(a.atttypid, -1),
      'isRequired', a.attnotnull, 'isGenerated', a.attgenerated <> ''
    ) ORDER BY a.attnum) AS columns
  FROM pg_class c
  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
  LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
  WHERE ${IS_THE_APPS} GROUP BY c.oid ORDER BY 1`;

const RULES = `SELECT c.oid::regclass::text || ' has ' || pg_get_constraintdef(k.oid) AS rule
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid WHERE k.contype IN ('p', 'u', 'f', 'c') AND ${IS_THE_APPS}
  UNION SELECT c.oid::regclass::text || ' has the index ' || substring(pg_get_indexdef(i.indexrelid) FROM ' USING (.*)')
    FROM pg_index i JOIN pg_class c ON c.oid = i.indrelid WHERE ${IS_THE_APPS}
  UNION SELECT enumtypid::regtype::text || ' may be ' || enumlabel FROM pg_enum`;

const COUNTERS = `SELECT c.oid::regclass::text AS "table", attname AS "column", pg_get_serial_sequence(c.oid::regclass::text, attname) AS name
  FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped WHERE ${IS_THE_APPS}`;
const LAST_IDS = "SELECT format('%I.%I', schemaname, sequencename) AS name, last_value::text FROM pg_sequences";

/**
 * Reaches our PostgreSQL through its socket, which also works from another sandbox.
 * @param {{ sockets: string, port: number, user: string, programs: string }} server
 * @returns {Engine}
 */
export function postgresEngine({ sockets, port, user, programs }) {
  const connect = (/** @type {string} */ database) =>
    postgres({
      ...{ host: sockets, port, user, database, max: 1, prepare: false, onnotice() {} },
      // Rows arrive in any order, and have been through the app's triggers once already.
      connection: { session_replication_role: "replica" },
    });
  /** An open connection keeps a database from being copied or renamed. @param {string} query */
  function once(query, database = "template1") {
    const sql = connect(database);
    return sql.unsafe(query).finally(() => sql.end());
  }
  const drop = (/** @type {string} */ name) => once(`DROP DATABASE IF EXISTS ${quote(name)} WITH (FORCE)`);
  const rename = (/** @type {string} */ from, /** @type {string} */ to) =>
    once(`ALTER DATABASE ${quote(from)} RENAME TO ${quote(to)}`);

  /** @param {string} name @param {"earlier"} [which] @returns {Database} */
  function open(name, which) {
    const sql = connect(which ? name + EARLIER : name);
    /** @type {Map<string, string>} */
    const casts = new Map();
    /** @param {string} program @param {string} database @param {string[]} flags @param {Buffer} [input] */
    const run = (program, database, flags, input) =>
      execFileSync(`${programs}/${program}`, ["-h", sockets, "-p", `${port}`, "-U", user, ...flags, database], {
        input,
      });

    return {
      name,
      async tables() {
        /** @type {(Table & { columns: { name: string, cast: string }[] })[]} */
        const tables = await sql.unsafe(TABLES);
        for (const table of tables)
          for (const column of table.columns) casts.set(`${table.name} ${column.name}`, Object(column).cast);
        return [...tables];
      },
      rules: async () => (await sql.unsafe(RULES)).map(({ rule }) => rule),
      async profile(table) {
        const measures = table.columns
          .map((column) => `${quote(column.name)}::text COLLATE "C"`)
          .map((text) => `json_build_array(count(${text}), sum(hashtext(${text}))::text, min(${text}) = max(${text}))`);
        const [[rows, ...found] = []] = await sql
          .unsafe(`SELECT count(*)::int, ${measures} FROM ${table.name}`)
          .values();
        const columns = table.columns.map((column, at) => {
          const [filled, digest, isUniform] = found[at];
          return { ...column, filled, digest: `${digest}`, isUniform: isUniform !== false };
        });
        return { ...table, rows, columns };
      },
      async *rows({ name: table, columns }) {
        const texts = columns.map((column) => `${quote(column.name)}::text`);
        for await (const rows of sql.unsafe(`SELECT ${texts} FROM ${table}`).cursor(ROWS_PER_READ)) yield [...rows];
      },
      clear: (table) => sql.unsafe(`DELETE FROM ${table.name}`),
      insert(table, rows) {
        const names = Object.keys(rows[0] ?? {});
        const values = names.map((column, at) => `(given ->> ${at})::${casts.get(`${table.name} ${column}`)}`);
        return sql.unsafe(
          `INSERT INTO ${table.name} (${names.map(quote)}) OVERRIDING SYSTEM VALUE
           SELECT ${values} FROM json_array_elements($1::text::json) AS given`,
          [JSON.stringify(rows.map((row) => names.map((column) => row[column])))],
        );
      },
      async recreate(table) {
        const [{ schema } = {}] = await sql`SELECT (parse_ident(${table.name}))[1] AS schema`;
        const isNew =
          table.name.includes(".") && !(await sql`SELECT FROM pg_namespace WHERE nspname = ${schema}`).count;
        const flags = ["--schema-only", "--no-owner", ...(isNew ? ["-n", quote(schema)] : ["-t", table.name])];
        run("psql", name, ["--quiet"], run("pg_dump", name + EARLIER, flags));
      },
      async advanceCounters() {
        const lastIds = await once(LAST_IDS, name + EARLIER);
        for (const counter of (await sql.unsafe(COUNTERS)).filter((each) => each.name)) {
          const last = lastIds.find((each) => each.name === counter.name)?.last_value ?? null;
          await sql.unsafe(
            `SELECT setval($1::text, id) FROM (SELECT greatest(max(${quote(counter.column)}), $2::text::bigint) AS id FROM ${counter.table}) AS last WHERE id > 0`,
            [counter.name, last],
          );
        }
      },
      close: () => sql.end(),
    };
  }

  return {
    open,
    async list() {
      const found = await once("SELECT datname FROM pg_database WHERE NOT datistemplate");
      // Every server has this database, and few apps use it.
      const unused = (await once(TABLES, "postgres")).length === 0 && "postgres";
      return found
        .map(({ datname }) => datname)
        .filter((name) => name !== unused && !name.endsWith(EARLIER) && !name.endsWith(VACATED));
    },
    keepEarlier: (name) => once(`CREATE DATABASE ${quote(name + EARLIER)} TEMPLATE ${quote(name)}`),
    dropEarlier: (name) => drop(name + EARLIER),
    async vacate(name) {
      await rename(name, name + VACATED);
      await once(`CREATE DATABASE ${quote(name)}`);
      return {
        putBack: () => drop(name).then(() => rename(name + VACATED, name)),
        discard: () => drop(name + VACATED),
      };
    },
  };
}
