import type { ProjectCheck } from "../../worker/protocol/api/project-checks.ts";
import type { OpenProjectSettings } from "../../worker/protocol/host/launch.ts";
import type { App } from "./detect.ts";
import type { PackageManager } from "./package-managers.ts";

type Plan = { app: App; manager: PackageManager; commands: { install: string | null } };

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

export function detectChecks({ app, manager, commands }: Plan): ProjectCheck[] {
  const scripts = app.manifest?.scripts ?? {};
  const runner = commands.install === null ? "npm" : manager.name;
  const fits = (name: string, line = scripts[name]) =>
    line !== undefined && !NO_CHECK.test(line) && (!["check", "types"].includes(name) || CHECKS_TYPES.test(line));
  return Object.entries(KINDS).flatMap(([name, candidates]) => {
    const script = candidates.find((candidate) => fits(candidate));
    return script ? { name, command: `${runner} run ${script}` } : [];
  });
}

/** Returns the owner's list of checks or else the detected one, plus the owner's check command. */
export function checksOf(plan: Plan, { checks, check_command }: OpenProjectSettings): ProjectCheck[] {
  const all = [
    ...(checks ?? detectChecks(plan)),
    ...(check_command ? [{ name: "Check command", command: check_command }] : []),
  ];
  return all.filter(({ command }, at) => all.findIndex((other) => other.command === command) === at);
}
