import { env } from "cloudflare:workers";
import * as z from "zod";
import { AppError } from "../protocol/common/errors.ts";
import { IDS_PER_PAGE, type Kind, type Tables, Unit, type UnitName } from "../protocol/operator/backup.ts";

/** A bound value may have 2 MB. */
const ROWS_PER_STATEMENT = 200;

/** These conditions give each row of D1 to one unit. A table comes after those that it refers to. */
export const TABLES: Record<Kind, Record<string, string>> = {
  instance: {
    installation: "name = 'chatgpt-host-id' AND ?1 = 'this'",
    model_turns: "user_id IS NULL AND ?1 = 'this'",
  },
  user: { users: "id = ?1", sign_ins: "user_id = ?1", model_turns: "user_id = ?1" },
  app: {
    apps: "id = ?1",
    app_members: "app_id = ?1",
    invitations: "app_id = ?1",
    audit_events: "app_id = ?1",
    token_usage: "app_id = ?1",
  },
  session: { sessions: "id = ?1", preview_grants: "session_id = ?1", sites: "session_id = ?1" },
};

/** Returns a page of the ids that D1 lists. The app of a starter or a demo is not among them. */
export async function listIds(kind: Kind, after: string): Promise<string[]> {
  if (kind === "instance") return [];
  const query = env.DB.prepare(`SELECT id FROM ${kind}s WHERE id > ? ORDER BY id LIMIT ${IDS_PER_PAGE}`);
  return z.array(z.string()).parse((await query.bind(after).raw()).flat());
}

/** Reads a unit's rows in one transaction. */
export async function readRows({ kind, id }: UnitName): Promise<Tables> {
  const tables = Object.entries(TABLES[kind]);
  const answers = await env.DB.batch(
    tables.map(([table, condition]) =>
      env.DB.prepare(`SELECT * FROM ${table} WHERE ${condition} ORDER BY rowid`).bind(id),
    ),
  );
  return Unit.shape.rows.parse(Object.fromEntries(tables.map(([table], at) => [table, answers[at]?.results])));
}

/** Writes a unit's rows in one transaction. It leaves those that are there already, so it can be repeated. */
export async function writeRows(kind: Kind, tables: Tables) {
  const unknown = Object.keys(tables).find((table) => !(table in TABLES[kind]));
  if (unknown) throw new AppError("invalid_input", `The table ${unknown} is no part of a ${kind}.`);
  const statements = Object.keys(TABLES[kind]).flatMap((table) => {
    const rows = tables[table] ?? [];
    const columns = Object.keys(rows[0] ?? {});
    const values = columns.map((column) => `value ->> '${column}'`);
    const insert = `INSERT INTO ${table} (${columns}) SELECT ${values} FROM json_each(?) WHERE true ON CONFLICT DO NOTHING`;
    return Array.from({ length: Math.ceil(rows.length / ROWS_PER_STATEMENT) }, (_, at) =>
      env.DB.prepare(insert).bind(JSON.stringify(rows.slice(at * ROWS_PER_STATEMENT, (at + 1) * ROWS_PER_STATEMENT))),
    );
  });
  if (statements.length > 0) await env.DB.batch(statements);
}
