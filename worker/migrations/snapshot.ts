export type Row = Record<string, SqlStorageValue>;

/** A session object's storage, in the format that it has after the first `steps` migrations. */
export type Snapshot = { steps: number; tables: Record<string, Row[]>; values: [string, unknown][] };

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
