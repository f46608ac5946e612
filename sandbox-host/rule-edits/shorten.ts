const MAX_QUOTE_CHARS = 80;

/** Shortens a text to one line, for a title or a quotation. */
export function shorten(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > MAX_QUOTE_CHARS ? `${line.slice(0, MAX_QUOTE_CHARS - 1).toWellFormed()}…` : line;
}
