import { wordsOf } from "../text/names.ts";
import type { Site } from "./locate.ts";
import { readElements } from "./markup/index.ts";
import { attributeOf, holds, pascalCase, textOf } from "./markup/written.ts";
import { type Project, sourcesWith } from "./project.ts";

const MAX_COMPONENT_DEPTH = 8;
const PAGE_SLOT = /^(?:Routes|Outlet|RouterView|NuxtPage)$/;

export const ON_MANY_PAGES = "This is shared with other pages like this one, and it would change there too.";

/** Where the project writes `<Name>`, or in Vue `<its-name>`. */
async function usesOf(project: Project, component: string): Promise<Site[]> {
  const sites: Site[] = [];
  const tag = new RegExp(`<${wordsOf(component).join("[-_]?")}\\b`, "i");
  for (const file of await sourcesWith(project, wordsOf(component).join(" "))) {
    const elements = tag.test(file.content) ? await readElements(file) : [];
    const uses = elements.filter(({ name, isComponent }) => isComponent && pascalCase(name) === component);
    sites.push(...uses.map((element) => ({ file, element, elements })));
  }
  return sites;
}

/** Whether it stands beside the place where a router puts each page. */
function surroundsPages({ element, elements }: Site): boolean {
  const slots = elements.filter(({ name, owner }) => owner === element.owner && PAGE_SLOT.test(pascalCase(name)));
  return slots.length > 0 && !slots.some((slot) => holds(slot, element.start));
}

/** The routes around an element, or whose `element` it is. */
const routesOver = ({ element, elements }: Site) =>
  elements.filter((route) => route.name === "Route" && holds(route, element.start));

/** By its file's name, by what it reads, or by its route. */
function hasParameter(site: Site): boolean {
  const { path, content } = site.file;
  const patterns = routesOver(site).flatMap((route) => attributeOf(route, "path") ?? []);
  return (
    /(?:^|\/)(?:app|pages|routes)\/.*(?:\[.+\]|\$\w)/.test(path) ||
    /\buseParams\b|\broute\.params\b/.test(content) ||
    patterns.some((pattern) => /:\w/.test(textOf(content, pattern)))
  );
}

/** An element, and then each component around it, as long as that is used in one place only. */
async function* upwards(project: Project, first: Site): AsyncGenerator<Site & { uses: Site[] }> {
  let site: Site | undefined = first;
  for (let depth = 0; site && depth < MAX_COMPONENT_DEPTH; depth++) {
    const { owner }: Site["element"] = site.element;
    const uses: Site[] = owner ? await usesOf(project, owner) : [];
    yield { ...site, uses };
    site = uses.length === 1 && !isPage(uses) ? uses[0] : undefined;
  }
}

/** One page under two addresses is still one page. */
const isPage = (uses: Site[]) => uses.every((use) => routesOver(use).some(({ tagEnd }) => use.element.start < tagEnd));

const servesMany = ({ uses, ...site }: Site & { uses: Site[] }) =>
  hasParameter(site) || (isPage(uses) && uses.some(hasParameter));

/** Whether the element is on a page whose address has a parameter, and so on many. */
export async function isOnManyPages(project: Project, first: Site): Promise<boolean> {
  for await (const step of upwards(project, first)) if (servesMany(step)) return true;
  return false;
}

/** Says where else an element shows, by following its component up through those that use it. */
export async function otherPlaces(project: Project, first: Site, copies = 1): Promise<string | undefined> {
  if (copies > 1) return `This is shown ${copies} times on this page, and all of them would change.`;
  for await (const step of upwards(project, first)) {
    const { element, uses } = step;
    if (element.inList) return "This is part of a list, and it would change in every item.";
    if (surroundsPages(step)) return "This is shared with other pages, and it would change there too.";
    if (servesMany(step)) return ON_MANY_PAGES;
    if (uses.length > 1 && !isPage(uses))
      return `This is used in ${uses.length} places in the app, and all of them would change.`;
  }
  return undefined;
}
