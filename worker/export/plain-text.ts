const BREAK = "\u200b";
const MAX_SUBJECT_CHARS = 100;

/**
 * One line in which GitHub finds no mention, reference, link, emoji or "[skip ci]". It looks for those after Markdown
 * is rendered, and in titles and commit messages too, so escaping cannot stop them. An invisible break does.
 */
export function plainLine(text: string, maxChars: number): string {
  const line = text
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ")
    .trim()
    .replace(/@(?=\S)|#(?=\d)|\bgh(?=-\d)|:(?=[\w/+-])|\bwww(?=\.)|\[|^(?=[\w-]+:)/gi, `$&${BREAK}`);
  return line.length > maxChars ? `${line.slice(0, maxChars - 1).toWellFormed()}…` : line;
}

/** Titles render backticks, and `git am` drops what a subject starts with in brackets. */
export const plainTitle = (text: string) =>
  plainLine(text.replaceAll("`", "'").replaceAll("[", "(").replaceAll("]", ")"), MAX_SUBJECT_CHARS) || "Change the app";

export const plainMarkdown = (text: string, maxChars: number) =>
  plainLine(text, maxChars).replace(/[\\`*_[\]<>#|~&$!]|^[-+=]|(?<=^\d+)[.)]/g, "\\$&");
