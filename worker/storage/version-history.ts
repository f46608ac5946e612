import * as z from "zod";
import { isoTime } from "../lib/time.ts";
import { TestChanges } from "../protocol/api/acceptance-tests.ts";
import { Caption, Origin } from "../protocol/api/changes.ts";
import { MadeBy } from "../protocol/api/messages.ts";
import { PagePictures } from "../protocol/api/pictures.ts";
import type { ProjectCheck } from "../protocol/api/project-checks.ts";
import type { ImportSource } from "../protocol/api/projects.ts";
import type { Version } from "../protocol/api/sessions.ts";
import { Author, Person } from "../protocol/api/team.ts";
import type { RevisedCheck, VersionCheck } from "../protocol/api/verdicts.ts";
import { AppError } from "../protocol/common/errors.ts";
import { Checkpoint } from "../protocol/host/checkpoints.ts";
import { ChangeView } from "../protocol/page/views.ts";
import { CHECK_COLUMNS, CheckColumns, orAbsent } from "./check-columns.ts";
import { jsonColumn, jsonOrNull, select } from "./stored.ts";

/** This many titles are enough for Codex to know that the files have changed since it last worked. */
const MAX_TITLES_FOR_CODEX = 20;

/** This is the id of the first version: the starter, the demo, or the app that a new change starts from. */
export const STARTING_POINT = 1;

const StoredRow = z.object({
  id: z.number(),
  created_at: z.number(),
  title: z.string(),
  files: jsonColumn(z.array(z.string())),
  made_by: MadeBy.nullable(),
  set_aside: z.number().transform(Boolean),
  checkpoint: jsonColumn(Checkpoint),
  origin: jsonColumn(Origin),
  verdict: CheckColumns.shape.verdict,
  tests: orAbsent(jsonColumn(TestChanges)),
  author: orAbsent(jsonColumn(Author)),
  view: orAbsent(jsonColumn(ChangeView)),
  caption: orAbsent(jsonColumn(Caption)),
});
export type StoredVersion = z.infer<typeof StoredRow>;

const Row = StoredRow.omit({ tests: true, view: true, caption: true })
  .extend({
    author: orAbsent(jsonColumn(Person)),
    pictures: CheckColumns.shape.pictures,
    project_checks: CheckColumns.shape.project_checks,
  })
  .transform(
    ({ checkpoint, origin, pictures, created_at, ...row }): Version => ({
      ...row,
      set_aside: row.set_aside && !origin.is_foreign,
      is_from_other_direction: origin.is_foreign,
      picture_id: pictures?.[0]?.after,
      switched_project: (row.made_by === "import" && row.id > STARTING_POINT) || origin.ancestors ? true : undefined,
      created_at: isoTime(created_at),
      commit: checkpoint.commit,
    }),
  );

type NewVersion = Omit<StoredVersion, "id" | "created_at" | "origin"> & {
  /** A fork's versions keep their ids, because restores and undos refer to them by id. */
  id?: number;
  created_at?: number;
  origin?: Origin;
  pictures?: VersionCheck["pictures"];
};

export const checkpointsOf = ({ checkpoint, origin }: Pick<StoredVersion, "checkpoint" | "origin">) => [
  ...(origin.ancestors ?? []),
  checkpoint,
];

const RevisedRow = CheckColumns.extend({ version_id: z.number() });
const REVISED_COLUMNS = `id AS version_id, ${CHECK_COLUMNS}`;

/** Stores the versions. A bundle in R2 is part of the session only once a row here refers to it. */
export class VersionHistory {
  constructor(private readonly sql: SqlStorage) {}

