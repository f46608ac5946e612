import type { ServerFailure } from "../../worker/protocol/api/preview.ts";
import type { Recipe, ServiceName } from "../../worker/protocol/api/recipe.ts";
import { PLAIN_NODE, STATIC_SITE } from "../../worker/protocol/common/frameworks.ts";
import type { OpenProjectSettings } from "../../worker/protocol/host/launch.ts";
import { appAt, findApps, isDocumentation } from "./detect.ts";
import { ancestry, inFolder, type ProjectTree } from "./project-tree.ts";
import { detectRecipe } from "./recipe/detect-recipe.ts";
import { findFullStack, procfileOf } from "./recipe/processes.ts";
import { SERVICES } from "./services/index.ts";
import { EXTENSIONS } from "./services/postgres.ts";
import { TOOLCHAINS } from "./toolchains/index.ts";
import { node } from "./toolchains/node/index.ts";
import { detectedBuildCommand, detectedStartCommand, forOldNode, forPreview } from "./toolchains/node/start-command.ts";
import { OWN_MAJOR } from "./toolchains/node/version.ts";
import type { App, PackageManager, Toolchain } from "./toolchains/toolchain.ts";
import { whatIsMissing, whyNotTheApp } from "./unrun-parts.ts";

const MAX_CHOICES = 30;

/** A launch failure says why a server cannot start, in a sentence for the user, and what they can do about it. */
export class LaunchFailure extends Error {
  readonly failure: ServerFailure;
  /** This is what the failed command printed. */
  readonly output: string[];

  constructor(sentence: string, failure: ServerFailure, output: string[] = []) {
    super(sentence);
    this.failure = failure;
    this.output = output;
  }
}

export type PlannedInstall = { folder: string; manager: PackageManager; command: string };

export type Plan = {
  app: App;
  manager: PackageManager;
  installFolder: string;
  commands: { install: string | null; build: string | null; start: string | null };
  recipe: Recipe;
  /** These installs are for processes whose packages are separate from the page's. */
  furtherInstalls: PlannedInstall[];
  toolchains: Toolchain[];
  /** These are the recipe's runtimes, and those that the project's own files call for. */
  runtimes: string[];
  serviceRuntimes: Partial<Record<ServiceName, string | undefined>>;
  /** This tells the user that what runs is less than the whole app. */
  shortfall: string | undefined;
};

export const choicesOf = (apps: App[]) =>
  apps
    .slice(0, MAX_CHOICES)
    .map(({ root, framework }) => ({ root, name: `${root || "Top folder"} (${framework.name})` }));

function chooseApp(tree: ProjectTree, { root, start_command }: OpenProjectSettings): App | undefined {
  const broken = ancestry(root ?? "").find((folder) => tree.manifests.has(folder) && !tree.manifests.get(folder));
  if (broken !== undefined) {
    const problem = `${inFolder(broken, "package.json")} is not valid JSON`;
    throw new LaunchFailure(`The app cannot start, because ${problem}.`, {
      kind: "start",
      fix_request: `${problem}. Please repair it.`,
    });
  }
  const named = root === null ? undefined : appAt(tree, root);
  if (named) return named;

  const stack = root === null && start_command === null ? findFullStack(tree) : undefined;
  if (stack) return stack.page;

  const inside = root ? `${root}/` : "";
  if (tree.within(root ?? "").length === 0)
    throw new LaunchFailure(`The project has no folder "${root}".`, { kind: "no_project" });
  const all = findApps(tree).filter((app) => app.root.startsWith(inside));
  const apps = all.every(isDocumentation) ? all : all.filter((app) => !isDocumentation(app));
  // The owner's command is for the folder that they named, or for the only app.
  if (start_command !== null && (root !== null || apps.length !== 1)) {
    return { root: root ?? "", framework: PLAIN_NODE, manifest: tree.manifests.get(root ?? "") };
  }
  const isProcfiles = procfileOf(tree, root ?? "").has("web") && !tree.pageFolders.has(root ?? "");
  if (apps.length > 1 && !(isProcfiles && apps[0]?.framework === STATIC_SITE)) {
    throw new LaunchFailure("This project holds several apps. Choose the one to work on.", {
      kind: "choose_app",
      choices: choicesOf(apps),
    });
  }
  if (apps[0] && !(isProcfiles && apps[0].framework === STATIC_SITE)) return apps[0];
  return isProcfiles
    ? { root: root ?? "", framework: PLAIN_NODE, manifest: tree.manifests.get(root ?? "") }
    : undefined;
}

