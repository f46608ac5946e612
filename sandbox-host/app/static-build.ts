import { PLAIN_NODE, STATIC_SITE } from "../../worker/protocol/common/frameworks.ts";
import type { Files } from "../source/files.ts";
import { dependenciesOf } from "./manifest.ts";
import type { Plan } from "./plan.ts";
import { inFolder, type ProjectTree } from "./project-tree.ts";

/** A null command means that the site needs no build. */
export type StaticBuild = { command: string | null };

const CONFIG = /^[\w-]+\.config\.[cm]?[jt]s$/;

/** Returns undefined for an app that needs a server: its own, a database, or one that its dev server proxies to. */
export async function staticBuildOf(files: Files, tree: ProjectTree, plan: Plan): Promise<StaticBuild | undefined> {
  const { app, recipe, manager, commands } = plan;
  if (recipe.services.length + recipe.processes.length > 0) return undefined;
  if (app.framework === STATIC_SITE) return commands.start === null ? { command: null } : undefined;

  const paths = tree.within(app.root).filter((path) => CONFIG.test(path));
  const configs = await files.read(paths.map((path) => inFolder(app.root, path)));
  const says = (pattern: RegExp) => configs.some(({ content }) => pattern.test(content.replace(/^\s*\/\/.*/gm, "")));
  const uses = (pattern: RegExp) => Object.keys(dependenciesOf(app.manifest)).some((name) => pattern.test(name));
  if (says(/\bproxy\s*:/) || app.manifest?.proxy) return undefined;

  const isStatic: Record<string, boolean> = {
    next: says(/\boutput\s*:\s*["'`]export/),
    nuxt: !tree.within(app.root).some((path) => /^server\/(api|routes)\//.test(path)),
    sveltekit: says(/adapter-static/),
    astro: !says(/\badapter\s*:/),
    angular: !uses(/^@angular\/ssr$/),
    "create-react-app": true,
    "react-router": says(/\bssr\s*:\s*false/),
    [PLAIN_NODE.id]: uses(/^(webpack-dev-server|parcel|@vue\/cli-service|gatsby)$/),
  };
  const isVitePage = app.framework.pageScript?.test(commands.start ?? "") && tree.pageFolders.has(app.root);
  if (!(isStatic[app.framework.id] ?? isVitePage)) return undefined;
  if (app.framework.id === "nuxt") return { command: "nuxt generate" };
  if (app.manifest?.scripts.build) return { command: `${commands.install === null ? "npm" : manager.name} run build` };
  return isVitePage ? { command: "vite build" } : undefined;
}
