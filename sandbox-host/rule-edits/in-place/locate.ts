import { decodeHTML } from "entities";
import { type PickedElement, parseMark } from "../../../worker/protocol/api/elements.ts";
import type { TextFile } from "../../source/files.ts";
import { fixedClasses } from "./class-lists.ts";
import { type MarkupElement, readElements, textOf } from "./elements.ts";
import { type Project, UnsafeEditError } from "./project.ts";

/** This is an element together with its file, and with all elements of that file. */
export type LocatedElement = { file: TextFile; element: MarkupElement; elements: MarkupElement[] };

export const CHANGED_SINCE = "The app's code no longer matches what you selected.";

/** An earlier edit of the same selection may have changed these classes. */
const RESTYLED = /(?:^|:)!?-?(?:(?:text|bg|[pm][xytrblse]?)-|hidden)/;
/** A page's text has its own spacing and letter case, and may be cut short. */
const COMPARED_LETTERS = 40;
const lettersOf = (text: string) =>
  text
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]/gu, "")
    .slice(0, COMPARED_LETTERS);

/** Gives the offset at which a source mark points, if the mark is for this file. */
export function offsetIn({ path, content }: TextFile, mark: string): number | undefined {
  const marked = parseMark(mark);
  if (marked?.path !== path) return undefined;
  const { line, column } = marked;
  const before = content.split("\n", line - 1).reduce((length, text) => length + text.length + 1, 0);
  return before + column - (line === 1 && content.startsWith("\ufeff") ? 0 : 1);
}

function hasClasses({ file, element }: LocatedElement, { classes }: PickedElement): boolean {
  if (classes === undefined) return true;
  const shown = new Set(classes.split(/\s+/));
  const written = fixedClasses(file.content, element).filter((name) => !RESTYLED.test(name) && !name.includes("&"));
  // Scripts and class mergers take some classes away.
  return written.filter((name) => shown.has(name)).length >= written.length / 2;
}

export const contentOf = ({ file, element }: LocatedElement) =>
  textOf(file.content, { start: element.tagEnd, end: element.end }).replace(/<\/[^<>]*>$/, "");

/** Returns false if the element's text is a literal, and is not what the page showed. */
export function hasText(located: LocatedElement, text: string): boolean {
  const content = contentOf(located);
  const written = lettersOf(decodeHTML(content));
  if (/[<{]/.test(content) || written === "") return true;
  return located.element.isComponent
    ? text === "" || lettersOf(text).includes(written.slice(0, 10))
    : written === lettersOf(text);
}

/** The page gave the location, so it is believed only if the project has such an element there. */
export async function locate(project: Project, picked: PickedElement): Promise<LocatedElement | undefined> {
  if (picked.source === undefined) return undefined;
  const path = parseMark(picked.source)?.path ?? "";
  const isOwn = !/(?:^|\/)node_modules\//.test(path) && (await project.paths()).includes(path);
  const [file] = isOwn ? await project.read([path]) : [];
  if (!file) throw new UnsafeEditError("I could not read the place where that is written.");

  const elements = await readElements(file);
  const offset = offsetIn(file, picked.source);
  const element = elements.find(({ start }) => start === offset);
  const hasTag = element?.isComponent || element?.name.toLowerCase() === picked.tag.toLowerCase();
  if (!element || !hasTag || !hasClasses({ file, element, elements }, picked)) throw new UnsafeEditError(CHANGED_SINCE);
  return { file, element, elements };
}
