import { shorten } from "../protocol/common/shorten.ts";

const BREAK = "\u200b";
const MAX_SUBJECT_CHARS = 100;
const MAX_PARAGRAPH_CHARS = 600;

/**
 * Returns one line in which GitHub finds no mention, reference, link, emoji or "[skip ci]". GitHub looks for those
 * after rendering Markdown, and in titles and commit messages, so escaping fails. A zero-width space works.
 */
export function plainLine(text: string, maxChars: number): string {
  const line = text
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ")
    .replace(/@(?=\S)|#(?=\d)|\bgh(?=-\d)|:(?=[\w/+-])|\bwww(?=\.)|\[(?=skip |ci |no |actions )/gi, `$&${BREAK}`);
  return shorten(line, maxChars);
}

/** GitHub renders backticks in titles. */
export const plainTitle = (text: string) => plainLine(text.replaceAll("`", "'"), MAX_SUBJECT_CHARS) || "Change the app";

/** Wraps a commit's body, so that git reads no line of it as a trailer, a header or the start of a patch. */
export const plainBody = (paragraphs: string[]) =>
  paragraphs
    .map((text) =>
      plainLine(text, MAX_PARAGRAPH_CHARS)
        .replace(/(.{1,72}|\S+)(?: |$)/g, "$1\n")
        .trim(),
    )
    .join("\n\n")
    .replace(/^(?=[\w-]+ ?:|---|diff -|>?From |\[PATCH)/gm, BREAK);

export const plainMarkdown = (text: string, maxChars: number) =>
  plainLine(text, maxChars).replace(/[\\`*_[\]<>#|~&$!]|^[-+=]|(?<=^\d+)[.)]/g, "\\$&");
