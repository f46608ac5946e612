import * as z from "zod";
import { Stored, select } from "./stored.ts";

/** If `text` is null, the change is described by its reply. */
const Row = z.object({ version_id: z.number(), text: z.string().nullable(), is_shown: z.number().transform(Boolean) });

/** Stores which texts reviewers get. The texts come from the chat, so a member must see each one first. */
export class ReviewTexts {
  readonly title;
  private readonly changes;

  constructor(
    private readonly sql: SqlStorage,
    kv: SyncKvStorage,
  ) {
    this.title = new Stored(kv, "review-title", z.string().optional());
    this.changes = new Stored(kv, "review-texts-revision", z.number().default(0));
  }

  get revision(): number {
    return this.changes.get();
  }

  /** Returns the choices by version id. A version that nobody has decided on is absent. */
  choices() {
    return new Map(select(this.sql, Row, "SELECT * FROM review_texts").map((row) => [row.version_id, row]));
  }

  choose(versionId: number, text: string | null, isShown: boolean) {
    this.sql.exec("INSERT OR REPLACE INTO review_texts VALUES (?, ?, ?)", versionId, text, Number(isShown));
    this.changes.set(this.revision + 1);
  }
}
