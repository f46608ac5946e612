import { takingBack } from "./rewrites.mjs";
import { keyOf } from "./set-aside.mjs";

/** @import { Names } from "./names.mjs" */
/** @import { Batch, SetAside } from "./set-aside.mjs" */
/** @import { Amount, Database, Row, Table } from "./types.ts" */

const ROWS_PER_INSERT = 500;

/** `entry` is set for a row that comes back whole. @typedef {{ source: Row, entry?: number }} Incoming */

/**
 * Replaces a table's rows with `rows`, together with what `due` holds for it.
 * @param {{ database: Database, aside: SetAside, names: Names }} context
 * @param {Table} table @param {Iterable<Row>} rows @param {(Batch & { id: number })[]} due
 * @param {(row: Row) => void} onUnfit
 * @returns {Promise<Amount[]>} what has come back
 */
export async function fillTable({ database, aside, names }, table, rows, due, onUnfit) {
  /** @type {Map<string, string | undefined>} */
  const known = new Map();
  const nameOf = (/** @type {string} */ column) =>
    known.has(column) ? known.get(column) : known.set(column, names.column(table, column)).get(column);
  const generated = table.columns.filter(({ isGenerated }) => isGenerated).map(({ name }) => name);
  const rewrites = takingBack(
    { aside, names },
    table,
    due.filter(({ rewrite }) => rewrite),
  );
  const columnBatches = due.flatMap(({ id, column, key, rewrite }) =>
    column && !rewrite ? { id, column: `${nameOf(column)}`, key: key.map((name) => `${nameOf(name)}`) } : [],
  );
  /** @type {Map<string | undefined, number>} */
  const returned = new Map();

  /** @param {Incoming} incoming */
  function prepare({ source, entry }) {
    const named = Object.entries(source).map(([column, value]) => [nameOf(column), value]);
    /** @type {Row} */
    const plain = Object.fromEntries(named.filter(([column]) => column && !generated.includes(column)));
    rewrites.apply(plain);
    const found = columnBatches.flatMap(({ id, column, key }) => {
      const kept = aside.valueFor(id, keyOf(plain, key));
      return kept ? { ...kept, column } : [];
    });
    const full = { ...plain, ...Object.fromEntries(found.toReversed().map(({ column, value }) => [column, value])) };
    return { source, entry, plain, full, found };
  }

  /** @param {Pick<ReturnType<typeof prepare>, "entry" | "found">} row */
  function noteInserted({ entry, found }) {
    const whole = entry ? [{ id: entry, column: undefined, value: true }] : [];
    for (const { id, column, value } of [...whole, ...found]) {
      aside.remove(id);
      if (value !== null) returned.set(column, (returned.get(column) ?? 0) + 1);
    }
  }

  const fits = (/** @type {Row[]} */ some) =>
    database.insert(table, some).then(
      () => true,
      () => false,
    );

  /** @param {Incoming[]} chunk */
  async function insert(chunk) {
    for (const alike of Map.groupBy(chunk.map(prepare), ({ full }) => Object.keys(full).join()).values()) {
      const doAllFit = await fits(alike.map(({ full }) => full));
      for (const row of alike) {
        if (doAllFit || (await fits([row.full]))) noteInserted(row);
        else if (row.found.length > 0 && (await fits([row.plain]))) noteInserted({ ...row, found: [] });
        else if (!row.entry) onUnfit(row.source);
      }
    }
  }

  function* incoming() {
    for (const source of rows) yield { source };
    // A row stays aside until there is a column for each of its values.
    for (const batch of due.filter(({ column }) => !column))
      for (const { id, row } of aside.rowsIn(batch.id))
        if (Object.entries(row).every(([column, value]) => value === null || nameOf(column)))
          yield { source: row, entry: id };
  }

  await database.clear(table);
  const chunk = [];
  for (const row of incoming()) if (chunk.push(row) === ROWS_PER_INSERT) await insert(chunk.splice(0));
  await insert(chunk);
  return [...[...returned].map(([column, count]) => ({ table: table.name, column, count })), ...rewrites.end()];
}
