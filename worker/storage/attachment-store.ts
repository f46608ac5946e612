import * as z from "zod";
import { AppError } from "../protocol/common/errors.ts";
import { StoredAttachment } from "../protocol/host/checkpoints.ts";
import { jsonColumn, select } from "./stored.ts";

/** This leaves room for drafts in several tabs. Beyond it, the oldest unsent upload is dropped. */
const MAX_UNSENT = 25;
/** Codex can still use the images of the last few messages. */
const KEPT_AT_HAND = 10;

const Row = z.object({ attachment: jsonColumn(StoredAttachment) }).transform(({ attachment }) => attachment);

/** Tracks the images that were uploaded to a session. Their bytes are in R2. */
export class AttachmentStore {
  constructor(private readonly sql: SqlStorage) {}

  /** Adds an upload, and returns the unsent uploads that it evicted. */
  add(attachment: StoredAttachment): StoredAttachment[] {
    this.sql.exec("INSERT INTO attachments (id, attachment) VALUES (?, ?)", attachment.id, JSON.stringify(attachment));
    const overflow = "SELECT id FROM attachments WHERE sent = 0 ORDER BY rowid DESC LIMIT -1 OFFSET ?";
    return select(this.sql, Row, `DELETE FROM attachments WHERE id IN (${overflow}) RETURNING attachment`, MAX_UNSENT);
  }

  require(id: string): StoredAttachment {
    const [found] = select(this.sql, Row, "SELECT attachment FROM attachments WHERE id = ?", id);
    if (!found) throw new AppError("not_found", "This session has no such image. Attach it again.");
    return found;
  }

  markSent(id: string) {
    this.sql.exec("UPDATE attachments SET sent = 1 WHERE id = ?", id);
  }

  recentlySent(): StoredAttachment[] {
    const query = "SELECT attachment FROM attachments WHERE sent = 1 ORDER BY rowid DESC LIMIT ?";
    return select(this.sql, Row, query, KEPT_AT_HAND);
  }
}
