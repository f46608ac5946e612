import { FRAMEWORKS, type Framework, PLAIN_NODE, STATIC_SITE } from "../../worker/protocol/common/frameworks.ts";
import { dependenciesOf, type Manifest } from "./manifest.ts";
import { inFolder, mayHoldApp, type ProjectTree } from "./project-tree.ts";

const START_SCRIPTS = ["dev", "develop", "start:dev", "dev:web", "serve", "start"];
const MAIN_FILES = ["server", "app", "index", "main"].flatMap((name) =>
  ["js", "mjs", "cjs"].map((type) => `${name}.${type}`),
);

export type App = {
  root: string;
  framework: Framework;
  manifest?: Manifest;
  /** This script starts the app, if it has a suitable one. */
  script?: string;
  mainFile?: string;
};

export type Evidence = { percent: number; text: string };

function startScript(framework: Framework, { scripts }: Manifest): string | undefined {
  const usable = START_SCRIPTS.filter((name) => scripts[name] && !framework.productionScript?.test(scripts[name]));
  // A static site's scripts only serve its files or build its styles, and a library's `dev` only compiles it.
  return framework === PLAIN_NODE ? usable.find((name) => framework.program?.test(scripts[name] ?? "")) : usable[0];
}

/** Returns the app that runs in a folder, if any. */
export function appAt(tree: ProjectTree, root: string): App | undefined {
  const manifest = tree.manifests.get(root);
  const hasPage = tree.pageFolders.has(root);
  if (manifest) {
    const dependencies = dependenciesOf(manifest);
    const framework = FRAMEWORKS.find(({ packages }) => packages.every((name) => name in dependencies)) ?? PLAIN_NODE;
    const script = startScript(framework, manifest);
    const mainFiles = framework === PLAIN_NODE ? ["server.js"] : [manifest.main ?? "", ...MAIN_FILES];
    const mainFile = tree.mainServers.get(root) ?? mainFiles.find((name) => tree.has(root, name));
    const runs = framework.pageScript
      ? hasPage || framework.pageScript.test(manifest.scripts[script ?? ""] ?? "")
      : (framework.command ?? script ?? mainFile) !== undefined;
    if (runs) return { root, framework, manifest, script, mainFile };
    const anyScript = START_SCRIPTS.find((name) => manifest.scripts[name]);
    const mayBeLibrary = manifest.main !== undefined || root !== "" || tree.isWorkspaceRoot(root);
    const isBundled = Object.keys(dependencies).some((name) => /^(webpack|parcel|@vue\/cli|gatsby)/.test(name));
    if (anyScript && (isBundled || !(mayBeLibrary || hasPage)))
      return { root, framework: PLAIN_NODE, manifest, script: anyScript };
  }
  if (hasPage) return { root, framework: STATIC_SITE };
  return tree.has(root, "server.js") ? { root, framework: PLAIN_NODE, mainFile: "server.js" } : undefined;
}

/** A library is a package that another app uses, or one that depends on a framework but does not seem to run it. */
function isLibrary(tree: ProjectTree, app: App, others: App[]): boolean {
  const { root, manifest, script } = app;
  const isUsed = others.some((other) => other.root !== "" && (manifest?.name ?? "") in dependenciesOf(other.manifest));
  const isStarted = app.framework.program?.test(manifest?.scripts[script ?? ""] ?? "") || tree.mainServers.has(root);
  const looksShared = manifest?.main !== undefined || /^(packages|libs?)\//.test(root);
  return root !== "" && (isUsed || (looksShared && !isStarted && !hasMarker(tree, app)));
}

/** Returns the project's apps. If there are several, the user has to choose. */
export function findApps(tree: ProjectTree): App[] {
  const runnable = [...tree.manifests.keys()]
    .flatMap((folder) => appAt(tree, folder) ?? [])
    .filter(({ framework }) => framework !== STATIC_SITE);
  const proper = runnable.filter((app) => !isLibrary(tree, app, runnable));
  const apps = proper.some(({ root }) => root !== "") ? proper : runnable;
  const [top] = apps.filter(({ root }) => root === "");
  // The root of a monorepo often lists its apps' frameworks, and has scripts that start them all.
  const isOnlyUmbrella =
    top && apps.length > 1 && (tree.isWorkspaceRoot("") || top.framework === PLAIN_NODE) && !hasMarker(tree, top);
  if (top && !isOnlyUmbrella) return [top];
  if (apps.length > 0) return apps.filter((app) => app !== top);

  const atRoot = appAt(tree, "");
  if (atRoot) return [atRoot];
  const folders = [...tree.pageFolders].filter((folder) => mayHoldApp(`${folder}/`));
  const depth = (folder: string) => folder.split("/").length;
  const shallowest = folders.reduce((least, folder) => Math.min(least, depth(folder)), Infinity);
  return folders.filter((folder) => depth(folder) === shallowest).map((root) => ({ root, framework: STATIC_SITE }));
}

const markerOf = (tree: ProjectTree, { root, framework }: App) =>
  tree.within(root).find((path) => framework.marker?.test(path));
const hasMarker = (tree: ProjectTree, app: App) => markerOf(tree, app) !== undefined;

/** The percentages add up to the confidence. */
export function evidenceFor(tree: ProjectTree, app: App): Evidence[] {
  const { root, framework, manifest, script } = app;
  const marker = markerOf(tree, app);
  const scriptText = manifest?.scripts[script ?? ""] ?? "";
  const isStatic = framework === STATIC_SITE;
  const candidates = [
    framework.packages.length > 0 && {
      percent: 70,
      text: `${inFolder(root, "package.json")} depends on ${framework.packages.join(" and ")}.`,
    },
    framework === PLAIN_NODE && {
      percent: 45,
      text: "No known framework is among the dependencies, but there is something to run.",
    },
    framework.program?.test(scriptText) && { percent: 20, text: `The "${script}" script runs ${scriptText}.` },
    marker !== undefined && { percent: isStatic ? 70 : 10, text: `${inFolder(root, marker)} is present.` },
    isStatic &&
      !tree.manifests.has(root) && { percent: 20, text: "There is no package.json, so nothing needs building." },
  ];
  return candidates.filter((evidence) => typeof evidence === "object");
}
