import { posix } from "node:path";
import { DJANGO, FASTAPI, FLASK } from "../../../../worker/protocol/common/frameworks.ts";
import { quote } from "../../../sandbox/sandbox.ts";
import { ancestry, folderOf, type ProjectTree } from "../../project-tree.ts";
import type { App } from "../toolchain.ts";
import { projectAround } from "./project.ts";

/** Each matches a module that holds the app, and gives its name or its factory's. A ready app is preferred. */
const ENTRIES = [
  /^(\w+)(?: *: *\w+)? *= *(?:\w+\.)?(?:FastAPI|Flask|(?:create|make|get|init)_app\w*)\(/m,
  /^def ((?:create|make)_app\w*)\(/m,
];
const RUNS_ITSELF = /^if __name__ *== *["']__main__["'] *:[\s\S]*?\.run\(/m;

const relative = (path: string, folder: string) => (folder ? path.slice(folder.length + 1) : path);
const word = (text: string) => (/^[\w./:-]+$/.test(text) ? text : quote(text));

type Entry = { root: string; file: string; target: string; isFactory: boolean; runsItself: boolean };

/** A module is imported from the folder above its package, or from the project's if its imports name its own folder. */
function rootOf(tree: ProjectTree, path: string, text: string, project: string): string {
  const levels = ancestry(folderOf(path)).filter((level) => level.length > project.length);
  const isPackage = (level: string) =>
    tree.has(level, "__init__.py") ||
    RegExp(`^ *(from|import) +${RegExp.escape(posix.basename(level))}\\.`, "m").test(text) ||
    (level === levels[0] && /^ *from +\./m.test(text));
  const top = levels.findLast(isPackage);
  return top === undefined ? folderOf(path) : folderOf(top);
}

function entryIn(tree: ProjectTree, project: string): Entry | undefined {
  const modules = [...tree.codeTexts].filter(
    ([path]) => path.endsWith(".py") && projectAround(tree, folderOf(path))?.folder === project,
  );
  for (const pattern of ENTRIES)
    for (const [path, text] of modules) {
      const name = pattern.exec(text)?.[1];
      if (!name) continue;
      const root = rootOf(tree, path, text, project);
      const file = relative(path, root);
      const target = `${file.replace(/(\/__init__)?\.py$/, "").replaceAll("/", ".")}:${name}`;
      return { root, file, target, isFactory: pattern !== ENTRIES[0], runsItself: RUNS_ITSELF.test(text) };
    }
  return undefined;
}

/** reshape restarts a server itself, so none is started with its reloader. */
export function appIn(tree: ProjectTree, project: string, port?: number): (App & { flaskApp?: string }) | undefined {
  const packages = projectAround(tree, project)?.packages ?? new Map();
  const portOr = (usual: number) => `\${PORT:-${port ?? usual}}`;
  const manager = [...tree.codeTexts].find(
    ([path, text]) =>
      posix.basename(path) === "manage.py" &&
      /django/i.test(text) &&
      projectAround(tree, folderOf(path))?.folder === project,
  )?.[0];
  if (manager)
    return {
      root: folderOf(manager),
      framework: DJANGO,
      command: `python manage.py runserver --noreload ${portOr(DJANGO.port)}`,
    };
  const entry = entryIn(tree, project);
  if (!entry) return undefined;
  const { root, file, target, isFactory, runsItself } = entry;
  if (packages.has("fastapi"))
    return {
      root,
      framework: FASTAPI,
      command: `uvicorn ${word(target)}${isFactory ? " --factory" : ""} --port ${portOr(FASTAPI.port)}`,
    };
  if (![...packages.keys()].some((name) => name.startsWith("flask"))) return undefined;
  const flaskApp = `FLASK_APP=${word(isFactory ? `${target}()` : target)}`;
  // Such a file often creates the tables before it serves.
  const command =
    runsItself && !file.includes("/")
      ? `python ${word(file)}`
      : `${flaskApp} flask run --no-reload --port ${portOr(FLASK.port)}`;
  return { root, framework: FLASK, command, flaskApp };
}

export function appAt(tree: ProjectTree, folder: string): App | undefined {
  const project = projectAround(tree, folder);
  const app = project && appIn(tree, project.folder, tree.backEndPort);
  return project?.folder === folder || app?.root === folder ? app : undefined;
}
