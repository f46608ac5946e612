import { BOOKKEEPING, compareSurveys, holdTheSame } from "./compare.mjs";
import { surveyOf } from "./engines.mjs";
import { fillTable } from "./fill-table.mjs";
import { namesAcross } from "./names.mjs";
import { noteRewrites } from "./rewrites.mjs";
import { keyOf } from "./set-aside.mjs";

/** @import { MigrateRequest } from "../protocol.ts" */
/** @import { Names } from "./names.mjs" */
/** @import { Batch, SetAside } from "./set-aside.mjs" */
/** @import { Amount, Database, Row, Survey, Table, TableProfile } from "./types.ts" */

/** @typedef {{ earlier: Database, database: Database, aside: SetAside, names: Names, request: MigrateRequest }} Context */

/** Without a primary key that lasts, a row is known by all of its values that do. @param {Names} names @param {Table} old @param {Table | undefined} table @param {string[]} lost */
function keyFor(names, old, table, lost) {
  const lasts = (/** @type {string} */ name) => table && names.column(table, name) && !lost.includes(name);
  return old.key.length > 0 && old.key.every(lasts) ? old.key : old.columns.map(({ name }) => name).filter(lasts);
}

/** Tells whether a row has the same primary key in both. @param {Table} old @param {Table} table */
function shareKey(old, table) {
  const [was, is] = [old, table].map(({ key, columns }) =>
    key.map((name) => columns.find((column) => column.name === name)?.type).join(),
  );
  return old.key.length > 0 && was === is;
}

/** Counts the rows of each table whose keys are gone. @param {Omit<Context, "names">} context @param {Survey} before @param {Survey} after */
async function countLostRows({ earlier, database, aside }, before, after) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const old of before.tables) {
    const table = after.tables.find(({ name }) => name === old.name);
    if (!table || !shareKey(old, table)) continue;
    const changed = old.columns.filter((column) => !table.columns.some((other) => holdTheSame(column, other)));
    const changedKeys = changed.filter(({ name }) => old.key.includes(name)).length;
    const isRenumbered = changedKeys === changed.length && old.columns.length > old.key.length;
    if (changedKeys === 0 || isRenumbered) continue;
    const rowNow = await aside.indexed(database.rows(table), table.key);
    let count = 0;
    for await (const rows of earlier.rows(old)) count += rows.filter((row) => !rowNow(keyOf(row, old.key))).length;
    counts.set(old.name, count);
  }
  return counts;
}

/** Sets aside what these losses count. @param {Context} context @param {TableProfile} old @param {Table | undefined} table @param {Amount[]} losses */
async function setAside({ earlier, database, aside, names, request }, old, table, losses) {
  const key = keyFor(
    names,
    old,
    table,
    losses.flatMap(({ column }) => column ?? []),
  );
  /** @type {Map<string, number>} */
  const remaining = new Map();
  if (table && losses.some(({ column }) => !column)) {
    const keyNow = key.map((name) => `${names.column(table, name)}`);
    for await (const rows of database.rows(table))
      for (const id of rows.map((row) => keyOf(row, keyNow))) remaining.set(id, (remaining.get(id) ?? 0) + 1);
  }
  const adders = losses.map(({ column }) => ({
    column,
    add: aside.begin({ table: old.name, column, key, cause: request.cause }),
  }));
  for await (const rows of earlier.rows(old))
    for (const row of rows) {
      const left = remaining.get(keyOf(row, key)) ?? 0;
      if (left > 0) remaining.set(keyOf(row, key), left - 1);
      for (const { column, add } of adders) if (column || left === 0) add(row);
    }
}

/** A table of any name is the tool's own if the migrations have written their files' names into it. @param {Context} context @param {TableProfile} table */
async function isBookkeeping({ database, request }, table) {
  if (BOOKKEEPING.test(table.name)) return true;
  if (!request.rebuilds || table.rows === 0 || table.rows > request.stems.length) return false;
  const texts = (await Array.fromAsync(database.rows(table))).flat().map((row) => Object.values(row).join());
  return texts.every((text) => request.stems.some((stem) => text.includes(stem)));
}

