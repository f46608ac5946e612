import * as z from "zod";
import { Comment, Decision, MAX_DECISIONS, ReviewSettings } from "../protocol/api/review.ts";
import { AppError } from "../protocol/common/errors.ts";
import { jsonColumn, Stored, select } from "./stored.ts";

/** `requestIds` are the messages that sent the comment to Codex. */
const StoredComment = Comment.omit({ sent: true }).extend({ requestIds: z.array(z.string()).optional() });
export type StoredComment = z.infer<typeof StoredComment>;

const Row = z.object({ comment: jsonColumn(StoredComment) }).transform(({ comment }) => comment);

const NEW_REVIEW = { introduction: "", shows_pictures: true, starts_signed_in: false };

/** A member who gave no name goes by their email address, which must not be shown outside the team. */
const withoutAddress = <Signed extends Pick<Comment, "name" | "is_member">>(signed: Signed): Signed =>
  signed.is_member && signed.name.includes("@") ? { ...signed, name: "A member" } : signed;

export const forReviewers = ({ requestIds, replies, ...comment }: StoredComment): Comment => ({
  ...withoutAddress(comment),
  replies: replies?.map(withoutAddress),
});

/** Stores comments and decisions. They are not part of the chat, so Codex sees one only if an editor sends it. */
export class CommentStore {
  readonly settings;
  /** This is the id of the test user whom an owner has given to reviewers. A format 2 app had only the default. */
  readonly testUserId;
  private readonly changes;
  private readonly decided;
  private readonly counts;

  constructor(
    private readonly sql: SqlStorage,
    kv: SyncKvStorage,
  ) {
    this.changes = new Stored(kv, "comments-revision", z.number().default(0));
    this.settings = new Stored(
      kv,
      "review-settings",
      ReviewSettings.omit({ title: true, signed_in_as: true }).default(NEW_REVIEW),
    );
    const Counts = z.object({ team: z.number(), shared: z.number() });
    this.counts = new Stored(kv, "comment-counts", Counts.default({ team: 0, shared: 0 }));
    this.testUserId = new Stored(kv, "review-test-user", z.string().default("saved"));
    this.decided = new Stored(kv, "review-decisions", z.array(z.tuple([z.string(), Decision])).default([]));
  }

  /** The revision rises with each change that is visible outside the team. */
  get revision(): number {
    return this.changes.get();
  }

  all(): StoredComment[] {
    return select(this.sql, Row, "SELECT comment FROM comments ORDER BY rowid");
  }

  /** Returns the comments that may leave the team: by a review link, in the review file, or in a pull request. */
  allForReviewers(): Comment[] {
    return this.all().flatMap((comment) => (comment.team_only ? [] : forReviewers(comment)));
  }

  find(id: string): StoredComment | undefined {
    return select(this.sql, Row, "SELECT comment FROM comments WHERE id = ?", id)[0];
  }

  countSince(time = ""): number {
    const query = "SELECT count(*) AS count FROM comments WHERE comment ->> '$.created_at' > ?";
    return z.object({ count: z.number() }).parse(this.sql.exec(query, time).one()).count;
  }

  /** No number is used twice, so that "2" still means the same comment after another is deleted. */
  nextNumber({ team_only }: Pick<Comment, "team_only">): number {
    const kind = team_only ? "team" : "shared";
    const number = this.counts.get()[kind] + 1;
    this.counts.update({ [kind]: number });
    return number;
  }

  /** An existing comment keeps its position in the list. */
  save(comment: StoredComment) {
    const query = "INSERT INTO comments VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET comment = excluded.comment";
    this.sql.exec(query, comment.id, JSON.stringify(comment));
    if (!comment.team_only) this.changes.set(this.revision + 1);
  }

  /** Returns each reviewer's last decision, if it is about this version or a later one. */
  decisions(fromVersion: number): Decision[] {
    return this.decided.get().flatMap(([, decision]) => (decision.version_id >= fromVersion ? [decision] : []));
  }

  decisionsForReviewers(fromVersion: number): Decision[] {
    return this.decisions(fromVersion).map(withoutAddress);
  }

  decide(reviewerId: string, decision: Decision) {
    const others = this.decided.get().filter(([id]) => id !== reviewerId);
    if (others.length >= MAX_DECISIONS)
      throw new AppError("conflict", `This review has ${MAX_DECISIONS} decisions already.`);
    this.decided.set([...others, [reviewerId, decision]]);
    this.changes.set(this.revision + 1);
  }

  remove({ id, team_only }: StoredComment) {
    this.sql.exec("DELETE FROM comments WHERE id = ?", id);
    if (!team_only) this.changes.set(this.revision + 1);
  }
}
