import * as z from "zod";
import { isoTime } from "../lib/time.ts";
import { Message, type MessageRange } from "../protocol/api/messages.ts";
import { Person } from "../protocol/api/team.ts";
import { CHECK_COLUMNS, CheckColumns } from "./check-columns.ts";
import { jsonColumn, select } from "./stored.ts";

export type NewMessage = Omit<Message, "id" | "seq" | "created_at">;

export const MessageExtras = Message.pick({
  result: true,
  actions: true,
  mode: true,
  elements: true,
  viewport: true,
  steps: true,
  attachments: true,
  effort: true,
  evidence: true,
  ask: true,
  answers: true,
  author: true,
});

const Row = z
  .object({
    ...Message.pick({ id: true, seq: true, role: true, content: true }).shape,
    created_at: z.number().transform(isoTime),
    request_id: z.string().nullable(),
    // One message that does not decode must not make the whole log unreadable.
    extras: jsonColumn(MessageExtras).catch({}),
    ...CheckColumns.shape,
  })
  .transform(
    ({ extras, request_id, verdict, pictures, project_checks, check_revision, ...row }): Message => ({
      ...row,
      ...extras,
      ...(extras.result && { result: { ...extras.result, verdict, pictures, project_checks, check_revision } }),
      request_id: request_id ?? undefined,
    }),
  );

/** This expression must match the one in its index, or SQLite will not use the index. */
const VERSION_ID = "extras ->> '$.result.version_id'";

/** The join gives each reply the current check results of its version. */
const MESSAGES = `SELECT messages.*, ${CHECK_COLUMNS} FROM messages
  LEFT JOIN versions ON versions.id = coalesce(${VERSION_ID}, extras ->> '$.result.attempt_version_id')`;
const BY_ID = `${MESSAGES} WHERE messages.id = ?`;
const AFTER_ID = "seq > (SELECT seq FROM messages WHERE id = ?1) AND json_valid(extras)";

const Stamp = z.object({ seq: z.number(), created_at: z.number() });
const LAST_STAMP = "SELECT seq, created_at FROM messages ORDER BY seq DESC LIMIT 1";

/** The log is the single source of truth for a session's messages and their order. */
export class MessageLog {
  constructor(private readonly sql: SqlStorage) {}

  append({ role, content, request_id, author, ...extras }: NewMessage, id: string = crypto.randomUUID()): Message {
    const [last] = select(this.sql, Stamp, LAST_STAMP);
    // Clients sort by time, and the clock stands still within an event or may step back.
    const time = Math.max(Date.now(), last ? last.created_at + 1 : 0);
    this.sql.exec(
      "INSERT INTO messages (id, created_at, role, content, request_id, extras) VALUES (?, ?, ?, ?, ?, ?)",
      id,
      time,
      role,
      content,
      request_id ?? null,
      JSON.stringify({ ...extras, author: author && Person.parse(author) }),
    );
    return Row.parse(this.sql.exec(BY_ID, id).one());
  }

  /** Returns the authors in the order of their first messages, under their latest names. */
  authors(): Person[] {
    const query = `SELECT extras -> '$.author' AS author FROM messages
      WHERE role = 'user' AND json_valid(extras) AND author IS NOT NULL GROUP BY author ORDER BY min(seq)`;
    const rows = select(this.sql, z.object({ author: jsonColumn(Person) }), query);
    return [...new Map(rows.map(({ author }) => [author.id, author])).values()];
  }

  /** Returns the messages oldest first. */
  range({ after = 0, before = Number.MAX_SAFE_INTEGER, limit = -1 }: MessageRange): Message[] {
    const query = `${MESSAGES} WHERE seq > ? AND seq < ? ORDER BY seq DESC LIMIT ?`;
    return select(this.sql, Row, query, after, before, limit).reverse();
  }

  last(): Message | undefined {
    return select(this.sql, Row, `${MESSAGES} ORDER BY seq DESC LIMIT 1`)[0];
  }

  lastSeq(): number {
    return select(this.sql, Stamp, LAST_STAMP)[0]?.seq ?? 0;
  }

  byRequestId(requestId: string): Message | undefined {
    return select(this.sql, Row, `${MESSAGES} WHERE request_id = ?`, requestId)[0];
  }

  changeOf(versionId: number): Message | undefined {
    return select(this.sql, Row, `${MESSAGES} WHERE ${VERSION_ID} = ?`, versionId)[0];
  }

  byId(id: string): Message | undefined {
    return select(this.sql, Row, BY_ID, id)[0];
  }

  answerTo(askId: string): Message | undefined {
    return select(this.sql, Row, `${MESSAGES} WHERE ${AFTER_ID} AND extras ->> '$.answers' = ?1`, askId)[0];
  }

  /** Returns the reply from the request's last run. */
  replyTo(id: string): Message | undefined {
    return select(this.sql, Row, `${MESSAGES} WHERE ${AFTER_ID} AND extras ->> '$.result.message_id' = ?1`, id).at(-1);
  }

  /** Counts only scenarios since the last restore or undo, which may have removed any earlier one. */
  appliedScenarios(): string[] {
    const wentBack = `SELECT coalesce(max(id), 0) FROM versions WHERE made_by IN ('restore', 'undo')`;
    const query = `SELECT DISTINCT extras ->> '$.result.scenario' AS name FROM messages WHERE ${VERSION_ID} > (${wentBack}) AND name IS NOT NULL`;
    return select(this.sql, z.object({ name: z.string() }), query).map(({ name }) => name);
  }
}
