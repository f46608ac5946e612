export type Row = Record<string, SqlStorageValue>;

/** An object's storage, in the format that it has after the first `steps` migrations. */
export type Snapshot = { steps: number; tables: Record<string, Row[]>; values: [string, unknown][] };

/** Tables are listed in the order in which they were made. The runtime's own have names that begin with `_`. */
export function takeSnapshot({ sql, kv }: DurableObjectStorage): Snapshot {
  const names = sql.exec<{ name: string }>(
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_*' ORDER BY rowid",
  );
  const tables = names.toArray().map(({ name }) => [name, sql.exec(`SELECT * FROM ${name} ORDER BY rowid`).toArray()]);
  return { steps: kv.get<number>("schema-version") ?? 0, tables: Object.fromEntries(tables), values: [...kv.list()] };
}

/** A table must come after those that it refers to. */
export function replaceRows(sql: SqlStorage, tables: Snapshot["tables"]) {
  for (const table of Object.keys(tables).reverse()) sql.exec(`DELETE FROM ${table}`);
  for (const [table, rows] of Object.entries(tables)) {
    for (const row of rows) {
      const columns = Object.keys(row);
      sql.exec(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")})`, ...Object.values(row));
    }
  }
}