  /** Returns the new version's id. */
  add(version: NewVersion): number {
    const { title, files, made_by, set_aside, checkpoint, origin = {}, created_at = Date.now() } = version;
    const inserted = this.sql.exec(
      `INSERT INTO versions (id, created_at, title, files, made_by, set_aside, checkpoint, origin, verdict, pictures, tests, author, view, caption)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
      version.id ?? null,
      created_at,
      title,
      JSON.stringify(files),
      made_by,
      Number(set_aside),
      JSON.stringify(checkpoint),
      JSON.stringify(origin),
      jsonOrNull(version.verdict),
      jsonOrNull(version.pictures),
      jsonOrNull(version.tests),
      jsonOrNull(version.author),
      jsonOrNull(version.view),
      jsonOrNull(version.caption),
    );
    return z.number().parse(inserted.one().id);
  }

  /** Returns the most recent picture of the app. */
  lastPicture() {
    const query = `SELECT id, pictures ->> '$[0].after' AS after FROM versions
      WHERE set_aside = 0 AND json_valid(pictures) AND after IS NOT NULL ORDER BY id DESC LIMIT 1`;
    const [found] = select(this.sql, PagePictures.pick({ after: true }).extend({ id: z.number() }), query);
    return found ? { version_id: found.id, picture_id: found.after } : null;
  }

  all(): Version[] {
    return select(this.sql, Row, "SELECT * FROM versions ORDER BY id");
  }

  require(id: number): Version {
    const [version] = select(this.sql, Row, "SELECT * FROM versions WHERE id = ?", id);
    if (!version) throw new AppError("not_found", `This session has no version ${id}.`);
    if (id < this.startId())
      throw new AppError(
        "conflict",
        `Version ${id} is the blank app that the import replaced. Start a new session for one.`,
      );
    return version;
  }

  /** Requires a version that stands for a whole app, which one from another direction does not. */
  requireWhole(id: number): Version {
    const version = this.require(id);
    if (!version.is_from_other_direction) return version;
    throw new AppError("conflict", `Version ${id} came with another direction, so the app was never at it.`);
  }

  /** Returns the id of the version that the app is at, or undefined until the starting point is stored. */
  currentId(): number | undefined {
    return this.numbers("SELECT id FROM versions WHERE set_aside = 0 ORDER BY id DESC LIMIT 1")[0];
  }

  idOfCommit(commit: string): number | undefined {
    return this.numbers(
      "SELECT id FROM versions WHERE checkpoint ->> '$.commit' = ? ORDER BY id DESC LIMIT 1",
      commit,
    )[0];
  }

  /** Returns the commit that the app was at, at the given time. */
  commitAt(time: number): string | undefined {
    const query = "SELECT checkpoint FROM versions WHERE created_at <= ? AND set_aside = 0 ORDER BY id DESC LIMIT 1";
    return select(this.sql, StoredRow.pick({ checkpoint: true }), query, time)[0]?.checkpoint.commit;
  }

  /** Returns the last earlier version on which the check ran to completion, with the result. */
  lastRunBefore(id: number, { command, folder }: ProjectCheck) {
    const query = `SELECT versions.id, value ->> 'status' AS status, value ->> 'since_version' AS since
      FROM versions, json_each(project_checks) WHERE versions.id < ?1
        AND value ->> 'command' = ?2 AND value ->> 'folder' IS ?3
        AND status NOT IN ('running', 'not_run') ORDER BY versions.id DESC LIMIT 1`;
    const row = z.object({ id: z.number(), status: z.string(), since: z.number().nullable() });
    return select(this.sql, row, query, id, command, folder ?? null)[0];
  }

  newestVerdict() {
    const query = "SELECT verdict FROM versions ORDER BY id DESC LIMIT 1";
    return select(this.sql, StoredRow.pick({ verdict: true }), query)[0]?.verdict;
  }

  checkOf(id: number): VersionCheck | undefined {
    return select(this.sql, CheckColumns, `SELECT ${CHECK_COLUMNS} FROM versions WHERE id = ?`, id)[0];
  }

  /** `lastSeq` places the revision in the log's order, so that a client's one cursor also finds missed revisions. */
  reviseCheck(id: number, { verdict, pictures, project_checks }: VersionCheck, lastSeq: number): RevisedCheck {
    const query = `UPDATE versions SET verdict = ?, pictures = ?, project_checks = ?, check_revision = ?, revised_at_seq = ?
      WHERE id = ? RETURNING ${REVISED_COLUMNS}`;
    const values = [...[verdict, pictures, project_checks].map(jsonOrNull), this.checkRevision() + 1, lastSeq, id];
    return RevisedRow.parse(this.sql.exec(query, ...values).one());
  }

  checksRevisedSince(seq: number): RevisedCheck[] {
    return select(this.sql, RevisedRow, `SELECT ${REVISED_COLUMNS} FROM versions WHERE revised_at_seq >= ?`, seq);
  }

  /** Returns the highest check revision of any version. */
  checkRevision(): number {
    return this.numbers("SELECT coalesce(max(check_revision), 0) FROM versions")[0] ?? 0;
  }

  /** Returns the id of the session's import, or else of the starting point. */
  startId(): number {
    return this.numbers("SELECT id FROM versions WHERE made_by = 'import'")[0] ?? STARTING_POINT;
  }

  /** Returns null for the starter and the demo. */
  source(): ImportSource | null {
    const query = "SELECT origin FROM versions WHERE made_by = 'import'";
    return select(this.sql, StoredRow.pick({ origin: true }), query)[0]?.origin.source ?? null;
  }

  /** Returns all the checkpoints that a host needs, in the order in which it must fetch them. */
  checkpoints(): Checkpoint[] {
    const query = "SELECT checkpoint, origin FROM versions WHERE id >= ? ORDER BY id";
    const row = StoredRow.pick({ checkpoint: true, origin: true });
    return select(this.sql, row, query, this.startId()).flatMap(checkpointsOf);
  }

  upTo(id = Number.MAX_SAFE_INTEGER): StoredVersion[] {
    return select(this.sql, StoredRow, "SELECT * FROM versions WHERE id <= ? ORDER BY id", id);
  }

  /** Returns the history with this version as its current one, even if it was set aside. */
  endingWith(id: number | undefined): StoredVersion[] {
    return this.upTo(id).map((version) => ({ ...version, set_aside: version.set_aside && version.id !== id }));
  }

  titlesAfter(id: number): string[] {
    const query = `SELECT title, set_aside FROM versions
      WHERE id > ? AND made_by IS NOT NULL AND origin ->> 'is_foreign' IS NULL ORDER BY id DESC LIMIT ?`;
    const rows = select(this.sql, StoredRow.pick({ title: true, set_aside: true }), query, id, MAX_TITLES_FOR_CODEX);
    return rows
      .map(({ title, set_aside }) => (set_aside ? `Taken back, as it broke the app: ${title}` : title))
      .reverse();
  }

  private numbers(query: string, ...values: SqlStorageValue[]): number[] {
    return Array.from(this.sql.exec(query, ...values).raw(), ([value]) => z.number().parse(value));
  }
}
