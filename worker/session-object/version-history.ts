import * as z from "zod";
import { Checkpoint } from "../protocol/host.ts";
import { MadeBy } from "../protocol/messages.ts";
import type { Version } from "../protocol/sessions.ts";
import { isoTime } from "../time.ts";
import { jsonColumn, select } from "./storage.ts";

/** Enough for Codex to know that the files are not as it left them. */
const MAX_TITLES_FOR_CODEX = 20;

const WithCheckpoint = z.object({ checkpoint: jsonColumn(Checkpoint) });
const Row = WithCheckpoint.extend({
  id: z.number(),
  created_at: z.number().transform(isoTime),
  title: z.string(),
  files: jsonColumn(z.array(z.string())),
  made_by: MadeBy.nullable(),
}).transform(({ checkpoint, ...row }): Version => ({ ...row, commit: checkpoint.commit }));

type NewVersion = { title: string; files: string[]; madeBy: MadeBy | null; checkpoint: Checkpoint };

/** A row here is what commits a bundle in R2: without one, the bundle is no part of the session. */
export class VersionHistory {
  constructor(private readonly sql: SqlStorage) {}

  add({ title, files, madeBy, checkpoint }: NewVersion): Version {
    const inserted = this.sql.exec(
      "INSERT INTO versions (created_at, title, files, made_by, checkpoint) VALUES (?, ?, ?, ?, ?) RETURNING *",
      Date.now(),
      title,
      JSON.stringify(files),
      madeBy,
      JSON.stringify(checkpoint),
    );
    return Row.parse(inserted.one());
  }

  all(): Version[] {
    return select(this.sql, Row, "SELECT * FROM versions ORDER BY id");
  }

  latest(): Version | undefined {
    return select(this.sql, Row, "SELECT * FROM versions ORDER BY id DESC LIMIT 1")[0];
  }

  checkpoints(): Checkpoint[] {
    return select(this.sql, WithCheckpoint, "SELECT checkpoint FROM versions ORDER BY id").map((row) => row.checkpoint);
  }

  titlesAfter(id: number): string[] {
    const query = "SELECT title FROM versions WHERE id > ? AND made_by IS NOT NULL ORDER BY id DESC LIMIT ?";
    const rows = select(this.sql, z.object({ title: z.string() }), query, id, MAX_TITLES_FOR_CODEX);
    return rows.map(({ title }) => title).reverse();
  }
}
