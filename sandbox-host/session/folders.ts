import { existsSync } from "node:fs";
import { mkdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { RunningCopy } from "../app/running-copy.ts";
import { removeTwin, type TwinFolders } from "../app/twin.ts";
import type { Isolation, Mount } from "../sandbox/sandbox.ts";

export type SessionFolders = ReturnType<typeof foldersAt>;

export const sessionsFolder = (hostFolder: string) => join(hostFolder, "sessions");

/** The templates' packages are in a parent folder of every workspace, in a sandbox or not, so Node finds them. */
export const templateModules = (hostFolder: string): Mount => ({
  host: join(hostFolder, "node_modules"),
  inside: "/node_modules",
});

export const sessionFolders = (hostFolder: string, sessionId: string) =>
  foldersAt(join(sessionsFolder(hostFolder), sessionId), hostFolder);

/** The running copy, its cache folder and `state` hold the app's data. The rest can be rebuilt from the checkpoints. */
export function foldersAt(root: string, hostFolder: string) {
  const own = (name: string): Mount => ({ host: join(root, name), inside: `/${name}`, writable: true });
  const inTwin = (name: string) => join(root, "twin", name);
  const twin: TwinFolders = {
    root: inTwin(""),
    workspace: { ...own("workspace"), host: inTwin("workspace") },
    cache: { ...own("cache"), host: inTwin("cache") },
    runningCopy: { host: inTwin("workspace"), inside: "/twin" },
    history: own("history"),
    modules: templateModules(hostFolder),
    ...{
      state: inTwin("state"),
      installStamp: inTwin("installed"),
      layers: inTwin("layers"),
      making: inTwin("making"),
    },
  };
  return {
    root,
    /** The twin has a folder for each of the running copy's, and its processes see them under the same names. */
    twin,
    /** This is the running copy. The app, Codex and the project's tools each see their own folder as /workspace. */
    workspace: own("workspace"),
    source: { ...own("source"), inside: "/workspace" },
    trial: { ...own("trial"), inside: "/workspace" },
    /** Codex and the project's tools get this read-only view of the running copy, for its packages. */
    runningCopy: { ...own("workspace"), inside: "/running-copy", writable: false },
    /** This holds the running copy's ledger, and its databases' progress and snapshots. */
    state: join(root, "state"),
    /** Only our git commands mount this, so workspace code cannot touch the history. */
    history: own("history"),
    codexHome: own("codex-home"),
    /** This holds the session's home folder, package cache and package manager. */
    cache: own("cache"),
    /** This bare repository exists only during an import, update or push. */
    incoming: own("incoming"),
    /** The host writes these two folders, and sandboxes only read them. */
    downloads: { ...own("downloads"), writable: false },
    attachments: { ...own("attachments"), writable: false },
    modules: templateModules(hostFolder),
    browser: join(root, "browser"),
    installStamp: join(root, "installed"),
    /** This holds the session's writes on top of the shared packages that it borrows. */
    layers: join(root, "layers"),
    /** An install is built here before it moves to the store. */
    making: join(root, "making"),
    leaseFile: join(root, "lease"),
  };
}

export async function prepareFolders(folders: SessionFolders) {
  const { root, workspace, source, history, codexHome, cache, downloads, attachments, modules } = folders;
  const paths = [
    ...[workspace, source, history, codexHome, cache, downloads, attachments, modules, folders.twin.workspace].map(
      ({ host }) => host,
    ),
    folders.state,
    // Without a sandbox, this keeps tools from taking a repository around DATA_DIR for the project's own.
    join(root, ".git"),
  ];
  for (const path of paths) await mkdir(path, { recursive: true });
}

/** Deletes everything of a closed session except the app's data. */
export async function freeFolders(isolation: Isolation, folders: SessionFolders) {
  const { workspace, source, trial, history, codexHome, incoming, downloads, attachments } = folders;
  // Without a ledger, the source's files cannot be told from the data.
  if (!existsSync(workspace.host) || !existsSync(folders.state)) return;
  const remove = (path: string) => rm(path, { recursive: true, force: true });
  const scratch = [source, trial, codexHome, incoming, downloads, attachments].map(({ host }) => host);
  for (const path of [...scratch, folders.browser, folders.making]) await remove(path);
  await removeTwin(folders.twin);
  await prepareFolders(folders);
  await new RunningCopy(isolation, folders).removeAllButData();
  for (const path of [...scratch, history.host, folders.twin.root]) await remove(path);
  // The folder stays if the app has left anything in it.
  await rmdir(workspace.host).catch(() => {});
}
