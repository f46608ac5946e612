import type { TextFile } from "../../source/files.ts";
import { readPassages } from "../text/read-passages.ts";
import { applySplices, rewritePassage } from "../text/rewrite.ts";
import { decode } from "../text/syntax/syntax.ts";
import type { Site } from "./locate.ts";
import { contains, textOf } from "./elements.ts";

const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();
const joins = (left: string, right: string) => /[\p{L}\p{N}]$/u.test(left) && /^[\p{L}\p{N}]/u.test(right);

/** Whether an offset is in what the element shows, rather than in an attribute of it or of one inside it. */
export const isInContent = ({ element, elements }: Site, offset: number) =>
  contains({ start: element.tagEnd, end: element.end }, offset) &&
  !elements.some(({ start, tagEnd }) => start >= element.start && contains({ start, end: tagEnd }, offset));

/** What `part` of `from` has become in `to`, if nothing else differs. */
function changeTo(part: string, from: string, to: string): string | undefined {
  const [before, after, ...more] = from.split(part);
  if (before === undefined || after === undefined || more.length > 0) return undefined;
  if (to.length < before.length + after.length || !to.startsWith(before) || !to.endsWith(after)) return undefined;
  const changed = to.slice(before.length, to.length - after.length);
  // "$5" to "$15" changes the number, not the "$".
  return [part, changed].some((text) => joins(before, text) || joins(text, after)) ? undefined : changed;
}

/** For a text made of parts, such as `{count} nights`: the file, if all of the change falls in one written part. */
export async function editPart(site: Site, from: string, to: string): Promise<TextFile | undefined> {
  const { path, content } = site.file;
  const edits = ((await readPassages(site.file)) ?? []).flatMap((passage) => {
    if (!isInContent(site, passage.start)) return [];
    const text = decode(textOf(content, passage), passage.syntaxes);
    const changed = text.trim() ? changeTo(oneLine(text), oneLine(from), oneLine(to)) : undefined;
    const range = { start: text.length - text.trimStart().length, end: text.trimEnd().length };
    return changed === undefined ? [] : [rewritePassage(content, passage, [range], changed)];
  });
  const edited = edits[0] && edits.length === 1 ? { path, content: applySplices(content, edits[0]) } : undefined;
  return edited && (await readPassages(edited)) ? edited : undefined;
}
