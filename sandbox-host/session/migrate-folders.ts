import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { splitSessionId } from "../../worker/protocol/host/split-session-id.ts";
import { removeLayers } from "../sandbox/overlays.ts";
import type { Isolation } from "../sandbox/sandbox.ts";
import { Git, INITIALISE } from "../source/git.ts";
import type { SessionFolders } from "./folders.ts";

// Each step is a rename that is safe to repeat after a crash. Steps are synchronous, so sessions cannot interleave.

const DATA_FOLDERS = ["workspace", "cache"];
const ALL_FOLDERS = [...DATA_FOLDERS, "state"];

const splitRoot = (root: string, project: number) => join(dirname(root), splitSessionId(basename(root), project));
/** This file names the project that a folder holds, until its session first opens it. */
const projectFile = (root: string) => join(root, "state/project");
const projectIn = (root: string) =>
  existsSync(projectFile(root)) ? Number(readFileSync(projectFile(root), "utf8")) : undefined;

/** The dev server's own record of its ports is no data, and is all that an unused starter has left. */
const hasFiles = (folder: string) =>
  existsSync(folder) &&
  readdirSync(folder, { recursive: true, withFileTypes: true }).some(
    (entry) => entry.isFile() && !entry.name.startsWith(".ports"),
  );

function move(names: string[], from: string, to: string) {
  for (const name of names.filter((name) => existsSync(join(from, name)))) {
    mkdirSync(to, { recursive: true });
    rmSync(join(to, name), { recursive: true, force: true });
    renameSync(join(from, name), join(to, name));
  }
}

/** Format 2 parked the data of a session's other projects in its folder. Each project now gets its own session's. */
export function splitFolders(sessionsFolder: string) {
  for (const root of readdirSync(sessionsFolder).map((id) => join(sessionsFolder, id))) {
    const projects = join(root, "projects");
    if (!existsSync(projects)) continue;
    const present = existsSync(join(projects, "present")) ? readFileSync(join(projects, "present"), "utf8") : undefined;
    for (const project of readdirSync(projects).filter((name) => present && /^\d+$/.test(name))) {
      const parked = join(projects, project);
      const target = project === present ? root : splitRoot(root, Number(project));
      const holdsData = (place: string) => DATA_FOLDERS.some((name) => hasFiles(join(place, name)));
      if (target !== root && !holdsData(parked) && !holdsData(target)) continue;
      move(DATA_FOLDERS, parked, target);
      writeFileSync(join(parked, "project"), project);
      renameSync(parked, join(target, "state"));
    }
    rmSync(projects, { recursive: true, force: true });
  }
}

/** A host that stopped while switching projects may have left this session's data in another session's folder. */
async function recoverOwnData({ root, installStamp, layers }: SessionFolders, startId: number) {
  const found = projectIn(root);
  const other = splitRoot(root, startId);
  if (found !== startId && (found !== undefined || projectIn(other) === startId)) {
    rmSync(installStamp, { force: true });
    await removeLayers(layers);
    if (found !== undefined) {
      const isInUse = existsSync(join(splitRoot(root, found), "lease"));
      move(ALL_FOLDERS, root, isInUse ? join(root, `project-${found}`) : splitRoot(root, found));
    }
    if (projectIn(other) === startId) move(ALL_FOLDERS, other, root);
  }
  rmSync(projectFile(root), { force: true });
}

/** Format 1 had no ledger. The app ran in the source, which held the version or this host's last stored commit. */
async function addLedger(isolation: Isolation, { root, state, workspace, history }: SessionFolders, head: string) {
  const unfinished = join(root, "state.new");
  const ledger = { host: join(unfinished, "ledger"), inside: "/ledger", writable: true };
  rmSync(unfinished, { recursive: true, force: true });
  for (const { host } of [ledger, workspace]) mkdirSync(host, { recursive: true });
  const script = `${INITIALISE}
    given=$(git --git-dir="$1" rev-parse -q --verify "$2^{commit}" || git --git-dir="$1" rev-parse -q --verify main) || exit 0
    export GIT_ALTERNATE_OBJECT_DIRECTORIES="$1/objects"
    git read-tree "$given"
    git ls-files -z --deleted > "$GIT_DIR/missing"
    git update-index -z --force-remove --stdin < "$GIT_DIR/missing"`;
  const git = new Git(isolation, ledger, workspace, [{ ...history, writable: false }]);
  await git.bytes(script, { values: [isolation.pathOf(history), head] }).finally(() => git.close());
  renameSync(unfinished, state);
}

const Format2Databases = z.looseObject({
  schema: z.string(),
  triedOn: z.string().optional(),
  snapshots: z.array(z.object({ schema: z.string() })),
});

/** Format 2 left databases ahead of the version after an undo. A file that no version has makes them go back. */
function markDatabasesAhead({ state }: SessionFolders) {
  const file = join(state, "databases.json");
  const old = existsSync(file) && Format2Databases.safeParse(JSON.parse(readFileSync(file, "utf8"))).data;
  if (!old) return;
  const { triedOn, snapshots, ...progress } = old;
  const isAhead = triedOn !== undefined || snapshots.some(({ schema }) => schema === progress.schema);
  writeFileSync(`${file}.new`, JSON.stringify(isAhead ? { ...progress, schema: "1", files: ["0"] } : progress));
  renameSync(`${file}.new`, file);
}

/** Runs the steps that need to know the session's version, when the session is first opened. */
export async function migrateFolder(isolation: Isolation, folders: SessionFolders, startId: number, head: string) {
  const hadState = existsSync(folders.state);
  await recoverOwnData(folders, startId);
  markDatabasesAhead(folders);
  if (!hadState && !existsSync(folders.state) && existsSync(join(folders.history.host, "HEAD")))
    await addLedger(isolation, folders, head);
}
