import { env } from "cloudflare:workers";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { jsonColumn, select } from "../storage/stored.ts";
import { copyFiles } from "./copy-files.ts";

const Source = z.looseObject({ url: z.string().optional() });
const Import = z.object({
  id: z.number(),
  title: z.string(),
  checkpoint: jsonColumn(
    z.looseObject({ commit: z.string(), bundle: z.looseObject({ id: z.string(), parts: z.number() }) }),
  ),
  origin: jsonColumn(z.object({ source: Source.default({ kind: "zip" }) })),
});
type Import = z.infer<typeof Import>;

const Link = z.object({ id: z.string(), project: z.number() }).optional();
const AllData = z.array(z.looseObject({ project: z.number() })).default([]);
const Member = z.object({ user_id: z.string(), role: z.string(), joined_at: z.number() });
type Member = z.infer<typeof Member>;
const Named = z.object({ id: z.string(), name: z.string() });

const AppValues = z.object({
  info: z.object({ source: Source.nullable(), seedId: z.string() }).optional(),
  base: z.object({ checkpoint: z.object({ commit: z.string() }) }).optional(),
  guidance: z.unknown().optional(),
  "project-settings-1": z.unknown().optional(),
  "project-secrets-1": z.unknown().optional(),
});
type AppValues = z.infer<typeof AppValues>;

const query = async <Row>(row: z.ZodType<Row>, text: string, ...values: unknown[]) =>
  row.array().parse(
    (
      await env.DB.prepare(text)
        .bind(...values)
        .all()
    ).results,
  );
const membersOf = (appId: string) => query(Member, "SELECT * FROM app_members WHERE app_id = ?", appId);
const appsOf = (userId: string) =>
  query(
    Named,
    "SELECT id, name FROM apps JOIN app_members ON app_id = id WHERE user_id = ? ORDER BY created_at",
    userId,
  );
const valuesOf = async (appId: string) =>
  AppValues.parse(Object.fromEntries(await env.APPS.getByName(appId).storedValues()));
const storeValues = (appId: string, values: object) =>
  env.APPS.getByName(appId).storeValues(Object.entries(values).filter(([, value]) => value !== undefined));

/** Format 2 made an app of each import, and left it behind at the next. It serves if joining it loses and shows nothing. */
async function findLeftApp(own: AppValues, imported: Import, team: Member[], needsWholeTeam: boolean) {
  const owner = team.find(({ role }) => role === "owner");
  for (const { id } of owner ? await appsOf(owner.user_id) : []) {
    const app = await valuesOf(id);
    const isSameCode = imported.origin.source.url || app.base?.checkpoint.commit === imported.checkpoint.commit;
    const names = ["info", "project-settings-1", "project-secrets-1"] as const;
    if (!isSameCode || !names.every((name) => isDeepStrictEqual(app[name], own[name]))) continue;
    const members = await membersOf(id);
    const hasStranger = members.some(({ user_id }) => !team.some((member) => member.user_id === user_id));
    if (!hasStranger && (!needsWholeTeam || members.length === team.length)) return id;
  }
}

async function listApp(id: string, { origin }: Import, title: string, team: Member[]) {
  const repository = origin.source.url
    ?.split("/")
    .findLast(Boolean)
    ?.replace(/\.git$/, "");
  const wanted = (repository ?? (/^New (Chat Session|change)\b/.test(title) ? "Imported app" : title)).slice(0, 90);
  const taken = (await appsOf(team[0]?.user_id ?? "")).map(({ name }) => name);
  let name = wanted.toWellFormed();
  for (let number = 2; taken.includes(name); number++) name = `${wanted.toWellFormed()} (${number})`;
  const addMember = env.DB.prepare(
    "INSERT OR IGNORE INTO app_members (app_id, user_id, role, joined_at) VALUES (?, ?, ?, ?)",
  );
  await env.DB.batch([
    env.DB.prepare("INSERT OR IGNORE INTO apps (id, name, created_at) VALUES (?, ?, ?)").bind(id, name, Date.now()),
    ...team.map(({ user_id, role, joined_at }) => addMember.bind(id, user_id, role, joined_at)),
  ]);
}

