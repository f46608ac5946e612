import type { RunningApp } from "./launch.ts";
import { affectsInstall } from "./packages/install.ts";
import { isEnvExample } from "./recipe/env-files.ts";
import { isMigration } from "./recipe/setup.ts";

/** Whatever its folder, no process reads these. */
const ONLY_READ_BY_PEOPLE = /(^|\/)(README|CHANGELOG|LICENSE)[^/]*$|\.(test|spec)\.\w+$/i;

const isWithin = (path: string, folder: string) => folder === "" || path.startsWith(`${folder}/`);

/** What has to happen for changed files to show. */
export function effectOf(paths: string[], app: RunningApp | undefined) {
  const isSlow = paths.some((path) => affectsInstall(path) || (app?.migrates !== false && isMigration(path)));
  const [root, processes] = [app?.root ?? "", app?.processes ?? []];
  const folders = [root, ...processes.map(({ folder }) => folder)];
  // A file belongs to the innermost folder around it. One in none, such as a shared package's, may be anyone's.
  const isFor = (folder: string) => (path: string) => {
    const [owner = folder] = folders.filter((each) => isWithin(path, each)).sort((a, b) => b.length - a.length);
    return owner === folder;
  };
  const read = paths.filter((path) => !ONLY_READ_BY_PEOPLE.test(path));
  const parts = processes.filter(({ folder }) => read.some(isFor(folder))).map(({ name }) => name);
  const isPages = paths.some(isFor(root));
  return {
    isSlow,
    parts,
    reloads: app?.refresh === "reload",
    restartsAll:
      isSlow ||
      paths.some(isEnvExample) ||
      (isPages && app?.refresh === "restart") ||
      (parts.length > 0 && !app?.restartsPartsAlone),
  };
}
