import { basename } from "node:path";
import type { PickedElement } from "../../../worker/protocol/api/elements.ts";
import type { TextFile } from "../../source/files.ts";
import { type ComponentUses, pathTo, stemOf, usesOf } from "./component-uses.ts";
import { attributeOf, contains, pascalCase, textOf } from "./elements.ts";
import type { LocatedElement } from "./locate.ts";
import { type Project, sourcesWith } from "./project.ts";

const MAX_DEPTH = 20;
const PAGE_SLOT = /^(?:Routes?|RouterProvider|Outlet|RouterView|NuxtPage)$/;
const ROUTE_FILE = /(?:^|\/)(?:pages\/|routes\/|page\.\w+$)/;
const LAYOUT_FILE = /(?:^|\/)(?:layouts\/|(?:[+_]?layout|_app|_document)\.\w+$)/;
const PARAMETER_FILE = /(?:^|\/)(?:app|pages|routes)\/.*(?:\[.+\]|\$\w)/;
const LOOP_TAG = /\{%-?\s*(?<end>end)?for\b|\{\{?(?:#|(?<close>\/))each\b/g;
/** Where such a loop ends is not told by pattern, so it counts for its whole file. */
const OTHER_LOOP = /\*ngFor\b|@for(?:each)?\b|\s(?:v-for|ng-repeat|th:each)=|<%[^=]/;
const SCRIPT_LOOP = /\.(?:map|flatMap|forEach|from|repeat)\(|\b(?:for|while)\s*\(/;

export const IN_LIST = "The app can draw this more than once, as in a list, and it would change in every item.";
const ON_OTHER_PAGES = "This is shared with other pages, and it would change there too.";
const ON_MANY_PAGES = "This is shared with other pages like this one, and it would change there too.";
const UNKNOWN = "The app may show this in other places too, and it would change in all of them.";

/** Tells whether the element stands beside the outlet in which a router puts each page. */
function surroundsPages({ element, elements }: LocatedElement): boolean {
  const slots = elements.filter(({ name, owner }) => owner === element.owner && PAGE_SLOT.test(pascalCase(name)));
  return slots.length > 0 && !slots.some((slot) => contains(slot, element.start));
}

/** Lists the <Route> elements that enclose an element, in their content or their `element` prop. */
const routesOver = ({ element, elements }: LocatedElement) =>
  elements.filter((route) => route.name === "Route" && contains(route, element.start));

/** Tells whether the page has a route parameter, going by its file's name, its code and its route. */
function hasParameter(located: LocatedElement): boolean {
  const { path, content } = located.file;
  const patterns = routesOver(located).flatMap((route) => attributeOf(route, "path") ?? []);
  return (
    PARAMETER_FILE.test(path) ||
    /\buseParams\b|\broute\.params\b/.test(content) ||
    patterns.some((pattern) => /:\w/.test(textOf(content, pattern)))
  );
}

/** One page under two addresses is still one page, so long as both routes render the same. */
function isOnePage({ elementUses, routes }: ComponentUses): boolean {
  const drawn = elementUses.map((use) => {
    const attribute = routesOver(use)
      .at(-1)
      ?.attributes.find((each) => contains(each, use.element.start));
    return attribute && textOf(use.file.content, attribute);
  });
  return routes.length > 0 ? elementUses.length === 0 : drawn.every((text) => text && text === drawn[0]);
}

/** Tells whether a template's loop may enclose a position, or without one, whether there is any loop. */
function isInLoop(content: string, at?: number): boolean {
  const tags = Array.from(content.slice(0, at).matchAll(LOOP_TAG), ({ groups }) =>
    groups?.end || groups?.close ? -1 : 1,
  );
  return OTHER_LOOP.test(content) || (at === undefined ? tags.length : tags.reduce((sum, each) => sum + each, 0)) > 0;
}

/** An HTML file is one page, unless a template's loop repeats the place, or another file includes it. */
async function htmlReuseWarning(project: Project, { path, content }: TextFile, at?: number) {
  if (isInLoop(content, at)) return IN_LIST;
  const isDocument = /<(?:!doctype|html|body)\b|\{%-?\s*extends\b/i.test(content);
  const before = isDocument ? "(?:extends|include)\\W+" : `(?<!href=)["']`;
  const mention = new RegExp(`${before}(?:[^"'\\s]*/)?${RegExp.escape(basename(path))}`, "i");
  const others = await project.read((await project.pathsContaining(basename(path))).filter((each) => each !== path));
  return others.some((other) => mention.test(other.content)) ? ON_OTHER_PAGES : undefined;
}

/** `isRow` is set for a text that differs in each item of a list, so that the list does not repeat it. */
type Options = Pick<PickedElement, "copies" | "inside"> & { isRow?: boolean };

/** Warns where else an element shows: on this page as the page saw it, and on others by following its component up. */
export async function elementReuseWarning(
  project: Project,
  first: LocatedElement,
  options: Options = {},
): Promise<string | undefined> {
  const { copies = 1, inside = [], isRow } = options;
  if (copies > 1) return `This is shown ${copies} times on this page, and all of them would change.`;
  let located: LocatedElement | undefined = first;
  for (let depth = 0; located; depth++) {
    const { file, element }: LocatedElement = located;
    if (element.inList && !isRow) return IN_LIST;
    if (element.language === "html")
      return inside.length > 0 ? ON_OTHER_PAGES : htmlReuseWarning(project, file, element.start);
    if (surroundsPages(located) || LAYOUT_FILE.test(file.path)) return ON_OTHER_PAGES;
    const uses = await usesOf(project, located);
    const isPage = isOnePage(uses);
    const count = uses.elementUses.length + uses.routes.length;
    if (
      hasParameter(located) ||
      (isPage && uses.elementUses.some(hasParameter)) ||
      uses.routes.some((code) => /\/:\w/.test(code))
    )
      return ON_MANY_PAGES;
    if (count > 1 && !isPage) return `This is used in ${count} places in the app, and all of them would change.`;
    // The page shows it, so a component with no use that can be found is used in a way that is not known here.
    const hasNoKnownUse = count === 0 && /(?:^|\/)components\//.test(file.path);
    if (uses.hasUnknownUse || hasNoKnownUse || depth === MAX_DEPTH) return UNKNOWN;
    located = isPage ? undefined : uses.elementUses[0];
  }
  return undefined;
}

/** Warns about a text outside any known element, unless its file leads, import by import, to one page. */
export async function fileReuseWarning(
  project: Project,
  first: TextFile,
  { start, isRow }: { start: number; isRow?: boolean },
) {
  let file: TextFile | undefined = first;
  for (let depth = 0; file && depth < MAX_DEPTH; depth++) {
    const { path, content }: TextFile = file;
    if (depth > 0 && /\.html?$/i.test(path)) return htmlReuseWarning(project, file);
    const at = depth === 0 ? start : undefined;
    if (!isRow && (isInLoop(content, at) || SCRIPT_LOOP.test(content))) return IN_LIST;
    if (/\.html?$/i.test(path)) return htmlReuseWarning(project, file, at);
    if (LAYOUT_FILE.test(path)) return ON_OTHER_PAGES;
    if (PARAMETER_FILE.test(path)) return ON_MANY_PAGES;
    const loads = new RegExp(`(?:\\bfrom|\\bimport|\\brequire|\\bfetch|\\ssrc)[\\s(=]*(?=["'])\\S*?${pathTo(path)}`);
    const importers: TextFile[] = (await sourcesWith(project, stemOf(path))).filter((other) =>
      loads.test(other.content),
    );
    if (importers.length === 0 && ROUTE_FILE.test(path) && /\.(?:svelte|astro|md|[jt]sx)$/.test(path)) return undefined;
    if (importers.length > 1) break;
    file = importers[0];
  }
  return UNKNOWN;
}
