import { env } from "cloudflare:workers";
import * as z from "zod";
import { splitSessionId } from "../protocol/host/split-session-id.ts";
import { jsonColumn, select } from "../storage/stored.ts";
import { copyFiles } from "./copy-files.ts";
import { type Row, replaceRows } from "./snapshot.ts";

const MAX_TITLE_CHARS = 200;
/** What a new session takes along. The next step picks out its own project's settings, exports and data. */
const SHARED_VALUES = /^(app|app-data|guidance|review-(settings|title)|(project|export|pull)-.*)$/;
const PUBLICATION_VALUES = ["publication", "publication-label", "publication-choices", "publication-failure"];

const Version = z.object({
  id: z.number(),
  title: z.string(),
  made_by: z.string().nullable(),
  set_aside: z.number(),
  project: z.number(),
  checkpoint: jsonColumn(z.looseObject({ bundle: z.looseObject({ id: z.string() }) })),
  origin: jsonColumn(z.looseObject({ target: z.number().optional() })),
});
type Version = z.infer<typeof Version>;

const Message = z.object({
  id: z.string(),
  version: z.number().nullable(),
  attempt: z.number().nullable(),
  request: z.string().nullable(),
});
const MESSAGES = `SELECT id, result ->> 'version_id' AS version, result ->> 'attempt_version_id' AS attempt,
    result ->> 'message_id' AS request
  FROM (SELECT *, CASE WHEN json_valid(extras) THEN extras -> 'result' END AS result FROM messages) ORDER BY seq`;

const Listing = z.object({ title: z.string(), owner_id: z.string() });
/** The session's maker may have left its team, who must not lose the work to them. */
const LISTING = `SELECT title, coalesce((SELECT members.user_id FROM app_members AS members WHERE members.app_id = sessions.app_id
    ORDER BY members.user_id = sessions.user_id DESC, role = 'owner' DESC, joined_at LIMIT 1), user_id) AS owner_id
  FROM sessions WHERE id = ?`;

const Decisions = z.array(z.tuple([z.string(), z.looseObject({ version_id: z.number() })])).default([]);
const Publication = z.object({ label: z.string(), versionId: z.number(), indexId: z.string() }).optional();
const Copies = z.array(z.looseObject({ index: z.looseObject({ id: z.string() }) })).default([]);

/** A starter that was never changed counts as part of the first import. */
function readVersions(sql: SqlStorage): Version[] {
  const versions = select(sql, Version, "SELECT * FROM versions ORDER BY id");
  const wasStarterUsed = versions.some(({ project, made_by }) => project === 1 && made_by !== null);
  const firstImport = versions.find(({ made_by }) => made_by === "import");
  if (wasStarterUsed || !firstImport) return versions;
  return versions.map((version) => (version.project === 1 ? { ...version, project: firstImport.id } : version));
}

/** A request and its reply go with the version that they made. Any other message goes with the project of its time. */
function projectsOfMessages(sql: SqlStorage, versions: Version[]) {
  const projectOf = new Map<unknown, number>(versions.map(({ id, project }) => [id, project]));
  const projects = new Map<unknown, number | undefined>();
  let now = versions[0]?.project;
  for (const { id, version, attempt, request } of select(sql, Message, MESSAGES)) {
    now = projectOf.get(version) ?? now;
    const made = projectOf.get(version ?? attempt);
    projects.set(id, made ?? now);
    if (made && request) projects.set(request, made);
  }
  return projects;
}

/** A version that came back from another project has a commit whose parent is that project's. */
function versionsOf(project: number, versions: Version[]) {
  const changes = new Map<unknown, Row>();
  let parent: Version | undefined;
  let lastOwn: Version | undefined;
  let foreign: Version[] = [];
  for (const version of versions) {
    if (version.project === project) {
      const isSwitch = version.made_by !== "import" && parent !== undefined && parent.project !== project;
      const isUndoOfSwitch = isSwitch && version.made_by === "undo";
      const target = isUndoOfSwitch ? lastOwn?.id : version.origin.target;
      const isOwnTarget = versions.some((other) => other.id === target && other.project === project);
      const ancestors = isSwitch ? foreign.map(({ checkpoint }) => checkpoint) : undefined;
      const origin = JSON.stringify({ ...version.origin, target: isOwnTarget ? target : undefined, ancestors });
      changes.set(version.id, { origin, made_by: isUndoOfSwitch ? "restore" : version.made_by });
      if (isSwitch) foreign = [];
      if (!version.set_aside) lastOwn = version;
    } else foreign.push(version);
    if (!version.set_aside) parent = version;
  }
  return changes;
}

