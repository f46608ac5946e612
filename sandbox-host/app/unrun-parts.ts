import { posix } from "node:path";
import type { Recipe } from "../../worker/protocol/api/recipe.ts";
import { PLAIN_NODE, STATIC_SITE } from "../../worker/protocol/common/frameworks.ts";
import { isDocumentation } from "./detect.ts";
import { ancestry, folderOf, mayHoldApp, type ProjectTree } from "./project-tree.ts";
import type { App } from "./toolchains/toolchain.ts";

/** These files mark a server in a language for which a recipe has to name the commands. */
const MARKERS: [RegExp, string][] = [
  [/^go\.mod$/, "Go"],
  [/^(pom\.xml|build\.gradle(\.kts)?)$/, "Java"],
  [/^config\.ru$/, "Ruby"],
  [/^(artisan|composer\.json)$/, "PHP"],
  [/\.csproj$/, ".NET"],
  [/^mix\.exs$/, "Elixir"],
  [/^Cargo\.toml$/, "Rust"],
  [/^(manage\.py|wsgi\.py|Pipfile)$/, "Python"],
];
const NO_SERVER = /(^|\/)(android|ios|src-tauri|tools?|scripts|infra|wasm|crates|sdks?|cli)\//;
const MAX_DEPTH = 3;

type BackEnd = { folder: string; language: string };

function otherBackEnd(tree: ProjectTree): BackEnd | undefined {
  const found = tree.paths
    .filter((path) => path.split("/").length <= MAX_DEPTH && mayHoldApp(path) && !NO_SERVER.test(path))
    .flatMap((path) => {
      const language = MARKERS.find(([marker]) => marker.test(posix.basename(path)))?.[1];
      return language ? { folder: folderOf(path), language } : [];
    });
  return found.sort((a, b) => a.folder.length - b.folder.length)[0];
}

const describe = ({ folder, language }: BackEnd) => `a ${language} server${folder && ` in ${folder}/`}`;

/** Says why the page that rules have found is not the app, or undefined if it is. With no page, says what there is. */
export function whyNotTheApp(tree: ProjectTree, page: App | undefined): string | undefined {
  const backEnd = otherBackEnd(tree);
  if (!backEnd || page?.command) return undefined;
  const hasOwnPage = page && tree.pageFolders.has(page.root) && (page.framework !== STATIC_SITE || page.root === "");
  const mayBeAssets = page && (page.framework.pageScript || [PLAIN_NODE, STATIC_SITE].includes(page.framework));
  const isServersAssets =
    mayBeAssets &&
    !hasOwnPage &&
    !page.mainFile &&
    ancestry(page.root).includes(backEnd.folder) &&
    !tree.has(page.root, "public/index.html");
  return !page || isDocumentation(page) || isServersAssets
    ? `This project's app is ${describe(backEnd)}, which reshape has to be told how to run.`
    : undefined;
}

/** Says what is missing beside a page that does run. */
export function whatIsMissing(tree: ProjectTree, page: App, recipe: Recipe, start: string): string | undefined {
  if (isDocumentation(page) && page.root !== "")
    return `This is the documentation site in ${page.root}/. No other app was found.`;
  const isAlone = recipe.processes.length === 0 && !page.command && page.framework.refresh !== "restart";
  if (!isAlone || /concurrently|run-p|npm-run-all|turbo|[^&]&[^&]/.test(start)) return undefined;
  const backEnd = otherBackEnd(tree);
  const port = tree.backEndPort;
  const consequence = "so signing in and loading data will fail.";
  if (backEnd)
    return `Only the front end runs. The project also has ${describe(backEnd)}, which does not, ${consequence}`;
  return port && port !== page.framework.port
    ? `Only the front end runs. It looks for its back end on port ${port}, where there is none, ${consequence}`
    : undefined;
}
