// A migration may change values in place, as from euros to cents. No `down` step runs, so both states are kept here.
import { holdTheSame } from "./compare.mjs";
import { keyOf } from "./set-aside.mjs";

/** @import { Context } from "./carry-over.mjs" */
/** @import { Batch } from "./set-aside.mjs" */
/** @import { Amount, Row, Table, TableProfile } from "./types.ts" */

/**
 * Notes the values that a migration has replaced, in rows with this key. A value that was saved while that migration
 * last applied is in its form already, so it is noted to be put back at once.
 * @param {Context} context @param {TableProfile} old @param {TableProfile} table @param {Amount[]} losses
 * @returns {Promise<Amount[]>}
 */
export async function noteRewrites({ earlier, database, aside, names, request: { cause } }, old, table, losses) {
  const { key } = old;
  const changed = old.columns.flatMap((column) => {
    const now = table.columns.find(({ name }) => name === names.column(table, column.name));
    const isLost = losses.some((loss) => loss.column === column.name);
    if (!now || now.isGenerated || isLost || key.includes(column.name) || holdTheSame(column, now)) return [];
    const batch = { table: old.name, column: column.name, key, cause };
    const newer = aside
      .batches()
      .filter((each) => each.rewrite === "newer" && each.table === table.name && each.column === now.name)
      .filter((each) => each.cause.some((file) => cause.includes(file)));
    const adders = {
      later: aside.begin({ ...batch, rewrite: "later" }),
      now: aside.begin({ ...batch, rewrite: "now" }),
    };
    return { column: column.name, name: now.name, newer, adders, count: 0 };
  });
  if (changed.length === 0) return [];

  const rowNow = await aside.indexed(database.rows(table), table.key);
  for await (const rows of earlier.rows(old))
    for (const row of rows) {
      const now = rowNow(keyOf(row, key));
      for (const each of now ? changed : []) {
        const [was = null, is = null] = [row[each.column], now?.[each.name]];
        if (was === null || was === is) continue;
        const isNewer = each.newer.some(({ id }) => aside.valueFor(id, keyOf(row, key))?.value === was);
        each.adders[isNewer ? "now" : "later"](row, { was, is });
        if (!isNewer) each.count++;
      }
    }
  for (const { id } of changed.flatMap(({ newer }) => newer)) aside.drop(id);
  return changed.flatMap(({ column, count }) => (count > 0 ? { table: old.name, column, count } : []));
}

/**
 * Gives rows their earlier values back, unless someone has saved another since. The newest batch must come first.
 * @param {Pick<Context, "aside" | "names">} context @param {Table} table @param {(Batch & { id: number })[]} due
 */
export function takingBack({ aside, names }, table, due) {
  const nameOf = (/** @type {string | undefined} */ column) => `${names.column(table, `${column}`)}`;
  const batches = due.map(({ id, column, key, cause, rewrite }) => {
    const own = { table: table.name, column: nameOf(column), key: key.map(nameOf) };
    const addNewer = rewrite === "later" ? aside.begin({ ...own, cause, rewrite: "newer" }) : undefined;
    return { ...own, id, addNewer, count: 0 };
  });

  return {
    /** @param {Row} row */
    apply(row) {
      for (const batch of batches) {
        const { id, column, key, addNewer } = batch;
        const noted = aside.valueFor(id, keyOf(row, key))?.value;
        if (noted && noted.is === row[column]) {
          row[column] = noted.was;
          if (addNewer) batch.count++;
        } else if (row[column] !== null) addNewer?.(row);
      }
    },
    /** @returns {Amount[]} what has come back */
    end() {
      for (const { id } of batches) aside.drop(id);
      return batches.flatMap(({ column, count }) => (count > 0 ? { table: table.name, column, count } : []));
    },
  };
}
