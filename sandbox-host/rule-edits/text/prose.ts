import { type Usage, wordSet } from "./names.ts";

const ADDRESS = /^(?:[a-z][a-z+.-]*:\/\/|(?:mailto|tel|data):|\.{0,2}\/[\w:*]|#[\w-]|@\/)/;
const DOTTED_OR_SNAKE_KEY = /^[\w$-]+(?:[.:][\w$-]+)+$|^[a-zA-Z\d]+_\w+$/;
const UTILITY_CLASS =
  /^(?:[\w-]+:)*[!-]?(?:bg|text|font|border|ring|shadow|rounded|flex|grid|gap|items|justify|btn|col|[pm][xytblr]?|[wh])-\S/;
const BARE_CLASSES = wordSet("flex grid block inline hidden relative absolute fixed sticky container btn row active");
const CSS =
  /\d(?:px|rem|vh|vw|fr)\b|\b(?:rgba?|hsla?|oklch|var|calc|url|translate[XY]?)\(|\b(?:sans-serif|monospace)\b/;
const SVG_PATH = /^[Mm][\d\s.,-][\d\s.,MLHVCSQTAZmlhvcsqtaz-]*$/;
const SQL = /^(?:SELECT|INSERT INTO|DELETE FROM|UPDATE \w+ SET|CREATE TABLE) /;

/** Tells whether a string in this position is text for a visitor. */
export function isVisible(value: string, usage: Usage): boolean {
  if (usage === "rendered") return true;
  const text = value.trim();
  if (usage === "labelled") return !looksLikeCode(text);
  return usage === "unknown" && !looksLikeCode(text) && looksLikeProse(text);
}

function looksLikeCode(text: string): boolean {
  if (!/\s/.test(text) && (ADDRESS.test(text) || (DOTTED_OR_SNAKE_KEY.test(text) && /^\D/.test(text)))) return true;
  return isLowerCaseAscii(text) && text.split(/\s+/).some((word) => UTILITY_CLASS.test(word));
}

function looksLikeProse(text: string): boolean {
  if (SVG_PATH.test(text)) return false;
  const words = text.split(/\s+/);
  if (words.length === 1) {
    // A lone `active` or `SAVED` is usually a state, while `Beach`, `TV` and `$40` are usually read.
    return /[^\0-\x7f]|^\$\d/.test(text) || (/^[A-Z][^/\\]*$/.test(text) && !/^[A-Z]{4,}$/.test(text));
  }
  if (CSS.test(text) || SQL.test(text)) return false;
  if (!isLowerCaseAscii(text)) return true;
  const classLike = words.filter((word) => BARE_CLASSES.has(word) || /\w[-_:]+\w/.test(word));
  return classLike.length * 2 < words.length;
}

function isLowerCaseAscii(text: string): boolean {
  return /^[^A-Z\x80-\uffff]*$/.test(text);
}
