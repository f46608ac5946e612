import { basename } from "node:path";
import type { PickedElement } from "../../../worker/protocol/elements.ts";
import type { TextFile } from "../../source/files.ts";
import { pathTo, stemOf, type Uses, usesOf } from "./component-uses.ts";
import type { Site } from "./locate.ts";
import { attributeOf, contains, pascalCase, textOf } from "./elements.ts";
import { type Project, sourcesWith } from "./project.ts";

const MAX_DEPTH = 20;
const PAGE_SLOT = /^(?:Routes?|RouterProvider|Outlet|RouterView|NuxtPage)$/;
const ROUTE_FILE = /(?:^|\/)(?:pages\/|routes\/|page\.\w+$)/;
const LAYOUT_FILE = /(?:^|\/)(?:layouts\/|(?:[+_]?layout|_app|_document)\.\w+$)/;
const PARAMETER_FILE = /(?:^|\/)(?:app|pages|routes)\/.*(?:\[.+\]|\$\w)/;
const TEMPLATE_LOOP = /\{%-?\s*for\b|\{\{?#each\b|\*ngFor\b|@for(?:each)?\b|\s(?:v-for|ng-repeat|th:each)=|<%[^=]/;
const SCRIPT_LOOP = /\.(?:map|flatMap|forEach|from|repeat)\(|\b(?:for|while)\s*\(/;

export const IN_LIST = "The app can draw this more than once, as in a list, and it would change in every item.";
const ON_OTHER_PAGES = "This is shared with other pages, and it would change there too.";
const ON_MANY_PAGES = "This is shared with other pages like this one, and it would change there too.";
const UNKNOWN = "The app may show this in other places too, and it would change in all of them.";

/** Whether it stands beside the place where a router puts each page. */
function surroundsPages({ element, elements }: Site): boolean {
  const slots = elements.filter(({ name, owner }) => owner === element.owner && PAGE_SLOT.test(pascalCase(name)));
  return slots.length > 0 && !slots.some((slot) => contains(slot, element.start));
}

/** The routes around an element, or whose `element` it is. */
const routesOver = ({ element, elements }: Site) =>
  elements.filter((route) => route.name === "Route" && contains(route, element.start));

/** By its file's name, by what it reads, or by its route. */
function hasParameter(site: Site): boolean {
  const { path, content } = site.file;
  const patterns = routesOver(site).flatMap((route) => attributeOf(route, "path") ?? []);
  return (
    PARAMETER_FILE.test(path) ||
    /\buseParams\b|\broute\.params\b/.test(content) ||
    patterns.some((pattern) => /:\w/.test(textOf(content, pattern)))
  );
}

/** One page under two addresses is still one page, so long as both routes draw the same. */
function isOnePage({ sites, routes }: Uses): boolean {
  const drawn = sites.map((use) => {
    const attribute = routesOver(use)
      .at(-1)
      ?.attributes.find((each) => contains(each, use.element.start));
    return attribute && textOf(use.file.content, attribute);
  });
  return routes.length > 0 ? sites.length === 0 : drawn.every((text) => text && text === drawn[0]);
}

/** An HTML file is one page, unless it is a template with a loop, or others take it in. */
async function beyondPage(project: Project, { path, content }: TextFile): Promise<string | undefined> {
  if (TEMPLATE_LOOP.test(content)) return IN_LIST;
  const isDocument = /<(?:!doctype|html|body)\b/i.test(content);
  const before = isDocument ? "(?:extends|include)\\W+" : `(?<!href=)["']`;
  const mention = new RegExp(`${before}(?:[^"'\\s]*/)?${RegExp.escape(basename(path))}`, "i");
  const others = await project.read((await project.pathsContaining(basename(path))).filter((each) => each !== path));
  return others.some((other) => mention.test(other.content)) ? ON_OTHER_PAGES : undefined;
}

/** `isRow` is for a text that each item of a list has of its own, so that the list does not repeat it. */
type Options = Pick<PickedElement, "copies" | "inside"> & { isRow?: boolean };

/** Says where else an element shows: on this page as the page saw it, and on others by following its component up. */
export async function otherPlaces(project: Project, first: Site, options: Options = {}): Promise<string | undefined> {
  const { copies = 1, inside = [], isRow } = options;
  if (copies > 1) return `This is shown ${copies} times on this page, and all of them would change.`;
  let site: Site | undefined = first;
  for (let depth = 0; site; depth++) {
    const { file, element }: Site = site;
    if (element.inList && !isRow) return IN_LIST;
    if (element.language === "html") return inside.length > 0 ? ON_OTHER_PAGES : beyondPage(project, file);
    if (surroundsPages(site) || LAYOUT_FILE.test(file.path)) return ON_OTHER_PAGES;
    const uses = await usesOf(project, site);
    const isPage = isOnePage(uses);
    const count = uses.sites.length + uses.routes.length;
    if (
      hasParameter(site) ||
      (isPage && uses.sites.some(hasParameter)) ||
      uses.routes.some((code) => /\/:\w/.test(code))
    )
      return ON_MANY_PAGES;
    if (count > 1 && !isPage) return `This is used in ${count} places in the app, and all of them would change.`;
    // The page shows it, so a component with no use that can be found is used in a way that is not known here.
    const isUnfound = count === 0 && /(?:^|\/)components\//.test(file.path);
    if (uses.isPassedOn || isUnfound || depth === MAX_DEPTH) return UNKNOWN;
    site = isPage ? undefined : uses.sites[0];
  }
  return undefined;
}

/** For a text that is in no element that can be read: says so unless its file leads, import by import, to one page. */
export async function otherPagesOf(project: Project, first: TextFile, isRow = false): Promise<string | undefined> {
  let file: TextFile | undefined = first;
  for (let depth = 0; file && depth < MAX_DEPTH; depth++) {
    const { path, content }: TextFile = file;
    if (depth > 0 && /\.html?$/i.test(path)) return beyondPage(project, file);
    if (!isRow && (TEMPLATE_LOOP.test(content) || SCRIPT_LOOP.test(content))) return IN_LIST;
    if (/\.html?$/i.test(path)) return beyondPage(project, file);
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
