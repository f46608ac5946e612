import * as z from "zod";

export type Transact = <Result>(work: () => Result) => Result;

export const jsonColumn = <Schema extends z.ZodType>(schema: Schema) =>
  z
    .string()
    .transform((text, context): unknown => {
      try {
        return JSON.parse(text);
      } catch {
        context.addIssue("Not JSON");
      }
    })
    .pipe(schema);

export const jsonOrNull = (value: object | undefined) => (value ? JSON.stringify(value) : null);

export function select<Row>(sql: SqlStorage, row: z.ZodType<Row>, query: string, ...values: SqlStorageValue[]): Row[] {
  return Array.from(sql.exec(query, ...values), (stored) => row.parse(stored));
}

/** Stores one named value, which is the schema's default until it is first set. */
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
