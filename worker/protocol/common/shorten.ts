const MAX_QUOTE_CHARS = 80;

/** Shortens a text to one line, for a title or a quotation. It ends after a whole word, if there is one nearby. */
export function shorten(text: string, maxChars = MAX_QUOTE_CHARS): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  if (line.length <= maxChars) return line;
  const space = line.lastIndexOf(" ", maxChars - 1);
  return `${line.slice(0, space > maxChars / 2 ? space : maxChars - 1).toWellFormed()}…`;
}
