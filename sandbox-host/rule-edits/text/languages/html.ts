import { parseHtml } from "../../../sandbox/inside/markup/html.mjs";
import { between, rangesOf, type TextSpan } from "../span.ts";
import { templateSpans } from "./template.ts";

/** This matches a server template's placeholders, and stray tags that the parser ignored in the middle of a text. */
const NOT_TEXT = /\{\{[^{}]*\}\}|\{%[^%]*%\}|<[a-z/!?%][^<>]*>/gi;

export function extractSpans(source: string): TextSpan[] {
  const nodes = parseHtml(source, { scriptingEnabled: false });
  return templateSpans(source, nodes, (range) => between(range, rangesOf(NOT_TEXT, source, range)));
}
