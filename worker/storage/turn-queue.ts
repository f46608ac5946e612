import * as z from "zod";
import { Answer } from "../protocol/api/asks.ts";
import { type PreviewLocation, ProgressStatus } from "../protocol/api/messages.ts";
import { Author, Person } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import { MAX_QUEUED_TURNS } from "../protocol/common/limits.ts";
import { Task } from "../protocol/host/turns.ts";
import { MessageExtras } from "./message-log.ts";
import { jsonColumn, jsonOrNull, select } from "./stored.ts";

/** Tracks a turn's progress. The defaults describe a turn that has not started. */
const Run = z.object({
  startedAt: z.number().optional(),
  status: ProgressStatus.default("working"),
  detail: z.string().nullable().default(null),
  steps: z.array(z.string()).default([]),
  /** These are the ids of Codex's questions and forms. */
  asks: z.array(z.string()).default([]),
  answers: z.array(Answer).default([]),
  stopRequested: z.boolean().default(false),
  modelAnswered: z.boolean().default(false),
  attachTries: z.number().default(0),
  runs: z.number().default(0),
  /** The deadline is null until a host has been given the turn. */
  deadline: z.number().nullable().default(null),
});

const Summary = z.object({ id: z.string(), message_id: z.string().nullable(), author: jsonColumn(Person) });
const Running = Summary.extend({ run: jsonColumn(Run) }).transform(({ run, ...turn }) => ({ ...turn, ...run }));
const Plain = Summary.extend({
  author: jsonColumn(Author),
  text: z.string(),
  page_path: z.string().nullable(),
  view_id: z.string().nullable(),
  ended: z.number(),
  asked_at: z.number().nullable(),
});
const Turn = Plain.extend({ extras: jsonColumn(MessageExtras), task: jsonColumn(Task).nullable() });
export type Turn = z.infer<typeof Turn>;
const LenientTurn = Turn.or(Plain.transform((turn): Turn => ({ ...turn, extras: {}, task: null })));

const BY_ID = `SELECT turns.*, coalesce(content, '') AS text, coalesce(extras, '{}') AS extras,
  created_at AS asked_at FROM turns LEFT JOIN messages ON messages.id = message_id WHERE turns.id = ?`;

const asColumn = (author: Author) => JSON.stringify(Author.parse(author));

/** Keeps turns in the order that they were requested. The first open turn is the running one. */
export class TurnQueue {
  constructor(private readonly sql: SqlStorage) {}

  /** Returns the turn's id. */
  add(
    author: Author,
    messageId: string | null,
    task: Task | undefined,
    { page_path, view_id }: PreviewLocation = {},
  ): string {
    const id = this.admit();
    const query = "INSERT INTO turns (id, message_id, task, page_path, view_id, author) VALUES (?, ?, ?, ?, ?, ?)";
    this.sql.exec(query, id, messageId, jsonOrNull(task), page_path ?? null, view_id ?? null, asColumn(author));
    return id;
  }

  /** Queues an answer that came too late for its turn. The message is stored already, so the limit is not applied. */
  addAnswer(turnId: string, messageId: string) {
    const query =
      "INSERT INTO turns (id, message_id, page_path, view_id, author) SELECT ?, ?, page_path, view_id, author FROM turns WHERE id = ?";
    this.sql.exec(query, crypto.randomUUID(), messageId, turnId);
  }

  /** A second retry of one turn adds nothing. The user who retries becomes the author, and pays. */
  addRetry(author: Author, turnId: string, viewId: string | null) {
    const query = `INSERT INTO turns (id, message_id, task, page_path, view_id, author, retry_of)
      SELECT ?, message_id, task, page_path, ?, ?, id FROM turns WHERE id = ? ON CONFLICT (retry_of) DO NOTHING`;
    this.sql.exec(query, this.admit(), viewId, asColumn(author), turnId);
  }

  open() {
    return select(this.sql, Summary, "SELECT id, message_id, author FROM turns WHERE ended = 0 ORDER BY position");
  }

  hasImport(): boolean {
    return this.open().some(({ message_id }) => message_id === null);
  }

  running() {
    const query = "SELECT id, message_id, author, run FROM turns WHERE ended = 0 ORDER BY position LIMIT 1";
    return select(this.sql, Running, query)[0];
  }

  runningTask(): Task | null | undefined {
    return this.find(this.running()?.id ?? "")?.task;
  }

  updateRun(id: string, changes: Partial<z.infer<typeof Run>>) {
    this.sql.exec("UPDATE turns SET run = json_patch(run, ?) WHERE id = ?", JSON.stringify(changes), id);
  }

  /** Throws unless the whole turn decodes, because running part of a request would do something else. */
  requireDecoded(id: string): Turn {
    return Turn.parse(this.sql.exec(BY_ID, id).one());
  }

  /** Leaves out fields that do not decode, so that any turn can be ended. */
  find(id: string): Turn | undefined {
    return select(this.sql, LenientTurn, BY_ID, id)[0];
  }

  end(id: string) {
    this.sql.exec("UPDATE turns SET ended = 1, run = '{}' WHERE id = ?", id);
  }

  private admit(): string {
    const { waiting } = this.sql.exec("SELECT count(*) AS waiting FROM turns WHERE ended = 0").one();
    if (Number(waiting) < MAX_QUEUED_TURNS) return crypto.randomUUID();
    throw new AppError("too_many_requests", `${MAX_QUEUED_TURNS} messages are waiting. Let some finish first.`);
  }
}