function tablesOf(sql: SqlStorage, project: number, versions: Version[], notice: string, isOriginal: boolean) {
  const rows = (query: string): Row[] => sql.exec(query).toArray();
  const own = versionsOf(project, versions);
  const projects = projectsOfMessages(sql, versions);
  const stamp = sql.exec("SELECT coalesce(max(seq), 0) + 1 AS seq FROM messages").one();
  const told = { ...stamp, id: crypto.randomUUID(), created_at: Date.now(), role: "system", extras: "{}" };
  return {
    messages: [
      ...rows("SELECT * FROM messages").filter(({ id }) => projects.get(id) === project),
      { ...told, content: notice },
    ],
    turns: rows("SELECT * FROM turns")
      .filter(({ message_id }) => (message_id === null ? isOriginal : projects.get(message_id) === project))
      .map((turn) => (isOriginal ? turn : { ...turn, ended: 1 })),
    versions: rows("SELECT * FROM versions").flatMap((row) =>
      own.has(row.id) ? [{ ...row, ...own.get(row.id) }] : [],
    ),
    attachments: rows("SELECT * FROM attachments"),
    comments: rows("SELECT *, comment ->> 'version_id' AS version FROM comments ORDER BY rowid").flatMap(
      ({ version, ...row }) => (own.has(version) ? [row] : []),
    ),
    review_texts: rows("SELECT * FROM review_texts").filter(({ version_id }) => own.has(version_id)),
  };
}

/** Gives each of a session's projects a session of its own. The one that the app is at keeps the address and the links. */
export async function splitByProject({ sql, kv }: DurableObjectStorage, sessionId: string) {
  const versions = readVersions(sql);
  const current = versions.findLast(({ set_aside }) => !set_aside)?.project ?? 1;
  const others = versions.filter(({ id, project }) => id === project && project !== current);
  if (others.length === 0) return () => {};

  const listing = Listing.nullable().parse(await env.DB.prepare(LISTING).bind(sessionId).first());
  const publication = Publication.parse(kv.get("publication"));
  const published = versions.find(({ id }) => id === publication?.versionId)?.project ?? current;
  const lastImport = versions.findLast(({ made_by }) => made_by === "import")?.id;
  const decisionsOf = (project: number) =>
    Decisions.parse(kv.get("review-decisions")).filter(([, { version_id }]) =>
      versions.some((version) => version.id === version_id && version.project === project),
    );
  const titleOf = ({ title }: Version) => `${listing?.title}: ${title}`.slice(0, MAX_TITLE_CHARS).toWellFormed();

  for (const start of listing ? others : []) {
    const { project } = start;
    const id = splitSessionId(sessionId, project);
    const isOwn = (name: string) =>
      SHARED_VALUES.test(name) ||
      (name === "new-app-id" && project === lastImport) ||
      (PUBLICATION_VALUES.includes(name) && project === published);
    const copies = Copies.parse(kv.get("site-copies")).filter(
      ({ index }) => project === published && index.id === publication?.indexId,
    );
    const values: [string, unknown][] = [
      ...[...kv.list()].filter(([name]) => isOwn(name)),
      ["split-from", sessionId],
      ["review-decisions", decisionsOf(project)],
      ["site-copies", copies.map((copy) => ({ ...copy, address: undefined }))],
      ["server-wish", { run: true, generation: 1 }],
      ["server-state", { status: "stopped", port: null, error: null, asleep: true }],
    ];
    const notice = `This was part of the session “${listing?.title}”, which held several projects. Each now has a session of its own.`;
    const tables = tablesOf(sql, project, versions, notice, false);

    await copyFiles(`sessions/${sessionId}/`, `sessions/${id}/`);
    await env.DB.prepare(
      `INSERT OR IGNORE INTO sessions (id, user_id, title, description, demo_id, created_at, updated_at)
        SELECT ?, ?, ?, description, iif(?, demo_id, NULL), created_at, updated_at - 1 FROM sessions WHERE id = ?`,
    )
      .bind(id, listing?.owner_id, titleOf(start), Number(start.made_by === null), sessionId)
      .run();
    const { template } = z.object({ template: z.enum(["airbnb-clone", "react-starter"]) }).parse(kv.get("info"));
    const steps = z.number().parse(kv.get("schema-version")) + 1;
    await env.SESSIONS.getByName(id).restore({ id, template }, { steps, tables, values });
    if (project === published)
      await env.DB.prepare("UPDATE sites SET session_id = ? WHERE label = ?").bind(id, publication?.label).run();
  }
  if (listing)
    await env.DB.prepare("UPDATE sessions SET user_id = ? WHERE id = ?").bind(listing.owner_id, sessionId).run();

  return () => {
    const titles = others.map((start) => `“${titleOf(start)}”`).join(", ");
    const notice = `This session held several projects. Each of the others now has a session of its own, with its chat, versions, settings and data: ${titles}.`;
    replaceRows(sql, tablesOf(sql, current, versions, notice, true));
    kv.put("review-decisions", decisionsOf(current));
    if (published !== current) for (const name of PUBLICATION_VALUES) kv.delete(name);
    if (lastImport !== current) kv.delete("new-app-id");
  };
}
