import { createHash } from "node:crypto";
import type { TextFile } from "../../source/files.ts";
import { readSpans } from "./read-spans.ts";
import { type Range, rangesOf, type TextSpan } from "./span.ts";
import { type Decoder, decode, decodeWithOffsets } from "./syntax/syntax.ts";

/** The range of a match is within `text`, which is its span as decoded. */
export interface Match extends Range {
  /** The user's choice comes back as this id. It depends on the file's content, so it lapses when the file changes. */
  id: string;
  file: TextFile;
  span: TextSpan;
  text: string;
  /** This is true if the match is the entire visible text. */
  whole: boolean;
  sameCase: boolean;
}

/** This decoder evens out differences that nobody sees or types. */
const typography: Decoder = {
  escapes: /\s+|\.\.\.|[‘’‚ʼ“”„‐‑–—\u00ad\u200b]/g,
  decode(token) {
    if (/\s/.test(token)) return " ";
    if (token === "...") return "…";
    if ("‘’‚ʼ".includes(token)) return "'";
    if ("“”„".includes(token)) return '"';
    return "‐‑–—".includes(token) ? "-" : "";
  },
};

/** Scripts written without spaces have a possible word boundary everywhere. */
const WORD_CHARACTER = String.raw`[[\p{L}\p{N}\p{M}_]--[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}]]`;
const INSIDE_WORD = new RegExp(`(?<=${WORD_CHARACTER})${WORD_CHARACTER}`, "vy");
/** The parts of a placeholder, a tag or an address are not words of the text around them. */
const EMBEDDED_CODE = /\{\{?\s?[\w.$]+\s?(?:\}\}?|,\s?\w+)|<\/?[a-z][^<>]*>|https?:\/\/\S+/gi;

/** Finds every occurrence of `search` in the file's visible text, ignoring case, in source order. */
export async function matchesIn(file: TextFile, search: string): Promise<Match[]> {
  const needle = decode(search, [typography]).trim();
  if (!needle) return [];
  const lowerNeedle = lowerCase(needle);
  const fileHash = createHash("sha256").update(`${file.path}\0${file.content}\0${needle}\0`);

  return ((await readSpans(file)) ?? []).flatMap((span) => {
    const raw = file.content.slice(span.start, span.end);
    if (!lowerCase(decode(raw, [...span.syntaxes, typography])).includes(lowerNeedle)) return [];

    const visible = decodeWithOffsets(raw, span.syntaxes);
    const plain = decodeWithOffsets(visible.text, [typography]);
    const whole = plain.text.trim().length === needle.length;
    return occurrences(lowerCase(plain.text), lowerNeedle).map((index) => {
      const start = plain.startOf(index);
      const sourceOffset = span.start + visible.startOf(start);
      return {
        id: fileHash.copy().update(`${sourceOffset}`).digest("hex").slice(0, 12),
        file,
        span,
        text: visible.text,
        start,
        end: plain.endOf(index + needle.length - 1),
        whole,
        sameCase: plain.text.startsWith(needle, index),
      };
    });
  });
}

function occurrences(text: string, needle: string): number[] {
  const insideCode = new Uint8Array(text.length + 1);
  for (const { start, end } of rangesOf(EMBEDDED_CODE, text, { start: 0, end: text.length })) {
    insideCode.fill(1, start + 1, end);
  }
  const isBoundary = (index: number) => {
    INSIDE_WORD.lastIndex = index;
    return !insideCode[index] && !INSIDE_WORD.test(text);
  };

  const found: number[] = [];
  let index = text.indexOf(needle);
  while (index !== -1) {
    const isMatch = isBoundary(index) && isBoundary(index + needle.length);
    if (isMatch) found.push(index);
    let next = index + (isMatch ? needle.length : 1);
    while (next < text.length && !isBoundary(next)) next++;
    index = text.indexOf(needle, next);
  }
  return found;
}

/** Lowers the case but keeps every index in place. İ is the one letter whose lower case is longer. */
function lowerCase(text: string): string {
  return text.replace(/[^İ]+/g, (part) => part.toLowerCase()).replaceAll("ς", "σ");
}
