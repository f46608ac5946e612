import { readdir, readFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { SIGNED_OUT } from "../../../worker/protocol/api/apps.ts";
import type { ScenarioName } from "../../../worker/protocol/api/demos.ts";
import { darkMode } from "./dark-mode/scenario.ts";
import { guestFavorites } from "./guest-favorites/scenario.ts";
import { addImport, importsFrom, removeOrphanedImports } from "./imports.ts";
import { mapView } from "./map-view/scenario.ts";
import { promoBanner } from "./promo-banner/scenario.ts";
import { recentlyViewed } from "./recently-viewed/scenario.ts";
import type { Connection, Scenario } from "./scenario.ts";
import { sortControl } from "./sort-control/scenario.ts";
import { ScenarioMismatch, SourceFile } from "./source-file.ts";
import { totalPrice } from "./total-price/scenario.ts";

type Write = { path: string; content: string };
type Read = (path: string) => Promise<string | undefined>;

export type ScenarioPlan =
  | ({ kind: "ready"; writes: Write[] } & Omit<Scenario, "connections">)
  | { kind: "already_applied" }
  | { kind: "does_not_fit" };

const DEFINITIONS: Record<ScenarioName, Scenario> = {
  "dark-mode": darkMode,
  "total-price": totalPrice,
  "map-view": mapView,
  "guest-favorites": guestFavorites,
  "sort-control": sortControl,
  "promo-banner": promoBanner,
  "recently-viewed": recentlyViewed,
};

/**
 * Works out what to write so that a workspace has a scenario, and writes nothing itself.
 * A scenario that is partly there is completed.
 */
export async function planScenario(name: ScenarioName, read: Read): Promise<ScenarioPlan> {
  try {
    return await plan(DEFINITIONS[name], await loadAdditions(name), read);
  } catch (error) {
    if (error instanceof ScenarioMismatch) return { kind: "does_not_fit" };
    throw error;
  }
}

async function plan({ connections, summary, tests }: Scenario, additions: Write[], read: Read): Promise<ScenarioPlan> {
  const addedPaths = new Set(additions.map(({ path }) => path));
  const dependencies = additions.flatMap(relativeImports).filter(({ path }) => !addedPaths.has(path));
  const paths = new Set([
    ...addedPaths,
    ...connections.map(({ file }) => file),
    ...dependencies.map(({ path }) => path),
  ]);
  const workspace = new Map(await Promise.all([...paths].map(async (path) => [path, await read(path)] as const)));

  function open(path: string): SourceFile {
    const text = workspace.get(path);
    if (text === undefined) throw new ScenarioMismatch(`${path} is gone`);
    return new SourceFile(path, text);
  }

  const missing = additions.filter(({ path }) => workspace.get(path) === undefined);
  const pending = connections.filter((connection) => !isConnected(open(connection.file), connection));
  if (missing.length === 0 && pending.length === 0) return { kind: "already_applied" };

  for (const { path, content } of additions) {
    if ((workspace.get(path) ?? content) !== content) throw new ScenarioMismatch(`${path} is taken`);
  }
  for (const { path, names } of dependencies) {
    const file = open(path);
    if (!names.every((name) => file.exports(name))) throw new ScenarioMismatch(`${path} has lost an export`);
  }

  const edited = new Map<string, SourceFile>();
  for (const connection of pending) {
    edited.set(connection.file, connect(edited.get(connection.file) ?? open(connection.file), connection));
  }
  const edits = [...edited.values()].map(({ path, text }) => ({ path, content: text }));
  // A guest has stored nothing, so the tests do not depend on what the visitor has tried.
  const asGuest = tests.map((test) => ({ ...test, as: SIGNED_OUT }));
  return { kind: "ready", writes: [...missing, ...edits], summary, tests: asGuest };
}

function isConnected(file: SourceFile, { name, from }: Connection): boolean {
  return importsFrom(file, name, from) && file.uses(name);
}

function connect(file: SourceFile, { name, from, edit }: Connection): SourceFile {
  if (file.uses(name)) throw new ScenarioMismatch(`${name} means something else in ${file.path}`);
  return removeOrphanedImports(addImport(file.with(edit(file, name)), name, from), file);
}

async function loadAdditions(name: ScenarioName): Promise<Write[]> {
  const root = join(import.meta.dirname, name, "files");
  const entries = await readdir(root, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Promise.all(
    files.sort().map(async (file) => ({
      path: relative(root, file).replaceAll(sep, "/"),
      content: await readFile(file, "utf8"),
    })),
  );
}

function relativeImports({ path, content }: Write): { path: string; names: string[] }[] {
  if (!/\.tsx?$/.test(path)) return [];
  const file = new SourceFile(path, content);
  return file.imports
    .filter(({ source }) => source.value.startsWith("."))
    .map((declaration) => ({
      path: file.resolve(declaration),
      names: declaration.specifiers.map(({ local }) => local.name),
    }));
}
