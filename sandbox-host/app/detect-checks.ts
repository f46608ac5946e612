import { MAX_PROJECT_CHECKS, type ProjectCheck } from "../../worker/protocol/api/project-checks.ts";
import type { Recipe } from "../../worker/protocol/api/recipe.ts";
import type { OpenProjectSettings } from "../../worker/protocol/host/launch.ts";
import type { App } from "./detect.ts";
import { installFolder, type PackageManager } from "./package-managers.ts";
import type { ProjectTree } from "./project-tree.ts";

type Plan = {
  app: App;
  manager: PackageManager;
  installFolder: string;
  commands: { install: string | null };
  recipe: Recipe;
};

/** This keeps a check's name within its limit. */
const MAX_FOLDER_CHARS = 40;

/** Each kind lists its usual script names, best first. The quick kinds run first. */
const KINDS = {
  "Type check": [
    "typecheck",
    "type-check",
    "check-types",
    "check:types",
    "test:types",
    "types:check",
    "lint:types",
    "tsc",
    "types",
    "check",
  ],
  Lint: ["lint:check", "lint", "lint:js", "eslint"],
  Tests: ["test:unit", "test:ci", "test:run", "test"],
  Build: ["build"],
};

/** Matching scripts never end, need a browser or a running app, publish something, or are npm's placeholder. */
const NO_CHECK =
  /--watch(?!(All)?=false)|\b(watch|playwright|cypress|wdio|karma|ng test|deploy|publish)\b|no test specified/;
const CHECKS_TYPES = /\b(tsc|tsgo|vue-tsc|svelte-check|astro check|typecheck)\b/;

/** Matches a script that does nothing but run the scripts of other packages. */
const DELEGATES =
  /^((npm|pnpm|yarn|bun)\b[^&;|]*\s(--workspaces?|-ws?|--prefix|--filter|-r|--recursive|workspaces?)|turbo|lerna|nx)\b[^&;|]*$/;

/** Finds the checks of the app's folder, of each other part of its recipe, and of the top folder. */
export function detectChecks(tree: ProjectTree, plan: Plan): ProjectCheck[] {
  const { app, recipe } = plan;
  const folders = new Set([app.root, ...[...recipe.processes, ...recipe.setup].map(({ folder }) => folder), ""]);
  const scriptsIn = (folder: string) => tree.manifests.get(folder)?.scripts ?? {};
  const runnerIn = (folder: string) =>
    plan.commands.install !== null && installFolder(tree, folder) === plan.installFolder ? plan.manager.name : "npm";

  const found = Object.entries(KINDS).flatMap(([kind, candidates]) => {
    const scriptIn = (folder: string) => candidates.find((name) => isCheck(name, scriptsIn(folder)[name]));
    const coversAll = tree.manifests.keys().every((folder) => folders.has(folder) || !scriptIn(folder));
    const having = [...folders].flatMap((folder) => {
      const script = scriptIn(folder);
      return script ? { folder, script } : [];
    });
    const repeatsOthers = ({ folder, script }: (typeof having)[number]) =>
      folder === "" && having.length > 1 && coversAll && DELEGATES.test(scriptsIn(folder)[script] ?? "");
    const kept = having.filter((each) => !repeatsOthers(each));
    return kept.map(({ folder, script }) => ({
      name:
        kept.length === 1 && folder === app.root
          ? kind
          : `${kind} (${folder.slice(-MAX_FOLDER_CHARS) || "top folder"})`,
      command: `${runnerIn(folder)} run ${script}`,
      ...(folder !== app.root && { folder }),
    }));
  });
  return found.slice(0, MAX_PROJECT_CHECKS);
}

const isCheck = (name: string, line: string | undefined) =>
  line !== undefined && !NO_CHECK.test(line) && (!["check", "types"].includes(name) || CHECKS_TYPES.test(line));

/** A type check and a linter only read the source. Any other check may use the app's databases. */
export const mayUseData = ({ name }: ProjectCheck) => !/^(Type check|Lint)($| \()/.test(name);

/** Returns the owner's list of checks or else the detected one, plus the owner's check command. */
export function checksOf(
  tree: ProjectTree,
  plan: Plan,
  { checks, check_command }: OpenProjectSettings,
): ProjectCheck[] {
  const all = [
    ...(checks ?? detectChecks(tree, plan)),
    ...(check_command ? [{ name: "Check command", command: check_command }] : []),
  ];
  return all.filter(
    ({ command, folder }, at) => all.findIndex((other) => other.command === command && other.folder === folder) === at,
  );
}
