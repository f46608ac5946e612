import type { Files } from "../source/files.ts";
import { referencesTo } from "../source/references.ts";
import { schemaOf } from "./data/schema.ts";
import type { RunningApp } from "./launch.ts";
import { isEnvExample } from "./recipe/env-files.ts";
import { affectsInstall } from "./toolchains/index.ts";

const isWithin = (path: string, folder: string) => folder === "" || path.startsWith(`${folder}/`);

/** Decides what to restart or reload for changed files. A process may read any file, so no name is exempt. */
export async function effectOf(paths: string[], app: RunningApp | undefined, files: Files) {
  const migrates = app?.schema !== undefined && (await schemaOf(files, app.schema.setup)).id !== app.schema.id;
  const isSlow = migrates || paths.some(affectsInstall);
  const root = app?.root ?? "";
  const processes = app?.processes ?? [];
  const folders = [root, ...processes.map(({ folder }) => folder)];
  // A file belongs to the innermost process folder around it. A file in none, such as a shared one, affects all.
  const isFor = (folder: string) => (path: string) => {
    const [owner = folder] = folders.filter((each) => isWithin(path, each)).sort((a, b) => b.length - a.length);
    return owner === folder;
  };
  // A process may also load files from another process's folder.
  const restartable = folders.slice(app?.refresh === "restart" ? 0 : 1);
  const isDecided = isSlow || restartable.every((folder) => paths.some(isFor(folder)));
  const references = isDecided ? [] : await referencesTo(files, paths, ({ isImport }) => isImport);
  const users = references.filter(({ to, isImport }) => isImport || paths.includes(to)).map(({ from }) => from);
  const affected = [...paths, ...users];
  const parts = processes.filter(({ folder }) => affected.some(isFor(folder))).map(({ name }) => name);
  const isPages = affected.some(isFor(root));
  const restartsAll =
    !app ||
    isSlow ||
    paths.some(isEnvExample) ||
    (isPages && app.refresh === "restart") ||
    (parts.length > 0 && !app.restartsPartsAlone);
  return {
    migrates,
    isSlow,
    parts,
    reloads: app?.refresh === "reload",
    restartsAll,
    restartsAny: restartsAll || parts.length > 0,
  };
}