/** Returns the name of the object that holds the settings from now on. */
async function provideApp(kv: SyncKvStorage, sessionId: string, imported: Import | undefined): Promise<string> {
  const project = imported?.id ?? 1;
  const link = Link.parse(kv.get("app"));
  const listed = z.object({ title: z.string(), user_id: z.string() });
  const [session] = await query(listed, "SELECT title, user_id FROM sessions WHERE id = ?", sessionId);
  const setApp = (id: string | null) =>
    query(z.unknown(), "UPDATE sessions SET app_id = ? WHERE id = ?", id, sessionId);
  if (link?.project === project) return setApp(link.id).then(() => link.id);

  const splitFrom = z.string().optional().parse(kv.get("split-from"));
  const own: AppValues = {
    info: { source: imported?.origin.source ?? null, seedId: splitFrom ?? sessionId },
    guidance: link ? (await valuesOf(link.id)).guidance : kv.get("guidance"),
    "project-settings-1": kv.get(`project-settings-${project}`),
    "project-secrets-1": kv.get(`project-secrets-${project}`),
  };
  if (!imported || !session) {
    await storeValues(sessionId, own);
    return setApp(null).then(() => sessionId);
  }
  const team = link ? await membersOf(link.id) : [{ user_id: session.user_id, role: "owner", joined_at: Date.now() }];
  let appId = await findLeftApp(own, imported, team, splitFrom === undefined);
  if (!appId) {
    const { checkpoint, title } = imported;
    appId = z.string().default(sessionId).parse(kv.get("new-app-id"));
    await copyFiles(`sessions/${sessionId}/${checkpoint.bundle.id}/`, `apps/${appId}/${checkpoint.bundle.id}/`);
    await storeValues(appId, { ...own, base: { checkpoint, title } });
    await listApp(appId, imported, session.title, team);
  }
  await setApp(appId);
  return appId;
}

/** Moves the settings and the notes of a session's one project to an app's object. */
export async function moveToApp({ sql, kv }: DurableObjectStorage, sessionId: string) {
  const [imported] = select(sql, Import, "SELECT * FROM versions WHERE made_by = 'import'");
  const project = imported?.id ?? 1;
  const appId = await provideApp(kv, sessionId, imported);

  return () => {
    const kept = {
      "app-id": appId,
      "app-data": AllData.parse(kv.get("app-data")).find((data) => data.project === project),
      "export-destination": kv.get(`export-destination-${project}`),
      "export-run": kv.get(`export-run-${project}`),
    };
    const outdated = /^(app|app-data|guidance|new-app-id|split-from|project-.*|export-(destination|run)-\d+)$/;
    for (const [name] of [...kv.list()]) if (outdated.test(name)) kv.delete(name);
    for (const [name, value] of Object.entries(kept)) if (value !== undefined) kv.put(name, value);

    // These would bring another project's files into this one.
    sql.exec(
      `DELETE FROM turns WHERE json_valid(task) AND task ->> 'type' IN ('restore', 'undo') AND NOT EXISTS (
        SELECT 1 FROM versions WHERE versions.id = task ->> 'versionId' AND versions.id >= ?
          AND (task ->> 'type' = 'restore' OR origin -> 'ancestors' IS NULL))`,
      project,
    );
    const replacingImport = `DELETE FROM turns WHERE ended = 0 AND message_id IS NULL
      AND EXISTS (SELECT 1 FROM versions WHERE made_by IS NOT NULL UNION ALL SELECT 1 FROM messages) RETURNING id`;
    if (sql.exec(replacingImport).toArray().length === 0) return;
    kv.delete("import-token");
    kv.put("import-progress", { error: "The import was interrupted by an upgrade. Import it again." });
  };
}

/** Format 1 had one user in a session, and recorded no author. */
export async function addAuthors({ sql }: DurableObjectStorage, sessionId: string) {
  const User = z.object({ id: z.string(), name: z.string(), email: z.string().nullable() });
  const [{ email, ...person } = { id: "", name: "Guest", email: null }] = await query(
    User,
    `SELECT id, coalesce(nullif(trim(full_name), ''), address, 'Guest') AS name, address AS email
      FROM (SELECT users.*, iif(user_type = 'connected', email, NULL) AS address
        FROM users JOIN sessions ON user_id = users.id WHERE sessions.id = ?)`,
    sessionId,
  );
  const author = JSON.stringify({ ...person, email: email ?? undefined });
  return () => {
    sql.exec("UPDATE turns SET author = ? WHERE author IS NULL", author);
    sql.exec("UPDATE versions SET author = ? WHERE author IS NULL AND made_by IS NOT NULL", author);
    sql.exec(
      "UPDATE messages SET extras = json_insert(extras, '$.author', json(?)) WHERE role = 'user' AND json_valid(extras)",
      JSON.stringify(person),
    );
  };
}
