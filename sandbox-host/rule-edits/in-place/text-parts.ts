import type { TextFile } from "../../source/files.ts";
import { readSpans } from "../text/read-spans.ts";
import { applySplices, rewriteSpan } from "../text/rewrite.ts";
import { decode } from "../text/syntax/syntax.ts";
import { contains, textOf } from "./elements.ts";
import type { LocatedElement } from "./locate.ts";

const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();
const joins = (left: string, right: string) => /[\p{L}\p{N}]$/u.test(left) && /^[\p{L}\p{N}]/u.test(right);

/** Tells whether an offset is in what the element shows, rather than in an attribute of it or of one inside it. */
export const isInContent = ({ element, elements }: LocatedElement, offset: number) =>
  contains({ start: element.tagEnd, end: element.end }, offset) &&
  !elements.some(({ start, tagEnd }) => start >= element.start && contains({ start, end: tagEnd }, offset));

/** Gives what `part` of `from` has become in `to`, if nothing else differs. */
function changeTo(part: string, from: string, to: string): string | undefined {
  const [before, after, ...more] = from.split(part);
  if (before === undefined || after === undefined || more.length > 0) return undefined;
  if (to.length < before.length + after.length || !to.startsWith(before) || !to.endsWith(after)) return undefined;
  const changed = to.slice(before.length, to.length - after.length);
  // "$5" to "$15" changes the number, not the "$".
  return [part, changed].some((text) => joins(before, text) || joins(text, after)) ? undefined : changed;
}

/** Edits a text that is made of parts, such as `{count} nights`, if all of the change falls in one literal part. */
export async function editPart(located: LocatedElement, from: string, to: string): Promise<TextFile | undefined> {
  const { path, content } = located.file;
  const edits = ((await readSpans(located.file)) ?? []).flatMap((span) => {
    if (!isInContent(located, span.start)) return [];
    const text = decode(textOf(content, span), span.syntaxes);
    const changed = text.trim() ? changeTo(oneLine(text), oneLine(from), oneLine(to)) : undefined;
    const range = { start: text.length - text.trimStart().length, end: text.trimEnd().length };
    return changed === undefined ? [] : [rewriteSpan(content, span, [range], changed)];
  });
  const edited = edits[0] && edits.length === 1 ? { path, content: applySplices(content, edits[0]) } : undefined;
  return edited && (await readSpans(edited)) ? edited : undefined;
}
