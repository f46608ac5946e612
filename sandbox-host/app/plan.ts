import type { ProjectAnalysis, ServerFailure } from "../../worker/protocol/api/preview.ts";
import type { Recipe } from "../../worker/protocol/api/recipe.ts";
import { PLAIN_NODE, STATIC_SITE } from "../../worker/protocol/common/frameworks.ts";
import type { OpenProjectSettings } from "../../worker/protocol/host/launch.ts";
import { type App, appAt, evidenceFor, findApps } from "./detect.ts";
import { detectChecks } from "./detect-checks.ts";
import { dependenciesOf } from "./manifest.ts";
import { choosePackageManager, installFolder, type PackageManager } from "./package-managers.ts";
import { ancestry, inFolder, type ProjectTree } from "./project-tree.ts";
import { detectRecipe } from "./recipe/detect-recipe.ts";
import { findFullStack, procfileOf } from "./recipe/processes.ts";
import { detectedBuildCommand, detectedStartCommand, forPreview } from "./start-command.ts";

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

export type Install = { folder: string; manager: PackageManager; command: string };

export type Plan = {
  app: App;
  manager: PackageManager;
  installFolder: string;
  commands: { install: string | null; build: string | null; start: string | null };
  recipe: Recipe;
  /** These installs are for processes whose packages are separate from the page's. */
  furtherInstalls: Install[];
};

const choicesOf = (apps: App[]) =>
  apps
    .slice(0, MAX_CHOICES)
    .map(({ root, framework }) => ({ root, name: `${root || "Top folder"} (${framework.name})` }));

function chooseApp(tree: ProjectTree, { root, start_command }: OpenProjectSettings): App {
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
  const apps = findApps(tree).filter((app) => app.root.startsWith(inside));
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
  if (isProcfiles) return { root: root ?? "", framework: PLAIN_NODE, manifest: tree.manifests.get(root ?? "") };
  throw new LaunchFailure(
    "No web app was found in this project. Name its folder or its start command in the settings.",
    { kind: "no_project" },
  );
}

/** Plans the launch from what is detected. The owner's settings override that. */
export function planLaunch(tree: ProjectTree, settings: OpenProjectSettings): Plan {
  const app = chooseApp(tree, settings);
  const folder = installFolder(tree, app.root);
  const manager = choosePackageManager(tree, folder, settings.install_command);
  const hasPackages =
    app.manifest && (tree.isWorkspaceRoot(folder) || Object.keys(dependenciesOf(app.manifest)).length > 0);
  const hasOnlyProcfile = app.framework === PLAIN_NODE && !app.script && !app.mainFile;
  const detectedStart = hasOnlyProcfile ? (procfileOf(tree, app.root).get("web") ?? null) : detectedStartCommand(app);
  const recipe = settings.recipe ?? detectRecipe(tree, app, settings);
  const furtherInstalls = [...new Set(recipe.processes.map((each) => installFolder(tree, each.folder)))]
    .filter((other) => other !== folder && Object.keys(dependenciesOf(tree.manifests.get(other))).length > 0)
    .map((other) => ({ folder: other, manager: choosePackageManager(tree, other, null) }))
    .map((each) => ({ ...each, command: each.manager.install }));
  return {
    app,
    manager,
    installFolder: folder,
    recipe,
    furtherInstalls,
    commands: {
      install: settings.install_command ?? (hasPackages ? manager.install : null),
      build: settings.build_command ?? detectedBuildCommand(app),
      start: settings.start_command ?? (detectedStart && forPreview(detectedStart)),
    },
  };
}

export function analyseProject(tree: ProjectTree, settings: OpenProjectSettings): ProjectAnalysis {
  const common = { file_structure: { all_files: tree.paths }, apps: choicesOf(findApps(tree)) };
  try {
    const plan = planLaunch(tree, settings);
    const { app, manager, commands } = plan;
    const evidence = evidenceFor(tree, app);
    return {
      ...common,
      project_type: app.framework.id,
      confidence: evidence.reduce((sum, { percent }) => sum + percent, 0) / 100,
      configuration: { name: app.framework.name, port: app.framework.port },
      fallback_mode: app.framework === PLAIN_NODE,
      evidence: evidence.map(({ percent, text }) => `${text} (+${percent}%)`),
      root: app.root,
      package_manager: commands.install === null ? null : manager.name,
      commands,
      recipe: detectRecipe(tree, app, settings),
      checks: detectChecks(tree, plan),
      dependencies: Object.keys(dependenciesOf(app.manifest)),
      scripts: app.manifest?.scripts ?? {},
    };
  } catch (error) {
    if (!(error instanceof LaunchFailure)) throw error;
    const nothing = { project_type: null, confidence: 0, fallback_mode: true, dependencies: [], scripts: {} };
    return { ...common, ...nothing, configuration: { name: "Unknown project", port: null }, evidence: [error.message] };
  }
}
