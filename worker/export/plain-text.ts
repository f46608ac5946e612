const BREAK = "\u200b";
const MAX_SUBJECT_CHARS = 100;

/**
 * Returns one line in which GitHub finds no mention, reference, link, emoji or "[skip ci]". GitHub looks for those
 * after rendering Markdown, and in titles and commit messages, so escaping fails. A zero-width space works.
 */
export function plainLine(text: string, maxChars: number): string {
  const line = text
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ")
    .trim()
    .replace(/@(?=\S)|#(?=\d)|\bgh(?=-\d)|:(?=[\w/+-])|\bwww(?=\.)|\[|^(?=[\w-]+:)/gi, `$&${BREAK}`);
  return line.length > maxChars ? `${line.slice(0, maxChars - 1).toWellFormed()}…` : line;
}

/** GitHub renders backticks in titles, and `git am` drops a bracketed prefix from a subject. */
export const plainTitle = (text: string) =>
  plainLine(text.replaceAll("`", "'").replaceAll("[", "(").replaceAll("]", ")"), MAX_SUBJECT_CHARS) || "Change the app";

export const plainMarkdown = (text: string, maxChars: number) =>
  plainLine(text, maxChars).replace(/[\\`*_[\]<>#|~&$!]|^[-+=]|(?<=^\d+)[.)]/g, "\\$&");
