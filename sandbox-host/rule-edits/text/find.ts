import { encodeHTML } from "entities";
import type { TextFile } from "../../source/files.ts";
import { nameContexts } from "./context.ts";
import { type Match, matchesIn } from "./match.ts";

/** One occurrence of a text. The user's choice comes back as its `id`. */
export interface Place {
  /** Derived from the file's content, so it matches nothing once the file changes. */
  id: string;
  path: string;
  /** The visible text that holds the match, shortened around it if long. */
  text: string;
  /** Where this is, for someone who does not read code. Different for each place of one search. */
  context: string;
  /** Whether the match is the entire visible text. */
  whole: boolean;
  /** What was searched for. */
  search: string;
}

/** About a sentence on each side: enough to recognise, and many matches in one long text stay small. */
const EXCERPT_MARGIN_CHARS = 120;
/** A word such as "export" is in every file, as code. */
const MAX_FILES_FOR_SPELLINGS = 30;
const WORDS = /[a-z\d]{2,}/gi;

/**
 * Letters that a file holding `text` contains, ignoring case, however the rest is wrapped or escaped.
 * They may be part of a longer word: `caf` for "café".
 */
export function searchWord(text: string): string | undefined {
  return text.match(WORDS)?.reduce((longest, word) => (word.length > longest.length ? word : longest));
}

/** A file that holds `text` contains one of these, ignoring case. With none, any file may hold it. */
export function traces(text: string): string[] {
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

/** The places where a visitor reads `text`, whole texts first. */
export async function findPlaces(files: TextFile[], text: string): Promise<Place[]> {
  // A whole text in the same case rules out every other case, so "Export" need not parse each file that exports.
  const words = text.match(WORDS) ?? [];
  const sameCase = files.filter(({ content }) => words.every((word) => content.includes(word)));
  const likely = await matchesAmong(sameCase, text);
  const isDecided = likely.some((match) => match.whole && match.sameCase);
  const matches = preferSameCase(isDecided ? likely : await matchesAmong(files, text));
  const contexts = nameContexts(matches.map(({ path, passage }) => ({ path, where: passage.where })));
  return matches
    .map((match, index) => {
      const { id, path, whole } = match;
      return { id, path, text: excerpt(match), context: contexts[index] ?? path, whole, search: text };
    })
    .sort((a, b) => Number(b.whole) - Number(a.whole));
}

/** Where a visitor reads `text` with other capitals, apart from the places in `known`: their contexts, by spelling. */
export async function findOtherSpellings(all: TextFile[], known: Place[], text: string) {
  const written = new RegExp(RegExp.escape(text), "gi");
  const files = all.filter(({ content }) => content.match(written)?.some((each) => each !== text));
  const matches = (await matchesAmong(files.slice(0, MAX_FILES_FOR_SPELLINGS), text)).filter(
    ({ id, sameCase }) => !sameCase && !known.some((place) => place.id === id),
  );
  const contexts = nameContexts(matches.map(({ path, passage }) => ({ path, where: passage.where })));
  const spellings = new Map<string, string[]>();
  for (const [index, { text: visible, start, end, path }] of matches.entries()) {
    const spelling = visible.slice(start, end).replace(/\s+/g, " ");
    spellings.set(spelling, [...(spellings.get(spelling) ?? []), contexts[index] ?? path]);
  }
  return spellings;
}

/** Renaming "Beach" in a list would break `category === "Beach"`, in whichever file that is. */
function withoutComparedValues<T extends Match>(matches: T[]): T[] {
  const compared = new Set(matches.filter(({ passage }) => passage.standing === "compared").map(({ text }) => text));
  return matches.filter(({ passage, text }) => !passage.standing || !compared.has(text));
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
