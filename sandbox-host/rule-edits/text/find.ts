import { encodeHTML } from "entities";
import type { TextFile } from "../../source/files.ts";
import { nameContexts } from "./context.ts";
import { type Match, matchesIn } from "./match.ts";

/** A hit is one occurrence of a searched text. The user's choice comes back as its `id`. */
export interface SearchHit {
  /** The id is derived from the file's content, so it matches nothing once the file changes. */
  id: string;
  path: string;
  /** This is the visible text that holds the match, shortened around it if long. */
  text: string;
  /** This says where the hit is, for someone who does not read code. It differs for each hit of one search. */
  context: string;
  /** This is true if the match is the entire visible text. */
  whole: boolean;
  /** This is the text that was searched for. */
  search: string;
}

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

async function matchesAmong(files: TextFile[], text: string) {
  const perFile = [];
  for (const file of files) {
    const matches = await matchesIn(file, text);
    perFile.push(matches.map((match) => ({ ...match, path: file.path })));
  }
  return withoutComparedValues(perFile.flat());
}

/** Finds where a visitor reads `text`. Hits that are a whole text come first. */
export async function findText(files: TextFile[], text: string): Promise<SearchHit[]> {
  // A whole text in the same case rules out every other case, so "Export" need not parse each file that exports.
  const words = text.match(WORDS) ?? [];
  const sameCase = files.filter(({ content }) => words.every((word) => content.includes(word)));
  const likely = await matchesAmong(sameCase, text);
  const isDecided = likely.some((match) => match.whole && match.sameCase);
  const matches = preferSameCase(isDecided ? likely : await matchesAmong(files, text));
  const contexts = nameContexts(matches.map(({ path, span }) => ({ path, where: span.where })));
  return matches
    .map((match, index) => {
      const { id, path, whole } = match;
      return { id, path, text: excerpt(match), context: contexts[index] ?? path, whole, search: text };
    })
    .sort((a, b) => Number(b.whole) - Number(a.whole));
}

/** Finds `text` with other capitals, apart from the `known` hits, and gives the contexts of each spelling. */
export async function findOtherSpellings(all: TextFile[], known: SearchHit[], text: string) {
  const written = new RegExp(RegExp.escape(text), "gi");
  const files = all.filter(({ content }) => content.match(written)?.some((each) => each !== text));
  const matches = (await matchesAmong(files.slice(0, MAX_FILES_FOR_SPELLINGS), text)).filter(
    ({ id, sameCase }) => !sameCase && !known.some((hit) => hit.id === id),
  );
  const contexts = nameContexts(matches.map(({ path, span }) => ({ path, where: span.where })));
  const spellings = new Map<string, string[]>();
  for (const [index, { text: visible, start, end, path }] of matches.entries()) {
    const spelling = visible.slice(start, end).replace(/\s+/g, " ");
    spellings.set(spelling, [...(spellings.get(spelling) ?? []), contexts[index] ?? path]);
  }
  return spellings;
}

/** Renaming "Beach" in a list would break `category === "Beach"`, in whichever file that is. */
function withoutComparedValues<T extends Match>(matches: T[]): T[] {
  const compared = new Set(matches.filter(({ span }) => span.kind === "compared").map(({ text }) => text));
  return matches.filter(({ span, text }) => !span.kind || !compared.has(text));
}

function preferSameCase<T extends Match>(matches: T[]): T[] {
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
