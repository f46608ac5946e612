import { parseHtml } from "../../../sandbox/inside/markup/html.mjs";
import { between, blankOut, type Range, rangesOf, type TextSpan } from "../span.ts";
import { templateSpans } from "./template.ts";

/** This matches the comments and the code of Django, Jinja, Handlebars, EJS and their like. */
const TEMPLATE_CODE =
  /\{%-? *comment\b[\s\S]*?endcomment *-?%\}|\{#[\s\S]*?#\}|\{\{!--[\s\S]*?--\}\}|\{\{[\s\S]*?\}\}+|\{%[\s\S]*?%\}|<%[\s\S]*?%>/g;
/** The parser ignores a stray tag in the middle of a text. */
const STRAY_TAG = /<[a-z/!?][^<>]*>/gi;

export function extractSpans(source: string): TextSpan[] {
  const whole = { start: 0, end: source.length };
  const code = rangesOf(TEMPLATE_CODE, source, whole);
  // Code may hold quotes and angle brackets, which the parser must not see.
  const markup = blankOut(source, whole, code, " ");
  const literalParts = (range: Range) =>
    between(
      range,
      code.filter(({ start, end }) => start < range.end && end > range.start),
    ).flatMap((part) => between(part, rangesOf(STRAY_TAG, source, part)));
  return templateSpans(source, parseHtml(markup, { scriptingEnabled: false }), literalParts);
}
