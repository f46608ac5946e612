import * as z from "zod";
import { AppError } from "../protocol/errors.ts";
import { Comment, Decision, MAX_DECISIONS, ReviewSettings } from "../protocol/review.ts";
import { jsonColumn, Stored, select } from "./stored.ts";

const Row = z.object({ comment: jsonColumn(Comment) }).transform(({ comment }) => comment);

const NEW_REVIEW = { introduction: "", shows_pictures: true, starts_signed_in: false };

/** What reviewers wrote and decided. It is no part of the chat, so it reaches Codex only when an editor sends it. */
export class CommentStore {
  readonly settings;
  private readonly changes;
  private readonly decided;

  constructor(
    private readonly sql: SqlStorage,
    kv: SyncKvStorage,
  ) {
    this.changes = new Stored(kv, "comments-revision", z.number().default(0));
    this.settings = new Stored(kv, "review-settings", ReviewSettings.default(NEW_REVIEW));
    this.decided = new Stored(kv, "review-decisions", z.array(z.tuple([z.string(), Decision])).default([]));
  }

  get revision(): number {
    return this.changes.get();
  }

  all(): Comment[] {
    return select(this.sql, Row, "SELECT comment FROM comments ORDER BY rowid");
  }

  find(id: string): Comment | undefined {
    return select(this.sql, Row, "SELECT comment FROM comments WHERE id = ?", id)[0];
  }

  countSince(time = ""): number {
    const query = "SELECT count(*) AS count FROM comments WHERE comment ->> '$.created_at' > ?";
    return z.object({ count: z.number() }).parse(this.sql.exec(query, time).one()).count;
  }

  /** One that exists keeps its place in the list. */
  save(comment: Comment) {
    const query = "INSERT INTO comments VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET comment = excluded.comment";
    this.sql.exec(query, comment.id, JSON.stringify(comment));
    this.changes.set(this.revision + 1);
  }

  /** Each reviewer's last, from this version on. */
  decisions(fromVersion: number): Decision[] {
    return this.decided.get().flatMap(([, decision]) => (decision.version_id >= fromVersion ? [decision] : []));
  }

  decide(reviewerId: string, decision: Decision) {
    const others = this.decided.get().filter(([id]) => id !== reviewerId);
    if (others.length >= MAX_DECISIONS)
      throw new AppError("conflict", `This review has ${MAX_DECISIONS} decisions already.`);
    this.decided.set([...others, [reviewerId, decision]]);
    this.changes.set(this.revision + 1);
  }

  remove(id: string) {
    this.sql.exec("DELETE FROM comments WHERE id = ?", id);
    this.changes.set(this.revision + 1);
  }
}
