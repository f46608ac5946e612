import type { ProjectAnalysis } from "../../worker/protocol/api/preview.ts";
import { PLAIN_NODE } from "../../worker/protocol/common/frameworks.ts";
import type { OpenProjectSettings } from "../../worker/protocol/host/launch.ts";
import { evidenceFor, findApps } from "./detect.ts";
import { detectChecks } from "./detect-checks.ts";
import { choicesOf, LaunchFailure, planLaunch } from "./plan.ts";
import type { ProjectTree } from "./project-tree.ts";
import { detectRecipe } from "./recipe/detect-recipe.ts";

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
      runtimes: plan.runtimes,
      recipe: detectRecipe(tree, app, settings),
      checks: detectChecks(tree, plan),
      dependencies: plan.toolchains.flatMap((toolchain) => toolchain.dependenciesIn(tree, app.root)),
      scripts: app.manifest?.scripts ?? {},
    };
  } catch (error) {
    if (!(error instanceof LaunchFailure)) throw error;
    const nothing = { project_type: null, confidence: 0, fallback_mode: true, dependencies: [], scripts: {} };
    return { ...common, ...nothing, configuration: { name: "Unknown project", port: null }, evidence: [error.message] };
  }
}
