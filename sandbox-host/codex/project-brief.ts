import { posix } from "node:path";
import { SERVICE_TITLES } from "../../worker/protocol/api/recipe.ts";
import { isInMigrationsFolder } from "../app/data/schema.ts";
import { dependenciesOf } from "../app/manifest.ts";
import type { Plan } from "../app/plan.ts";
import { inFolder, type ProjectTree } from "../app/project-tree.ts";
import { guessRole } from "../source/file-roles.ts";
import type { Files } from "../source/files.ts";

const MAX_LIST_CHARS = 700;
const MAX_READ_FILES = 20;

const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;
/** The path of such a file is its route, as in Next.js, Nuxt, SvelteKit, Astro and plain sites. */
const PAGE_FILE = /(^|\/)(app\/(.*\/)?(page|route)\.\w+|routes\/(.*\/)?\+page\.\w+|pages\/.*\.(vue|astro))$|\.html$/;
const ROUTE_IN_CODE =
  /(?:\bpath\s*[:=]\s*\{?|\b(?:app|router)\.(?:get|use)\((?=\s*.[/*])|\broute\()\s*["'`]([\w/:*.?-]{1,80})["'`]/g;
const SERVER_FILE =
  /(^|\/)(controllers|models|middlewares?|(server|backend|api)\/(src\/)?routes)\/[^/]+\.([cm]?[jt]s|py)$|(^|\/)(models|views|urls|routes)\.py$/;
const THEME_FILE =
  /(^|\/)(tailwind\.config\.\w+|[\w.-]*(theme|tokens|variables)[\w.-]*\.\w+|(index|globals?|app|main|styles?)\.(s?css|less))$/i;

function listed(heading: string, items: Iterable<string>): string[] {
  const all = [...new Set(items)];
  let budget = MAX_LIST_CHARS;
  const shown = all.filter(({ length }) => {
    budget -= length + 2;
    return budget >= 0;
  });
  const more = shown.length < all.length ? `, and ${all.length - shown.length} more` : "";
  return all.length > 0 ? [`${heading}: ${shown.join(", ")}${more}`] : [];
}

/** Lists the project's components, starting with those in a folder such as `ui` or `shared`. */
function sharedComponents(paths: string[]): string[] {
  const isShared = (path: string) => Number(/(^|\/)(ui|shared|common|elements)\//.test(path));
  const components = paths.filter((path) => /(^|\/)(components|ui)\//.test(path) && !/(^|\/)index\.[jt]s$/.test(path));
  const byFolder = Map.groupBy(
    components.toSorted((a, b) => isShared(b) - isShared(a)),
    (path) => /^(.*?(components(\/ui)?|ui))\//.exec(path)?.[1],
  );
  return [...byFolder].flatMap(([folder, some]) =>
    some.map((path, at) => `${at === 0 ? `in ${folder}/ ` : ""}${posix.parse(path).name}`),
  );
}

/** Summarises what a developer would find out first. It goes by patterns, so it is a guide and no more. */
export async function projectBrief(
  files: Files,
  tree: ProjectTree,
  { app, manager, recipe, toolchains, runtimes }: Plan,
): Promise<string> {
  const all = tree.within("");
  const packagesOf = (folder: string) =>
    toolchains
      .flatMap((toolchain) => toolchain.dependenciesIn(tree, folder))
      .filter((name) => !/^@types\/|eslint/.test(name));
  const own = tree.within(app.root).filter((path) => !guessRole(path) || guessRole(path) === "settings");
  const read = (paths: string[]) => files.read(paths.slice(0, MAX_READ_FILES).map((path) => inFolder(app.root, path)));
  const scripts = own.filter((path) => SCRIPT.test(path));
  const themeFiles = own.filter((path) => THEME_FILE.test(path));
  const routers = await read(
    scripts.filter((path) => /(^|\/)(app|main|server|paths|[\w.-]*rout[\w.-]*)(\/index)?\.\w+$/i.test(path)),
  );
  const themes = await read(themeFiles);
  const hasPagesFolder = "next" in dependenciesOf(app.manifest);
  return [
    `Stack: ${app.framework.name}${app.manifest ? `, with ${manager.name}` : ""}${app.root && `, in ${app.root}/`}`,
    ...listed("Runs on", runtimes),
    ...listed("Packages", packagesOf(app.root)),
    ...(recipe.staging_api ? ["Only the front end runs, against a staging API that your edits cannot change."] : []),
    ...recipe.processes.flatMap(({ name, folder, command }) => [
      `Back end or other process: ${name}, in ${folder || "."}/ (${command.slice(0, 60)})`,
      ...(folder === app.root ? [] : listed(`Packages of ${name}`, packagesOf(folder))),
    ]),
    ...listed("Databases and services", [
      ...recipe.services.map((service) => SERVICE_TITLES[service]),
      ...([...tree.manifests.keys()].flatMap(packagesOf).some((name) => /sqlite|libsql/.test(name)) ? ["SQLite"] : []),
    ]),
    ...listed(
      "Run for you",
      recipe.setup.map(({ kind, folder, command }) => `${kind} in ${folder || "."}/ (${command.slice(0, 60)})`),
    ),
    ...listed("Migrations, newest first", all.filter(isInMigrationsFolder).sort().reverse().slice(0, 4)),
    ...listed(
      "Server routes and models",
      all.filter((path) => SERVER_FILE.test(path) && !guessRole(path)),
    ),
    ...listed(
      "The project's tests",
      all.filter((path) => guessRole(path) === "test" && (SCRIPT.test(path) || path.endsWith(".py"))),
    ),
    ...listed(
      "Scripts",
      Object.entries(app.manifest?.scripts ?? {}).map(([name, line]) => `${name} (${line.slice(0, 60)})`),
    ),
    ...listed(
      "Routes",
      routers.flatMap(({ content }) => Array.from(content.matchAll(ROUTE_IN_CODE), ([, path = ""]) => path)),
    ),
    ...listed(
      "Page files",
      own.filter((path) => PAGE_FILE.test(path) || (hasPagesFolder && /(^|\/)pages\//.test(path))),
    ),
    ...listed("Shared components", sharedComponents(scripts)),
    ...listed("Theme files", themeFiles),
    ...listed(
      "Theme variables",
      themes.flatMap(({ content }) => content.match(/(?<![\w-])--[a-z][\w-]{1,40}(?=\s*:)/g) ?? []),
    ),
  ]
    .join("\n")
    .toWellFormed();
}
