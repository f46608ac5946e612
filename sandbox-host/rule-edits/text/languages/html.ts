import { parseHtml } from "../../../sandbox/inside/markup/html.mjs";
import { between, type Passage, rangesOf } from "../passage.ts";
import { templatePassages } from "./template.ts";

/** This matches a server template's placeholders, and stray tags that the parser ignored in the middle of a text. */
const NOT_TEXT = /\{\{[^{}]*\}\}|\{%[^%]*%\}|<[a-z/!?%][^<>]*>/gi;

export function passagesOf(source: string): Passage[] {
  const nodes = parseHtml(source, { scriptingEnabled: false });
  return templatePassages(source, nodes, (range) => between(range, rangesOf(NOT_TEXT, source, range)));
}
