/** @import { Rename, Table } from "./types.ts" */

/** Follows tables and columns through the renames that were seen, in either direction. @param {Rename[]} renames */
export function namesAcross(renames) {
  /** @param {string} name @param {(string | undefined)[][]} pairs */
  function aliasesOf(name, pairs) {
    const aliases = new Set([name]);
    for (const alias of aliases)
      for (const pair of pairs) if (pair.includes(alias)) for (const other of pair) aliases.add(`${other}`);
    return [...aliases];
  }
  const tablePairs = renames.filter(({ column }) => !column).map(({ table, toTable }) => [table, toTable]);

  return {
    /** @template {Table} Some @param {Some[]} tables @param {string} name */
    table: (tables, name) =>
      aliasesOf(name, tablePairs)
        .map((alias) => tables.find((table) => table.name === alias))
        .find(Boolean),
    /** @param {Table} table @param {string} name */
    column(table, name) {
      const tables = aliasesOf(table.name, tablePairs);
      const pairs = renames
        .filter((rename) => rename.column && tables.includes(rename.table))
        .map(({ column, toColumn }) => [column, toColumn]);
      return aliasesOf(name, pairs).find((alias) => table.columns.some((column) => column.name === alias));
    },
  };
}

/** @typedef {ReturnType<typeof namesAcross>} Names */
