import { replaceRows, type Snapshot } from "./snapshot.ts";
import { STEPS, type Step } from "./steps.ts";

const stepsDone = ({ kv }: DurableObjectStorage) => kv.get<number>("schema-version") ?? 0;
const schemaOf = (step: Step) => (typeof step === "string" ? step : step.schema);

export const isMigrated = (storage: DurableObjectStorage) => stepsDone(storage) >= STEPS.length;

/** For a new object, which has nothing to convert. */
export function createSchema(storage: DurableObjectStorage, steps = STEPS.length) {
  for (const schema of STEPS.slice(stepsDone(storage), steps).map(schemaOf)) if (schema) storage.sql.exec(schema);
  storage.kv.put("schema-version", steps);
}

export function loadSnapshot(storage: DurableObjectStorage, { steps, tables, values }: Snapshot) {
  storage.transactionSync(() => {
    createSchema(storage, steps);
    replaceRows(storage.sql, tables);
    for (const [name, value] of values) storage.kv.put(name, value);
  });
}

export async function migrate(storage: DurableObjectStorage, sessionId: string) {
  for (const step of STEPS.slice(stepsDone(storage))) {
    const schema = schemaOf(step);
    const write = typeof step === "string" ? undefined : await step.convert(storage, sessionId);
    storage.transactionSync(() => {
      if (schema) storage.sql.exec(schema);
      write?.();
      storage.kv.put("schema-version", stepsDone(storage) + 1);
    });
  }
}
