import type { PickedElement } from "../../../worker/protocol/api/elements.ts";
import type { TextFile } from "../../source/files.ts";
import { findText, type SearchHit } from "../text/find.ts";
import { contains, pascalCase, readElements } from "./elements.ts";
import { contentOf, type LocatedElement, offsetIn } from "./locate.ts";

/** An origin is a search hit, with the innermost element around it if it is in markup. */
export type TextOrigin = SearchHit & { located: LocatedElement | undefined };

export async function originsIn(files: TextFile[], text: string): Promise<TextOrigin[]> {
  const origins: TextOrigin[] = [];
  for (const [file, hits] of Map.groupBy(await findText(files, text), (hit) => hit.file)) {
    const elements = await readElements(file);
    for (const hit of hits) {
      const element = elements.findLast((each) => contains(each, hit.span.start));
      const isCode = element?.language === "html" && (hit.span.kind || element.name === "script");
      origins.push({ ...hit, located: element && !isCode ? { file, element, elements } : undefined });
    }
  }
  return origins;
}

/** Keeps those origins outside an element that can be the source of what it shows. */
export function possibleOrigins(
  picked: PickedElement,
  located: LocatedElement | undefined,
  origins: TextOrigin[],
): TextOrigin[] {
  const isInHtml = (mark: string) => /\.html?:\d+:\d+$/i.test(mark);
  const hasMarks = ({ element }: LocatedElement) =>
    located !== undefined || picked.inside?.some((mark) => isInHtml(mark) === (element.language === "html"));
  const possible = origins.filter(({ located: other, span }) => {
    if (!other || other.element.isComponent) return true;
    // The text or tooltip of another plain element shows only there. With marks, each element would have its own.
    const mayBeIt = !hasMarks(other) && other.element.name.toLowerCase() === picked.tag.toLowerCase();
    return span.start >= other.element.tagEnd && (span.kind || mayBeIt);
  });
  if (!located) return possible;
  const words = new Set(contentOf(located).match(/[\w$]+/g));
  const named = possible.filter(({ located: other, span: { where } }) =>
    other?.element.isComponent
      ? pascalCase(other.element.name) === located.element.owner || other.element.start === located.element.start
      : words.has(where.role ?? where.area ?? ""),
  );
  return named.length > 0 ? named : possible;
}

/** Narrows several origins to those within the components and elements that the page showed around the element. */
export function nearestOrigins(origins: TextOrigin[], { components = [], inside = [] }: PickedElement): TextOrigin[] {
  const isWithinMark = ({ file, located, span }: TextOrigin) =>
    inside.some((mark) => {
      const offset = offsetIn(file, mark);
      return located?.elements.some((element) => element.start === offset && contains(element, span.start));
    });
  const isDrawnByOwner = ({ located }: TextOrigin) => components.includes(located?.element.owner ?? "");
  return [isDrawnByOwner, isWithinMark].reduce((left, test) => (left.some(test) ? left.filter(test) : left), origins);
}
