import * as z from "zod";

/** Append only: each session object runs the steps that it has not run yet. */
const MIGRATIONS = [
  `CREATE TABLE messages (
     seq INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     created_at INTEGER NOT NULL,
     role TEXT NOT NULL,
     content TEXT NOT NULL,
     request_id TEXT UNIQUE,
     extras TEXT NOT NULL
   );
   CREATE TABLE turns (
     position INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     message_id TEXT REFERENCES messages (id),
     task TEXT,
     page_path TEXT,
     retry_of TEXT UNIQUE,
     ended INTEGER NOT NULL DEFAULT 0
   );
   CREATE INDEX open_turns ON turns (position) WHERE ended = 0;
   CREATE TABLE versions (
     id INTEGER PRIMARY KEY,
     created_at INTEGER NOT NULL,
     title TEXT NOT NULL,
     files TEXT NOT NULL,
     made_by TEXT,
     set_aside INTEGER NOT NULL,
     checkpoint TEXT NOT NULL
   );`,
  `CREATE TABLE attachments (id TEXT PRIMARY KEY, attachment TEXT NOT NULL, sent INTEGER NOT NULL DEFAULT 0);`,
  `CREATE INDEX messages_by_version ON messages (extras ->> '$.result.version_id');`,
  `CREATE TABLE comments (id TEXT PRIMARY KEY, comment TEXT NOT NULL);`,
  `ALTER TABLE versions ADD COLUMN origin TEXT NOT NULL DEFAULT '{}';`,
];

export function migrate(storage: DurableObjectStorage) {
  const done = storage.kv.get<number>("schema-version") ?? 0;
  if (done >= MIGRATIONS.length) return;
  storage.transactionSync(() => {
    for (const step of MIGRATIONS.slice(done)) storage.sql.exec(step);
    storage.kv.put("schema-version", MIGRATIONS.length);
  });
}

export const jsonColumn = <Schema extends z.ZodType>(schema: Schema) =>
  z
    .string()
    .transform((text): unknown => JSON.parse(text))
    .pipe(schema);

export function select<Row>(sql: SqlStorage, row: z.ZodType<Row>, query: string, ...values: SqlStorageValue[]): Row[] {
  return Array.from(sql.exec(query, ...values), (stored) => row.parse(stored));
}

/** One named value. The schema's default is its value until it is first set. */
export class Stored<Value> {
  constructor(
    private readonly storage: SyncKvStorage,
    private readonly name: string,
    private readonly schema: z.ZodType<Value>,
  ) {}

  get(): Value {
    return this.schema.parse(this.storage.get(this.name));
  }

  set(value: Value) {
    if (value === undefined) this.storage.delete(this.name);
    else this.storage.put(this.name, value);
  }

  update(changes: Partial<Value>) {
    this.set({ ...this.get(), ...changes });
  }
}
