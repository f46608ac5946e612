import * as z from "zod";
import { joinExportState } from "./export-state.ts";
import { addAuthors, moveToApp } from "./one-app.ts";
import { splitSettings, traceProjects } from "./projects.ts";
import { numberComments, separateTeamFromReviewers } from "./review.ts";
import { splitByProject } from "./split-sessions.ts";

/** Reads what it needs from elsewhere, and returns the writes, which run in one transaction. */
type Conversion = (storage: DurableObjectStorage, sessionId: string) => Promise<() => void>;
export type Step = string | { schema?: string; convert: Conversion };

const converting = (write: (storage: DurableObjectStorage) => void, schema?: string): Step => ({
  schema,
  convert: async (storage) => () => write(storage),
});

/**
 * Each session object runs the steps that it has not run yet, so only append. A step reads and writes raw storage,
 * and uses no live class or schema, since those follow the latest format.
 */
export const STEPS: Step[] = [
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
  { convert: addAuthors },
  // A version without a view shows at the page of its first picture.
  `UPDATE versions SET view = json_object('path', pictures ->> '$[0].path', 'steps', json_array(), 'words', json_array())
   WHERE view IS NULL AND json_valid(pictures) AND pictures ->> '$[0].path' IS NOT NULL;`,
  // An answer that names no question belongs to the last one before it that offered those words.
  `UPDATE messages SET extras = json_patch(extras, json_object('answers', (
     SELECT question.id FROM messages AS question, json_each(iif(json_valid(question.extras), question.extras, '{}'), '$.actions')
     WHERE question.seq < messages.seq AND value ->> 'content' = messages.content ORDER BY question.seq DESC LIMIT 1)))
   WHERE role = 'user' AND json_valid(extras) AND extras ->> 'answers' IS NULL;`,
  { convert: splitByProject },
  { schema: "ALTER TABLE versions DROP COLUMN project", convert: moveToApp },
  // Trails were hints for the check, which no reader ever saw.
  `DROP INDEX tried_versions;
   ALTER TABLE versions DROP COLUMN trails;
   ALTER TABLE versions ADD COLUMN tests TEXT;`,
  `ALTER TABLE versions ADD COLUMN caption TEXT;`,
  { convert: joinExportState },
  converting(numberComments),
];

/** These builds were never opened, so each gets a key that nothing asks for. One that is published stays up. */
function outdateCopies({ kv }: DurableObjectStorage) {
  const copies = z.array(z.looseObject({ key: z.string() })).parse(kv.get("site-copies") ?? []);
  const firstPage = { status: "not_checked", loaded: [] };
  kv.put(
    "site-copies",
    copies.map((copy) => ({ ...copy, key: `unopened ${copy.key}`, firstPage })),
  );
}

function moveRunningTurn({ sql, kv }: DurableObjectStorage) {
  const { turnId, ...run } = z.looseObject({ turnId: z.string().optional() }).parse(kv.get("running-turn") ?? {});
  sql.exec("UPDATE turns SET run = ? WHERE id = ?", JSON.stringify({ startedAt: Date.now(), ...run }), turnId ?? null);
  kv.delete("running-turn");
}
