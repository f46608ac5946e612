import { basename } from "node:path";
import { appSourceAmong } from "../../source/app-source.ts";
import { guessRole } from "../../source/file-roles.ts";
import type { TextFile } from "../../source/files.ts";
import { type Rule, readRules } from "./css.ts";
import type { Project } from "./project.ts";

const MAX_STYLESHEETS = 200;
const STYLE_BLOCK = /(<style\b[^>]*>)(.*?)<\/style>/gis;

/** These are the stylesheets and config files of the app that a file belongs to. */
export type ProjectStyles = { sheets: TextFile[]; settings: TextFile[] };

export async function stylesAround(project: Project, file: TextFile): Promise<ProjectStyles> {
  const paths = await project.paths();
  const [root = ""] = paths
    .filter((path) => basename(path) === "package.json")
    .map((path) => path.slice(0, -"package.json".length))
    .filter((folder) => file.path.startsWith(folder))
    .sort((a, b) => b.length - a.length);
  const own = paths.filter((path) => path.startsWith(root));
  const settings = await project.read(
    own.filter((path) => /^(?:package\.json|(?:tailwind|vite)\.config\.\w+)$/.test(path.slice(root.length))),
  );
  const isPlainPage = /\.html?$/i.test(file.path) && !settings.some(({ path }) => path.includes("vite.config"));
  const sheets = own
    .filter((path) => /(?<!\.module)\.css$/.test(path))
    // The next build or update would overwrite a rule that was written there.
    .filter((path) => guessRole(path) !== "built" && guessRole(path) !== "vendored")
    .filter((path) => !isPlainPage || file.content.includes(basename(path)));
  const used = await appSourceAmong(project, sheets);
  return { sheets: await project.read(used.slice(0, MAX_STYLESHEETS)), settings };
}

/** Reads the rules of a page's or a Vue component's own <style> elements. */
export const ownRules = (file: TextFile): Rule[] =>
  [...(/\.(?:html?|vue)$/i.test(file.path) ? file.content.matchAll(STYLE_BLOCK) : [])].flatMap(
    ({ index, 1: tag = "", 2: css = "" }) =>
      readRules(file, { start: index + tag.length, end: index + tag.length + css.length }),
  );