const nameOf = (runtime: string) => runtime.split("=")[0];

/** All of an app's processes share one release of each runtime, and the first that is named wins. */
const distinct = (runtimes: string[]) =>
  runtimes.filter((runtime, at) => runtimes.findIndex((other) => nameOf(other) === nameOf(runtime)) === at);

/** Returns the major release of Node that the app runs on, if that is not reshape's own. */
export const nodeMajorIn = (runtimes: string[]) =>
  runtimes.flatMap((runtime) => /^node=(\d+)/.exec(runtime)?.[1] ?? []).map(Number)[0];

/** Plans the launch from what is detected. The owner's settings override that. */
export function planLaunch(tree: ProjectTree, settings: OpenProjectSettings): Plan {
  const app = chooseApp(tree, settings);
  const isByRules = settings.start_command === null && settings.recipe == null;
  const whyNot = isByRules && (settings.root === null || !app) ? whyNotTheApp(tree, app) : undefined;
  if (!app || whyNot)
    throw new LaunchFailure(
      whyNot ?? "No web app was found in this project. Name its folder or its start command in the settings.",
      { kind: "no_project" },
    );
  const hasOnlyProcfile = app.framework === PLAIN_NODE && !app.script && !app.mainFile;
  const detectedStart = hasOnlyProcfile ? (procfileOf(tree, app.root).get("web") ?? null) : detectedStartCommand(app);
  const start = settings.start_command ?? (detectedStart && forPreview(detectedStart));
  const recipe = settings.recipe ?? detectRecipe(tree, app, settings);

  const uses = [
    ...(start === null ? [] : [{ folder: app.root, command: start }]),
    ...recipe.processes,
    ...recipe.setup,
  ].flatMap(({ folder, command }) =>
    TOOLCHAINS.filter((toolchain) => toolchain.isUsed(tree, folder, command)).map((toolchain) => ({
      toolchain,
      folder,
    })),
  );
  const ofPage = uses.filter(({ folder }) => folder === app.root).map(({ toolchain }) => toolchain);
  const toolchain = (app.manifest ? undefined : ofPage.at(-1)) ?? node;
  const { folder, manager, isNeeded } = toolchain.installFor(tree, app.root, settings.install_command);
  const keyOf = (install: { folder: string; manager: PackageManager }) =>
    `${install.folder} ${install.manager.manifest}`;
  const others = uses
    .map((use) => use.toolchain.installFor(tree, use.folder, null))
    .filter((other) => other.isNeeded && keyOf(other) !== keyOf({ folder, manager }));
  const wanted = uses.flatMap((use) => use.toolchain.runtimesFor(tree, use.folder));
  const { runtimes: named = [] } = recipe;
  const runtimes = distinct([...named.filter((runtime) => !EXTENSIONS.includes(runtime)), ...wanted]).filter(
    (runtime) => runtime !== `node=${OWN_MAJOR}`,
  );
  const adapted = (command: string) => ((nodeMajorIn(runtimes) ?? Infinity) < 22 ? forOldNode(command) : command);
  const fitted = <Step extends { command: string }>(step: Step) => ({ ...step, command: adapted(step.command) });
  return {
    app,
    manager,
    installFolder: folder,
    recipe: { ...recipe, setup: recipe.setup.map(fitted), processes: recipe.processes.map(fitted) },
    furtherInstalls: [...new Map(others.map((other) => [keyOf(other), other])).values()].map((other) => ({
      folder: other.folder,
      manager: other.manager,
      command: other.manager.install,
    })),
    toolchains: [...new Set([node, ...uses.map((use) => use.toolchain)])],
    runtimes,
    serviceRuntimes: Object.fromEntries(
      recipe.services.map((name) => [name, SERVICES[name].runtimeFor?.(tree, named)]),
    ),
    shortfall: isByRules && settings.root === null ? whatIsMissing(tree, app, recipe, start ?? "") : undefined,
    commands: {
      install: settings.install_command ?? (isNeeded ? manager.install : null),
      build: settings.build_command ?? detectedBuildCommand(app),
      start: start && adapted(start),
    },
  };
}
