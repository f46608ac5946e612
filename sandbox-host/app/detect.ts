import { PLAIN_NODE, STATIC_SITE } from "../../worker/protocol/common/frameworks.ts";
import { dependenciesOf } from "./manifest.ts";
import { inFolder, mayHoldApp, type ProjectTree } from "./project-tree.ts";
import { TOOLCHAINS } from "./toolchains/index.ts";
import type { App } from "./toolchains/toolchain.ts";

const DOCUMENTATION_FOLDER = /(^|\/)(docs?|documentation)$/i;
const DOCUMENTATION_TOOL = /^(@docusaurus\/core|vitepress|vuepress|@astrojs\/starlight|nextra|docsify-cli|mintlify)$/;

export type Evidence = { percent: number; text: string };

const isVague = ({ framework }: App) => framework === PLAIN_NODE || framework === STATIC_SITE;

/** A package.json beside a server of another language often only builds its styles, so a known framework comes first. */
export function appsAt(tree: ProjectTree, folder: string): App[] {
  const all = TOOLCHAINS.flatMap((toolchain) => toolchain.appAt(tree, folder) ?? []);
  const buildsAssets = (app: App) => isVague(app) || (app.framework.pageScript && !tree.pageFolders.has(folder));
  return all.length > 1 ? all.filter((app) => !buildsAssets(app)) : all;
}

export const appAt = (tree: ProjectTree, folder: string): App | undefined => appsAt(tree, folder)[0];

export const allApps = (tree: ProjectTree) =>
  [...new Set(TOOLCHAINS.flatMap((toolchain) => toolchain.folders(tree)))].flatMap((folder) => appsAt(tree, folder));

export const isDocumentation = ({ root, manifest }: App) =>
  DOCUMENTATION_FOLDER.test(root) ||
  Object.keys(dependenciesOf(manifest)).some((name) => DOCUMENTATION_TOOL.test(name));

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
  const runnable = allApps(tree).filter(({ framework }) => framework !== STATIC_SITE);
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
    app.command !== undefined && { percent: 90, text: `Its code makes a ${framework.name} app.` },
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