/** @param {Context} context @param {Batch} batch @param {Table} table @param {Table | undefined} old */
function isDue({ names, request }, { column, cause, rewrite }, table, old) {
  if (column && !names.column(table, column)) return false;
  const hasReappeared = !old || (column && !names.column(old, column));
  const isCauseUndone = request.rebuilds && cause.length > 0 && !cause.some((file) => request.files.includes(file));
  if (rewrite) return rewrite === "now" || (rewrite === "later" && isCauseUndone);
  return hasReappeared || isCauseUndone || (!column && cause.length === 0);
}

/** What a schema has no place for at all. @param {Names} names @param {TableProfile} old @param {Table | undefined} table @returns {Amount[]} */
function withoutPlace(names, old, table) {
  if (!table) return old.rows > 0 && !BOOKKEEPING.test(old.name) ? [{ table: old.name, count: old.rows }] : [];
  return old.columns
    .filter(({ name, filled, isGenerated }) => filled > 0 && !isGenerated && !names.column(table, name))
    .map(({ name, filled }) => ({ table: old.name, column: name, count: filled }));
}

/**
 * Follows a migration, so that no row or value is gone for good. It sets aside what the database has lost, and brings
 * back what fits again. If the database was rebuilt from empty, it also copies the earlier rows into it.
 * @param {Omit<Context, "names">} given
 * @returns {Promise<{ losses: Amount[], returned: Amount[], rewritten: Amount[], hasEffect: boolean }>}
 */
export async function carryOver(given) {
  const { earlier, database, aside, request } = given;
  const before = await surveyOf(earlier);
  let after = await surveyOf(database);
  const inPlace = request.rebuilds
    ? undefined
    : compareSurveys(before, after, await countLostRows(given, before, after));
  const isNew = (/** @type {Table} */ { name }) => !before.tables.some((old) => old.name === name);
  aside.renames.add(inPlace?.renames ?? []);
  aside.migratedTables.add(after.tables.filter((table) => request.rebuilds || isNew(table)).map(({ name }) => name));
  const names = namesAcross(aside.renames.all());
  const context = { ...given, names };

  if (request.rebuilds) {
    const migrated = aside.migratedTables.all();
    for (const old of before.tables)
      if (!migrated.includes(old.name) && !names.table(await database.tables(), old.name)) await database.recreate(old);
    after = await surveyOf(database);
  }

  /** @type {Amount[]} */
  const rewritten = [];
  for (const old of inPlace ? before.tables.filter(({ name }) => !BOOKKEEPING.test(name)) : []) {
    const table = names.table(after.tables, old.name);
    const lost = inPlace?.losses.filter((loss) => loss.table === old.name) ?? [];
    if (table && shareKey(old, table)) rewritten.push(...(await noteRewrites(context, old, table, lost)));
  }

  const batches = aside.batches();
  /** @type {Amount[]} */
  const losses = [];
  for (const old of before.tables) {
    const table = names.table(after.tables, old.name);
    const lost = inPlace?.losses.filter((loss) => loss.table === old.name) ?? withoutPlace(names, old, table);
    if (lost.length > 0) await setAside(context, old, table, lost);
    losses.push(...lost);
  }

  /** @type {Amount[]} */
  const returned = [];
  let hasFilled = false;
  for (const table of after.tables) {
    const old = names.table(before.tables, table.name);
    const due = batches.filter((batch) => names.table([table], batch.table) && isDue(context, batch, table, old));
    const source = request.rebuilds ? old : undefined;
    if ((!source && due.length === 0) || (await isBookkeeping(context, table))) continue;
    const rows = await aside.spooled(source ? earlier.rows(source) : database.rows(table));
    const add = aside.begin({ table: table.name, key: [], cause: [] });
    let count = 0;
    const fill = (/** @type {Iterable<Row>} */ some, batches = due) =>
      fillTable(context, table, some, batches, (row) => {
        add(row);
        count++;
      });
    // A table that comes back whole already has the rows that its migration has just put in again.
    const alone = old ? [] : await fill([]);
    returned.push(...(alone.length > 0 ? alone : await fill(rows, old ? due : [])));
    if (count > 0) losses.push({ table: table.name, count });
    hasFilled = true;
  }
  if (hasFilled) await database.advanceCounters();
  return { losses, returned, rewritten, hasEffect: JSON.stringify(before) !== JSON.stringify(after) };
}
