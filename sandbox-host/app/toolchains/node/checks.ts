import type { ProjectTree } from "../../project-tree.ts";
import type { CheckKind, FoundCheck } from "../toolchain.ts";
import { installFor } from "./package-managers.ts";

/** Each kind lists its usual script names, best first. */
const SCRIPTS: Record<CheckKind, string[]> = {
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

const isCheck = (name: string, line: string | undefined) =>
  line !== undefined && !NO_CHECK.test(line) && (!["check", "types"].includes(name) || CHECKS_TYPES.test(line));

export function checkIn(tree: ProjectTree, folder: string, kind: CheckKind): FoundCheck | undefined {
  const scripts = tree.manifests.get(folder)?.scripts ?? {};
  const script = SCRIPTS[kind].find((name) => isCheck(name, scripts[name]));
  if (!script) return undefined;
  const { manager, isNeeded } = installFor(tree, folder, null);
  return {
    command: `${isNeeded ? manager.name : "npm"} run ${script}`,
    delegates: DELEGATES.test(scripts[script] ?? ""),
  };
}
