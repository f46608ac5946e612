import type { Range, TextSpan } from "./span.ts";
import { type DecodedText, decodeWithOffsets, encode } from "./syntax/syntax.ts";

export interface Splice extends Range {
  text: string;
}

/** These characters are harmless before the old text, but could start an entity, a tag or an expression with the new. */
const JOINS_WHAT_FOLLOWS = /[&<{$\\]/;

/** Gives the splices of `source` that put `to` in each of the ranges of a span's decoded text. */
export function rewriteSpan(source: string, span: TextSpan, ranges: Range[], to: string): Splice[] {
  const decodedText = decodeWithOffsets(source.slice(span.start, span.end), span.syntaxes);
  const edits = ranges.map((range) => keepCommonWords(decodedText.text, range, to));
  const { requote } = span;
  if (requote?.isNeededFor(to)) {
    return [{ start: requote.start, end: requote.end, text: requote.write(applySplices(decodedText.text, edits)) }];
  }
  return widen(decodedText, edits).map(({ start, end, text }) => ({
    start: span.start + decodedText.startOf(start),
    end: span.start + decodedText.endOf(end - 1),
    text: encode(text, span.syntaxes),
  }));
}

/** The splices must be in order and do not overlap. */
export function applySplices(source: string, splices: Splice[]): string {
  const pieces = splices.map(({ start, text }, index) => source.slice(splices[index - 1]?.end ?? 0, start) + text);
  return pieces.join("") + source.slice(splices.at(-1)?.end ?? 0);
}

/** Leaves the words that stay the same alone, and with them their line breaks and entities. */
function keepCommonWords(text: string, { start, end }: Range, to: string): Splice {
  // Words are at even indexes and the spaces between them at odd ones.
  const before = text.slice(start, end).split(/(\s+)/);
  const after = to.split(/(\s+)/);
  const keeps = (word: number, space: number) =>
    before.at(word) === after.at(word) && (after.at(space) === " " || after.at(space) === before.at(space));
  // At least one word is rewritten, so that an edit never starts or ends in the source's own layout.
  const spare = Math.min(before.length, after.length) - 1;
  let head = 0;
  while (head < spare && keeps(head, head + 1) && after[head + 2] !== "") head += 2;
  let tail = 0;
  while (head + tail < spare && keeps(-tail - 1, -tail - 2) && after.at(-tail - 3) !== "") tail += 2;

  return {
    start: start + before.slice(0, head).join("").length,
    end: end - before.slice(before.length - tail).join("").length,
    text: after.slice(head, after.length - tail).join(""),
  };
}

/** Extends edits over neighbours that must be encoded along with them, and joins those that then touch. */
function widen(decodedText: DecodedText, edits: Splice[]): Splice[] {
  const { text } = decodedText;
  const splitsToken = (index: number) => index > 0 && decodedText.startOf(index) < decodedText.endOf(index - 1);
  const widened: Splice[] = [];
  edits.forEach((edit, index) => {
    const previous = widened.at(-1);
    let { start, end } = edit;
    const lowest = previous?.end ?? 0;
    const highest = edits[index + 1]?.start ?? text.length;
    while (start > lowest && (splitsToken(start) || JOINS_WHAT_FOLLOWS.test(text.charAt(start - 1)))) start--;
    while (end < highest && splitsToken(end)) end++;

    const replacement = text.slice(start, edit.start) + edit.text + text.slice(edit.end, end);
    if (previous?.end === start) Object.assign(previous, { end, text: previous.text + replacement });
    else widened.push({ start, end, text: replacement });
  });
  return widened;
}
