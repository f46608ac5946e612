import * as z from "zod";
import { jsonColumn, select } from "../storage/stored.ts";

// Format 2 held several projects in a session, each known by the id of the version that it began with.

const Source = z.looseObject({ url: z.string().optional() });
const Settings = z.looseObject({ source: Source.nullable(), root: z.string().nullable() });

const NO_COMMANDS = { root: null, install_command: null, build_command: null, start_command: null };
const DETECTED = { ...NO_COMMANDS, check_command: null, checks: null, recipe: null, host_name: null };
const DEFAULTS = {
  ...DETECTED,
  source: null,
  registry_url: null,
  registry_scope: null,
  allowed_hosts: [],
  run_without_isolation: false,
};

const Version = z.object({
  id: z.number(),
  made_by: z.string().nullable(),
  set_aside: z.number(),
  project: z.number(),
  origin: jsonColumn(z.object({ target: z.number().optional(), source: Source.optional() })),
});
const versionsIn = (sql: SqlStorage) => select(sql, Version, "SELECT * FROM versions ORDER BY id");

export function traceProjects({ sql }: DurableObjectStorage) {
  const steps = new Map<number | undefined, { before: number; after: number }>();
  let now = 1;
  for (const { id, made_by, set_aside, origin } of versionsIn(sql)) {
    const target = steps.get(origin.target);
    let project = made_by === "import" ? id : now;
    if (target && made_by === "restore") project = target.after;
    // An undo takes back a switch to this project, and leaves any other project be.
    else if (target?.after === now) project = target.before;
    sql.exec("UPDATE versions SET project = ? WHERE id = ?", project, id);
    steps.set(id, { before: now, after: project });
    if (!set_aside) now = project;
  }
}

/**
 * A session had one set of settings, with which all of its projects ran. So each keeps the variables, the registry, the
 * hosts and the consent. The folder and the commands go only to the projects that they can have been meant for.
 */
export function splitSettings({ sql, kv }: DurableObjectStorage) {
  const { source, ...open } = Settings.parse(kv.get("project-settings") ?? DEFAULTS);
  const sealed = kv.get("project-secrets");
  const versions = versionsIn(sql);
  const imports = versions.filter(({ made_by }) => made_by === "import");
  const current = versions.findLast(({ set_aside }) => !set_aside)?.project ?? 1;
  const last = imports.at(-1)?.id ?? 1;
  // The oldest imports do not name their source, and only that of the last is known.
  const nameSource = "UPDATE versions SET origin = json_insert(origin, '$.source', json(?)) WHERE id = ?";
  for (const { id } of imports) sql.exec(nameSource, JSON.stringify((id === last && source) || { kind: "zip" }), id);

  for (const { id, origin } of [{ id: 1, origin: undefined }, ...imports]) {
    const isSameRepository = source?.url !== undefined && origin?.source?.url === source.url;
    // A folder in the settings of a restored starter or demo is the import's.
    const wasMeant = id === current ? id !== 1 || !source || !open.root : id === last || isSameRepository;
    kv.put(`project-settings-${id}`, wasMeant ? open : { ...open, ...DETECTED, may_save_outside: false });
    if (sealed) kv.put(`project-secrets-${id}`, sealed);
  }
  const isImporting = sql.exec("SELECT 1 FROM turns WHERE ended = 0 AND message_id IS NULL").toArray().length > 0;
  if (isImporting && sealed) kv.put("import-token", sealed);
  kv.delete("project-settings");
  kv.delete("project-secrets");
}
