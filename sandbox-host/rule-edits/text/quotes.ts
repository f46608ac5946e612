const SINGLE_QUOTES = "'‘’‚‛‹›`´";
const DOUBLE_QUOTES = '"“”„‟«»「」';

/** This is a character class. Any mark may pair with any other, because autocorrect curls only some of them. */
export const QUOTE = `[${SINGLE_QUOTES}${DOUBLE_QUOTES}]`;

const LETTER = /[\p{L}\p{N}]/u;
/** Inches, plural possessives and dropped g's end in a mark that closes nothing. */
const ENDS_IN_LONE_MARK = /(?:\d.|(?:s|in)['’])$/i;

/**
 * Tells quotes inside a text (`Say "hi" first`) from a text that ended early and was followed by
 * more (`Save" and make it "blue`). Only marks of the same kind as the surrounding ones can end it.
 */
export function hasOnlyNestedQuotes(text: string, surroundingMarks: string): boolean {
  const marks = [SINGLE_QUOTES, DOUBLE_QUOTES]
    .filter((kind) => [...surroundingMarks].some((mark) => kind.includes(mark)))
    .join("");
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(new RegExp(`[${marks}]`, "g"))) {
    const before = text[index - 1] ?? " ";
    const after = text[index + 1] ?? " ";
    if (SINGLE_QUOTES.includes(mark) && LETTER.test(before) && LETTER.test(after)) continue;

    if (/[\s([]/.test(before) && (/\S/.test(after) || mark === "«")) depth += 1;
    else if (depth > 0) depth -= 1;
    else if (!ENDS_IN_LONE_MARK.test(text.slice(Math.max(0, index - 2), index + 1))) return false;
  }
  return depth === 0;
}
