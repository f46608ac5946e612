import type { Range } from "../../sandbox/inside/markup/model.ts";
import type { Syntax } from "./syntax/syntax.ts";

export type { Range };

/** These names from the source say where a text is. */
export interface TextContext {
  /** This component renders the text. */
  owner?: string;
  /** This is the landmark or the data around the text, such as a footer or a list of categories. */
  area?: string;
  /** This says what the text is, such as a button, a placeholder or a title. */
  role?: string;
}

/** A text span is an unbroken stretch of source that a visitor reads as text. */
export interface TextSpan extends Range {
  /** The text is written in these syntaxes, outermost first. HTML inside a string has two. */
  syntaxes: Syntax[];
  where: TextContext;
  /** `data` may or may not be shown. `compared` is never edited, and nor is data that has to equal it. */
  kind?: "data" | "compared";
  /** A literal that cannot hold every text, such as an unquoted one, is written afresh by this. */
  requote?: Range & { isNeededFor(replacement: string): boolean; write(text: string): string };
  /** A string that holds markup has this. The `holes` are its `${}` parts, which are not markup. */
  markup?: { language: "html" | "angular"; holes: Range[] };
}

/** Each language module exports such a function as `extractSpans`. It throws if the file does not parse. */
export type SpanExtractor = (source: string, path: string) => TextSpan[] | Promise<TextSpan[]>;

export function shift(spans: TextSpan[], offset: number): TextSpan[] {
  const move = <T extends Range>(range: T): T => ({ ...range, start: range.start + offset, end: range.end + offset });
  return spans.map((span) => ({
    ...move(span),
    requote: span.requote && move(span.requote),
    markup: span.markup && { ...span.markup, holes: span.markup.holes.map(move) },
  }));
}

/** Gives the parts of a range that lie between its holes, which are in order. */
export function between(range: Range, holes: Range[]): Range[] {
  const ends = [...holes.map((hole) => hole.start), range.end];
  return ends
    .map((end, index) => ({ start: holes[index - 1]?.end ?? range.start, end }))
    .filter(({ start, end }) => start < end);
}

export function rangesOf(pattern: RegExp, source: string, { start, end }: Range): Range[] {
  return Array.from(source.slice(start, end).matchAll(pattern), (match) => ({
    start: start + match.index,
    end: start + match.index + match[0].length,
  }));
}

/** Gives the source of a range with its holes filled, so that a parser skips them and offsets stay true. */
export function blankOut(source: string, range: Range, holes: Range[], filler: string): string {
  const pieces = holes.map(
    ({ start, end }, index) => source.slice(holes[index - 1]?.end ?? range.start, start) + filler.repeat(end - start),
  );
  return pieces.join("") + source.slice(holes.at(-1)?.end ?? range.start, range.end);
}

export function inset({ start, end }: Range, width: number): Range {
  return { start: start + width, end: end - width };
}
