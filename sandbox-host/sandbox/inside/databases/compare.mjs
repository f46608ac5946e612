/** @import { Amount, ColumnProfile, Rename, Survey, TableProfile } from "./types.ts" */

/** Migration tools note in tables with such names what they have run. */
export const BOOKKEEPING = /migrat|SequelizeMeta|(schema|db|alembic)_?version|databasechangelog/i;

/** @param {{ name: string }[]} all @param {string} name */
const has = (all, name) => all.some((each) => each.name === name);

/** @param {ColumnProfile} one @param {ColumnProfile} other */
export const holdTheSame = (one, other) => one.filled === other.filled && one.digest === other.digest;

/** @param {TableProfile} old @param {TableProfile} table @returns {{ losses: Amount[], renames: Rename[] }} */
function compareTables(old, table, lostRows = Math.max(0, old.rows - table.rows)) {
  const losses = lostRows > 0 ? [{ table: old.name, count: lostRows }] : [];
  /** @type {Amount[]} */
  const lostValues = [];
  /** @type {Rename[]} */
  const renames = [];
  for (const [at, column] of old.columns.entries()) {
    const now = table.columns.find(({ name }) => name === column.name);
    // An empty column has no values to be known by, but renaming keeps its place.
    const isRenamed = (/** @type {ColumnProfile} */ other, /** @type {number} */ place) =>
      !has(old.columns, other.name) &&
      holdTheSame(column, other) &&
      (column.filled > 0 || (place === at && other.type === column.type));
    const renamed = now ? undefined : table.columns.find(isRenamed);
    if (renamed) renames.push({ table: old.name, toTable: table.name, column: column.name, toColumn: renamed.name });
    // Some tools change a column's type by making it anew, which leaves its default in every row.
    const isOverwritten = now?.isUniform && !column.isUniform && lostRows === 0;
    const count = now && !isOverwritten ? column.filled - now.filled - lostRows : column.filled;
    if (count > 0 && !renamed && !column.isGenerated && table.rows > 0)
      lostValues.push({ table: old.name, column: column.name, count });
  }
  return { losses: [...losses, ...lostValues], renames };
}

/**
 * Tells which rows and values a database has lost, apart from those that now stand under another name.
 * @param {Survey} before @param {Survey | undefined} after
 * @param {Map<string, number>} [lostRows] These were counted by their keys, since new rows may have taken their place.
 */
export function compareSurveys(before, after, lostRows) {
  const tables = after?.tables ?? [];
  const found = before.tables
    .filter(({ name }) => !BOOKKEEPING.test(name))
    .map((old) => {
      const same = tables.find(({ name }) => name === old.name);
      if (same) return compareTables(old, same, lostRows?.get(old.name));
      const renamed = tables.find(
        (table) =>
          !has(before.tables, table.name) &&
          table.rows === old.rows &&
          old.columns.every((column) =>
            table.columns.some((other) => holdTheSame(column, other) && (old.rows > 0 || other.name === column.name)),
          ),
      );
      if (!renamed) return { losses: old.rows > 0 ? [{ table: old.name, count: old.rows }] : [], renames: [] };
      const { losses, renames } = compareTables(old, renamed);
      return { losses, renames: [{ table: old.name, toTable: renamed.name }, ...renames] };
    });
  return { losses: found.flatMap(({ losses }) => losses), renames: found.flatMap(({ renames }) => renames) };
}
