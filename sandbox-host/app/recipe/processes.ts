import { posix } from "node:path";
import { MAX_PROCESSES, type Process } from "../../../worker/protocol/api/recipe.ts";
import { PLAIN_NODE, STATIC_SITE } from "../../../worker/protocol/common/frameworks.ts";
import { allApps, findApps, isDocumentation } from "../detect.ts";
import { inFolder, type ProjectTree } from "../project-tree.ts";
import { isBundled } from "../toolchains/node/apps.ts";
import { detectedBuildCommand, detectedStartCommand, forPreview } from "../toolchains/node/start-command.ts";
import type { App } from "../toolchains/toolchain.ts";

/** A script that starts several programs, each of which has a port of its own. */
export const STARTS_SEVERAL =
  /\b(concurrently|npm-run-all|run-p|turbo|nx run-many)\b|--workspaces|--parallel|[^&>]&(?![&>])/;

const SERVER_SCRIPTS = ["server", "dev:server", "server:dev", "start:server", "backend", "dev:backend", "api", "start"];

const FRONT_FOLDER = /(^|\/)(client|front-?end|web|ui)$/i;

const isFront = ({ framework, manifest, root }: App) =>
  framework.refresh === "hot" || (framework === PLAIN_NODE && FRONT_FOLDER.test(root) && isBundled(manifest));
const isServer = (app: App) => app.framework.refresh === "restart" && !isFront(app);

/** A back end in the top folder often has a `dev` script that starts the front end too. */
function withoutFrontEnd(app: App): App | undefined {
  const scripts = app.manifest?.scripts ?? {};
  if (!STARTS_SEVERAL.test(scripts[app.script ?? ""] ?? "")) return app;
  const script = SERVER_SCRIPTS.find((name) => scripts[name] && !STARTS_SEVERAL.test(scripts[name]));
  return app.root === "" ? (script && app.framework !== PLAIN_NODE ? { ...app, script } : undefined) : app;
}

/** A project's one front end, with the servers beside it. Undefined for any other layout. */
export function findFullStack(tree: ProjectTree): { page: App; servers: App[] } | undefined {
  const all = allApps(tree).filter((app) => !isDocumentation(app));
  const found = findApps(tree).filter((app) => !isDocumentation(app));
  const [top] = found.filter(({ root }) => root === "");
  const startsSeveral = STARTS_SEVERAL.test(top?.manifest?.scripts[top.script ?? ""] ?? "");
  const isBeside = (app: App) => top && isServer(top) && (startsSeveral || FRONT_FOLDER.test(app.root));
  const fronts = all.filter((app) => isFront(app) && (isBeside(app) || found.some(({ root }) => root === app.root)));
  const plainPages = [...tree.pageFolders].filter((folder) => /^(client|front-?end)$/i.test(folder));
  // A server at the top usually serves such a folder itself, and so does one that names it.
  const isPlain =
    fronts.length === 0 &&
    !top &&
    plainPages.length === 1 &&
    !tree.codeTexts.values().some((text) => text.includes(`../${plainPages[0]}`));
  const [page] = isPlain ? plainPages.map((root) => ({ root, framework: STATIC_SITE })) : fronts;
  if (!page || fronts.length > 1 || (page.root === "" && (startsSeveral || !all.some(({ command }) => command))))
    return undefined;
  // The front end may depend on its API's package for types, which makes that look like a library.
  const isBackEnd = (app: App) =>
    found.some(({ root }) => root === app.root) || (app.framework !== PLAIN_NODE && (app.script ?? app.command));
  return {
    page,
    servers: all
      .filter((app) => isServer(app) && isBackEnd(app) && (page.root !== "" || app.command))
      .flatMap((app) => withoutFrontEnd(app) ?? []),
  };
}

function asProcess(app: App): Process {
  const command = [detectedBuildCommand(app), forPreview(detectedStartCommand(app) ?? "")].filter(Boolean).join(" && ");
  const name =
    posix
      .basename(app.root)
      .replace(/[^\w.-]/g, "-")
      .slice(0, 40) || "server";
  return { name, folder: app.root, command, listens: true };
}

/** A Procfile's commands, by their process type. */
export function procfileOf({ settingsTexts }: ProjectTree, folder: string): Map<string, string> {
  const text =
    settingsTexts.get(inFolder(folder, "Procfile.dev")) ?? settingsTexts.get(inFolder(folder, "Procfile")) ?? "";
  return new Map(
    Array.from(text.matchAll(/^([\w-]{1,40}):[ \t]*(\S.*)/gm), ([, type = "", command = ""]) => [type, command.trim()]),
  );
}

/** What runs beside the page's process. A folder that the owner has named runs alone. */
export function detectProcesses(tree: ProjectTree, page: App, isChosen: boolean): Process[] {
  const stack = isChosen ? undefined : findFullStack(tree);
  const servers = stack?.page.root === page.root ? stack.servers.map(asProcess) : [];
  // A Procfile is written for production, so its commands may be for files that only a build makes.
  const workers = [...procfileOf(tree, page.root)]
    .filter(([type, command]) => !["web", "release"].includes(type) && !/\b(dist|build)\//.test(command))
    .map(([name, command]) => ({ name, folder: page.root, command, listens: false }));
  const byName = new Map<string, Process>();
  for (const each of [...servers, ...workers]) {
    const name = byName.has(each.name) ? `${each.name.slice(0, 36)}-${byName.size}` : each.name;
    byName.set(name, { ...each, name });
  }
  return [...byName.values()].slice(0, MAX_PROCESSES);
}
