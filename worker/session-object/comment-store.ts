import * as z from "zod";
import { Comment } from "../protocol/review.ts";
import { jsonColumn, select } from "./storage.ts";

const Row = z.object({ comment: jsonColumn(Comment) }).transform(({ comment }) => comment);

/** What reviewers wrote. It is no part of the chat, so it reaches Codex only when the owner sends it. */
export class CommentStore {
  constructor(private readonly sql: SqlStorage) {}

  all(): Comment[] {
    return select(this.sql, Row, "SELECT comment FROM comments ORDER BY rowid");
  }
}
