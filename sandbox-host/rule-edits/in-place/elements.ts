import { attributeOf, elementsIn } from "../../sandbox/inside/markup/elements.mjs";
import { readJsx } from "../../sandbox/inside/markup/jsx.mjs";
import type { MarkupElement, MarkupNode, Range } from "../../sandbox/inside/markup/model.ts";
import { parseVue } from "../../sandbox/inside/markup/vue.mjs";
import type { TextFile } from "../../source/files.ts";
import { parseScript } from "../../source/parse-script.ts";

export { attributeOf, pascalCase } from "../../sandbox/inside/markup/elements.mjs";
export type { Attribute, MarkupElement } from "../../sandbox/inside/markup/model.ts";

async function parseMarkup(source: string, path: string): Promise<MarkupNode[]> {
  if (/\.(?:jsx?|tsx)$/i.test(path)) return readJsx(parseScript(source, path));
  if (/\.vue$/i.test(path)) return parseVue(await import("@vue/compiler-sfc"), source, path).nodes;
  return /\.html?$/i.test(path) ? (await import("../../sandbox/inside/markup/html.mjs")).parseHtml(source) : [];
}

/** Lists a file's elements, outer ones first. A file that does not parse has none. */
export const readElements = ({ path, content }: TextFile): Promise<MarkupElement[]> =>
  // A space in place of a byte-order mark keeps every parser's offsets true.
  parseMarkup(content.replace(/^\ufeff/, " "), path).then(elementsIn, () => []);

export const contains = ({ start, end }: Range, offset: number) => start <= offset && offset < end;
export const textOf = (source: string, { start, end }: Range) => source.slice(start, end);
export const classAttribute = (element: MarkupElement) => attributeOf(element, "className", "class");
