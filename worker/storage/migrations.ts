import * as z from "zod";
import { DEFAULT_PROJECT_SETTINGS, DETECTED_SETTINGS, OpenProjectSettings } from "../protocol/launch.ts";
import { MadeBy } from "../protocol/messages.ts";
import { separateTeamFromReviewers } from "./migrate-review.ts";
import { importToken, OpenSettings, projectValues } from "./project-values.ts";
import { select } from "./stored.ts";
import { STARTING_POINT, VersionHistory } from "./version-history.ts";

/** Reads what it needs from elsewhere, and returns the writes, which run in one transaction. */
type Conversion = (storage: DurableObjectStorage, sessionId: string) => Promise<() => void>;
type Step = string | { schema?: string; convert: Conversion };

const converting = (write: (storage: DurableObjectStorage) => void, schema?: string): Step => ({
  schema,
  convert: async (storage) => () => write(storage),
});

/** Append only: each session object runs the steps that it has not run yet. */
const MIGRATIONS: Step[] = [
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
  `ALTER TABLE versions ADD COLUMN project INTEGER NOT NULL DEFAULT 1;
   CREATE INDEX imports ON versions (id) WHERE made_by = 'import';`,
  converting(traceProjects),
  converting(splitSettings),
  converting(moveRunningTurn, "ALTER TABLE turns ADD COLUMN run TEXT NOT NULL DEFAULT '{}'"),
  `ALTER TABLE turns ADD COLUMN view_id TEXT;`,
  `ALTER TABLE versions ADD COLUMN verdict TEXT;
   ALTER TABLE versions ADD COLUMN pictures TEXT;
   ALTER TABLE versions ADD COLUMN check_revision INTEGER;
   ALTER TABLE versions ADD COLUMN revised_at_seq INTEGER;
   CREATE INDEX revised_checks ON versions (check_revision);
   UPDATE versions SET verdict = extras -> '$.result.verdict', pictures = extras -> '$.result.pictures' FROM messages
     WHERE versions.id = coalesce(extras ->> '$.result.version_id', extras ->> '$.result.attempt_version_id');
   UPDATE messages SET extras = json_remove(extras, '$.result.verdict', '$.result.pictures');`,
  `ALTER TABLE versions ADD COLUMN project_checks TEXT;
   ALTER TABLE versions ADD COLUMN trails TEXT;
   CREATE INDEX tried_versions ON versions (id) WHERE trails IS NOT NULL;`,
  `ALTER TABLE turns ADD COLUMN author TEXT;
   ALTER TABLE versions ADD COLUMN author TEXT;`,
  `ALTER TABLE versions ADD COLUMN view TEXT;`,
  {
    schema: "CREATE TABLE review_texts (version_id INTEGER PRIMARY KEY, text TEXT, is_shown INTEGER NOT NULL)",
    convert: separateTeamFromReviewers,
  },
  converting(outdateCopies),
  `UPDATE messages SET content = replace(content,
     'This request needs Codex, which is not connected yet. It is kept: connect Codex and it runs with one click.',
     'This request needs Codex, which was not connected when it was sent. It is kept, and runs with one click once Codex is connected.')
   WHERE role = 'assistant';`,
];

const stepsDone = ({ kv }: DurableObjectStorage) => kv.get<number>("schema-version") ?? 0;
const schemaOf = (step: Step) => (typeof step === "string" ? step : step.schema);

export const isMigrated = (storage: DurableObjectStorage) => stepsDone(storage) >= MIGRATIONS.length;

/** For a new object, which has nothing to convert. */
export function createSchema(storage: DurableObjectStorage) {
  for (const schema of MIGRATIONS.slice(stepsDone(storage)).map(schemaOf)) if (schema) storage.sql.exec(schema);
  storage.kv.put("schema-version", MIGRATIONS.length);
}

export async function migrate(storage: DurableObjectStorage, sessionId: string) {
  for (const step of MIGRATIONS.slice(stepsDone(storage))) {
    const schema = schemaOf(step);
    const write = typeof step === "string" ? undefined : await step.convert(storage, sessionId);
    storage.transactionSync(() => {
      if (schema) storage.sql.exec(schema);
      write?.();
      storage.kv.put("schema-version", stepsDone(storage) + 1);
    });
  }
}

/** These builds were never opened, so each gets a key that nothing asks for. One that is published stays up. */
function outdateCopies({ kv }: DurableObjectStorage) {
  const copies = z.array(z.looseObject({ key: z.string() })).parse(kv.get("site-copies") ?? []);
  const firstPage = { status: "not_checked", loaded: [] };
  kv.put(
    "site-copies",
    copies.map((copy) => ({ ...copy, key: `unopened ${copy.key}`, firstPage })),
  );
}

function traceProjects({ sql }: DurableObjectStorage) {
  const history = new VersionHistory(sql);
  const Row = z.object({ id: z.number(), made_by: MadeBy.nullable(), target: z.number().nullable() });
  const query = "SELECT id, made_by, origin ->> '$.target' AS target FROM versions ORDER BY id";
  for (const { id, made_by, target } of select(sql, Row, query)) {
    const project = history.projectAfter({ made_by, target: target ?? undefined }, id);
    sql.exec("UPDATE versions SET project = ? WHERE id = ?", project, id);
  }
}

/**
 * A session had one set of settings, with which all of its projects ran. So each keeps the variables, the registry, the
 * hosts and the consent. The folder and the commands go only to the projects that they can have been meant for.
 */
function splitSettings({ sql, kv }: DurableObjectStorage) {
  const history = new VersionHistory(sql);
  const { source, ...open } = OpenProjectSettings.parse(kv.get("project-settings") ?? DEFAULT_PROJECT_SETTINGS);
  const sealed = kv.get<string>("project-secrets");
  const [ids, current] = [history.projects(), history.project()];
  const last = ids.at(-1);
  // The oldest imports do not name their source, and only that of the last is known.
  const nameSource = "UPDATE versions SET origin = json_insert(origin, '$.source', json(?)) WHERE id = ?";
  for (const id of ids.slice(1)) sql.exec(nameSource, JSON.stringify((id === last && source) || { kind: "zip" }), id);

  for (const id of ids) {
    const isSameRepository = source?.url !== undefined && history.sourceOf(id)?.url === source.url;
    // A folder in the settings of a restored starter or demo is the import's.
    const wasMeant = id === current ? id !== STARTING_POINT || !source || !open.root : id === last || isSameRepository;
    const { run_without_isolation } = open;
    const values = projectValues(kv, id);
    values.open.set(OpenSettings.parse(wasMeant ? open : { ...open, ...DETECTED_SETTINGS, run_without_isolation }));
    values.secrets.sealed = sealed;
  }
  const isImporting = sql.exec("SELECT 1 FROM turns WHERE ended = 0 AND message_id IS NULL").toArray().length > 0;
  if (isImporting) importToken(kv).sealed = sealed;
  kv.delete("project-settings");
  kv.delete("project-secrets");
}

function moveRunningTurn({ sql, kv }: DurableObjectStorage) {
  const { turnId, ...run } = z.looseObject({ turnId: z.string().optional() }).parse(kv.get("running-turn") ?? {});
  sql.exec("UPDATE turns SET run = ? WHERE id = ?", JSON.stringify({ startedAt: Date.now(), ...run }), turnId ?? null);
  kv.delete("running-turn");
}
