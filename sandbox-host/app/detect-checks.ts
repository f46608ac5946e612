import { MAX_PROJECT_CHECKS, type ProjectCheck } from "../../worker/protocol/api/project-checks.ts";
import type { OpenProjectSettings } from "../../worker/protocol/host/launch.ts";
import type { Plan } from "./plan.ts";
import type { ProjectTree } from "./project-tree.ts";
import type { CheckKind } from "./toolchains/toolchain.ts";

/** This keeps a check's name within its limit. */
const MAX_FOLDER_CHARS = 40;

/** The quick kinds run first. */
const KINDS: CheckKind[] = ["Type check", "Lint", "Tests", "Build"];

const COMMIT_HOOK = "Commit hook";
const HOOK_FILE = /^((\w[\w.-]*\/)?\.husky|\.?git-?hooks|\.hooks|(\.github|scripts)\/(git-)?hooks)\/pre-commit$/;
const HOOK_TOOLS: [RegExp, string][] = [
  [/^\.?lefthook\.(ya?ml|toml|json)$/, "lefthook run pre-commit"],
  [/^\.pre-commit-config\.yaml$/, "pre-commit run"],
];

/** Finds what git runs before an engineer's commit. It runs in the top folder, wherever its file is. */
function commitHook({ paths, manifests }: ProjectTree): ProjectCheck[] {
  const file = paths.find((path) => HOOK_FILE.test(path));
  const { husky, "simple-git-hooks": simple } = manifests.get("") ?? {};
  const command =
    // Husky runs its files with sh, and git runs the others as programs.
    (file && (file.includes(".husky/") ? `sh -e ${file}` : `chmod +x ${file} && ./${file}`)) ??
    (husky?.hooks ?? simple)?.["pre-commit"] ??
    HOOK_TOOLS.find(([config]) => paths.some((path) => config.test(path)))?.[1];
  return command ? [{ name: COMMIT_HOOK, command, folder: "" }] : [];
}

/** A hook looks at what is staged, so it needs a repository. */
export const isCommitHook = ({ name }: ProjectCheck) => name === COMMIT_HOOK;

/** Finds the checks of the app's folder, of each other part of its recipe, and of the top folder. */
export function detectChecks(tree: ProjectTree, { app, recipe, toolchains }: Plan): ProjectCheck[] {
  const folders = new Set([app.root, ...[...recipe.processes, ...recipe.setup].map(({ folder }) => folder), ""]);
  const found = KINDS.flatMap((kind) => {
    const checksIn = (folder: string) => toolchains.flatMap((toolchain) => toolchain.checkIn(tree, folder, kind) ?? []);
    const coversAll = tree.manifests.keys().every((folder) => folders.has(folder) || checksIn(folder).length === 0);
    const having = [...folders].flatMap((folder) => checksIn(folder).map((check) => ({ ...check, folder })));
    const kept = having.filter(
      ({ folder, delegates }) => !(folder === "" && having.length > 1 && coversAll && delegates),
    );
    return kept.map(({ folder, command }) => {
      const isShared = kept.filter((other) => other.folder === folder).length > 1;
      const place = isShared ? command : folder || "top folder";
      return {
        name: kept.length === 1 && folder === app.root ? kind : `${kind} (${place.slice(-MAX_FOLDER_CHARS)})`,
        command,
        ...(folder !== app.root && { folder }),
      };
    });
  });
  return [...commitHook(tree), ...found].slice(0, MAX_PROJECT_CHECKS);
}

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
