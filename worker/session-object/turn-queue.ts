import * as z from "zod";
import { AppError } from "../protocol/errors.ts";
import { MAX_QUEUED_TURNS } from "../protocol/limits.ts";
import { Intent } from "../protocol/messages.ts";
import { jsonColumn, select } from "./storage.ts";

const Summary = z.object({ id: z.string(), message_id: z.string() });
const Turn = Summary.extend({ text: z.string(), intent: jsonColumn(Intent).nullable(), ended: z.number() });
export type Turn = z.infer<typeof Turn>;

const WITH_TEXT = "SELECT turns.*, content AS text FROM turns JOIN messages ON messages.id = message_id";

/** Turns in the order that they were asked for. The first open one is the running one. */
export class TurnQueue {
  constructor(private readonly sql: SqlStorage) {}

  add(messageId: string, intent: Intent | null | undefined, retryOf?: string) {
    if (this.open().length >= MAX_QUEUED_TURNS) {
      throw new AppError("too_many_requests", `${MAX_QUEUED_TURNS} messages are waiting. Let some finish first.`);
    }
    this.sql.exec(
      "INSERT INTO turns (id, message_id, intent, retry_of) VALUES (?, ?, ?, ?) ON CONFLICT (retry_of) DO NOTHING",
      crypto.randomUUID(),
      messageId,
      intent ? JSON.stringify(intent) : null,
      retryOf ?? null,
    );
  }

  open() {
    return select(this.sql, Summary, "SELECT id, message_id FROM turns WHERE ended = 0 ORDER BY position");
  }

  first(): Turn | undefined {
    return select(this.sql, Turn, `${WITH_TEXT} WHERE ended = 0 ORDER BY position LIMIT 1`)[0];
  }

  find(id: string): Turn | undefined {
    return select(this.sql, Turn, `${WITH_TEXT} WHERE turns.id = ?`, id)[0];
  }

  end(id: string) {
    this.sql.exec("UPDATE turns SET ended = 1 WHERE id = ?", id);
  }
}
