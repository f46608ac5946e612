import { encodeHTML } from "entities";
import type { TextFile } from "../../source/files.ts";
import { nameContexts } from "./context.ts";
import { type Match, matchesIn } from "./match.ts";

/** A hit is a match as the user sees it: its `excerpt`, and a `context` that says where it is, in plain words. */
export type SearchHit = Match & { excerpt: string; context: string };

/** About a sentence on each side is enough to recognise a match, and keeps many matches in one long text small. */
const EXCERPT_MARGIN_CHARS = 120;
/** A word such as "export" is in every file, as code. */
const MAX_FILES_FOR_SPELLINGS = 30;
const WORDS = /[a-z\d]{2,}/gi;

/**
 * Picks letters that any file with `text` contains, ignoring case, however the rest is wrapped or escaped. They may be
 * part of a longer word: `caf` for "café".
 */
export function searchWord(text: string): string | undefined {
  return text.match(WORDS)?.reduce((longest, word) => (word.length > longest.length ? word : longest));
}

/** A file that holds `text` contains one of these, ignoring case. With none, any file may hold it. */
export function searchTerms(text: string): string[] {
  const word = searchWord(text);
  if (word) return [word];
  const [letters] = /[[\p{L}\p{N}\p{S}]--[\p{ASCII}ʼ]]{1,20}/v.exec(text) ?? [];
  if (!letters) return [];
  // Git knows the cases of other alphabets only in some locales, and any of these letters may be escaped.
  const cases = [letters, letters.toLowerCase(), letters.toUpperCase()];
  const named = [...cases.join("")].map((letter) => encodeHTML(letter)).filter((entity) => /^&\w/.test(entity));
  return [...new Set([...cases, ...named, "\\u", "\\x", "&#"])];
}

async function matchesAmong(files: TextFile[], text: string): Promise<Match[]> {
  const perFile = [];
  for (const file of files) perFile.push(await matchesIn(file, text));
  return perFile.flat();
}

function toHits(matches: Match[]): SearchHit[] {
  const contexts = nameContexts(matches.map(({ file, span }) => ({ path: file.path, where: span.where })));
  return matches.map((match, index) => ({ ...match, excerpt: excerpt(match), context: contexts[index] ?? "" }));
}

/** Finds where a visitor reads `text`. Hits that are a whole text come first. */
export async function findText(files: TextFile[], text: string): Promise<SearchHit[]> {
  // A whole text in the same case rules out every other case, so "Export" need not parse each file that exports.
  const words = text.match(WORDS) ?? [];
  const { likely = [], others = [] } = Object.groupBy(files, ({ content }) =>
    words.every((word) => content.includes(word)) ? "likely" : "others",
  );
  const first = await matchesAmong(likely, text);
  const isDecided = withoutComparedValues(first).some((match) => match.whole && match.sameCase);
  const matches = isDecided ? first : first.concat(await matchesAmong(others, text));
  return toHits(preferSameCase(withoutComparedValues(matches))).sort((a, b) => Number(b.whole) - Number(a.whole));
}

/** Finds `text` with other capitals, apart from the `known` hits, and groups the hits by their spelling. */
export async function findOtherSpellings(all: TextFile[], known: SearchHit[], text: string) {
  const written = new RegExp(RegExp.escape(text), "gi");
  const files = all.filter(({ content }) => content.match(written)?.some((each) => each !== text));
  const matches = withoutComparedValues(await matchesAmong(files.slice(0, MAX_FILES_FOR_SPELLINGS), text));
  const others = matches.filter(({ id, sameCase }) => !sameCase && !known.some((hit) => hit.id === id));
  return Map.groupBy(toHits(others), (hit) => hit.text.slice(hit.start, hit.end).replace(/\s+/g, " "));
}

/** Renaming "Beach" in a list would break `category === "Beach"`, in whichever file that is. */
function withoutComparedValues(matches: Match[]): Match[] {
  const compared = new Set(matches.filter(({ span }) => span.kind === "compared").map(({ text }) => text));
  return matches.filter(({ span, text }) => !span.kind || !compared.has(text));
}

function preferSameCase(matches: Match[]): Match[] {
  const sameCase = matches.filter((match) => match.sameCase);
  if (sameCase.length === 0) return matches;
  if (sameCase.some((match) => match.whole)) return sameCase;
  // Someone typing in lower case may mean the button, not the sentence that happens to agree with them.
  return matches.filter((match) => match.sameCase || match.whole);
}

function excerpt({ text, start, end, whole }: Match): string {
  const from = whole ? start : Math.max(0, start - EXCERPT_MARGIN_CHARS);
  const to = whole ? end : end + EXCERPT_MARGIN_CHARS;
  const shown = text.slice(from, to).replace(/\s+/g, " ").trim().toWellFormed();
  return whole ? shown : `${from > 0 ? "…" : ""}${shown}${to < text.length ? "…" : ""}`;
}
