export type Column = { name: string; type: string; isRequired: boolean; isGenerated: boolean };
/** `key` is empty for a table that has no primary key. */
export type Table = { name: string; key: string[]; columns: Column[] };

/** Each value is in a text form that its own engine reads back exactly. */
export type Row = Record<string, string | null>;

/** `digest` is the same for the same values in any order. */
export type ColumnProfile = Column & { filled: number; digest: string; isUniform: boolean };
export type TableProfile = Omit<Table, "columns"> & { rows: number; columns: ColumnProfile[] };

/** A survey says what a database holds, without any of its values. `facts` describe its schema, one part each. */
export type Survey = { name: string; tables: TableProfile[]; facts: string[] };

/** Counts a table's rows, or with `column` that column's values. */
export type Amount = { table: string; column?: string | undefined; count: number };

/** `column` and `toColumn` are absent when the table itself is renamed. */
export type Rename = { table: string; toTable: string; column?: string; toColumn?: string };

export interface Database {
  readonly name: string;
  tables(): Promise<Table[]>;
  /** Describes the constraints and types, without the names that tools make up for them. */
  rules(): Promise<string[]>;
  profile(table: Table): Promise<TableProfile>;
  rows(table: Table): AsyncIterable<Row[]>;
  clear(table: Table): Promise<unknown>;
  /** Inserts all of these rows, which have the same columns, or else throws and inserts none. */
  insert(table: Table, rows: Row[]): Promise<unknown>;
  /** Creates an empty table as the earlier copy of this database has it. */
  recreate(table: Table): Promise<unknown>;
  /** Moves the id counters past every id that this database or its earlier copy has given out. */
  advanceCounters(): Promise<unknown>;
  close(): Promise<unknown>;
}

export interface Engine {
  list(): Promise<string[]>;
  open(name: string, which?: "earlier"): Database;
  /** Copies a database to where `open` finds it as "earlier". */
  keepEarlier(name: string): Promise<unknown>;
  dropEarlier(name: string): Promise<unknown>;
  /** Leaves the migrations nothing but an empty place. The result puts the database back as it was. */
  vacate(name: string): Promise<{ putBack(): Promise<unknown>; discard(): Promise<unknown> }>;
}
