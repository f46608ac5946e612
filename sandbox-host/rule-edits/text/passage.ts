import type { Range } from "../../sandbox/inside/markup/model.ts";
import type { Syntax } from "./syntax/syntax.ts";

export type { Range };

/** Names from the source that say where a passage is. */
export interface Whereabouts {
  /** The component that renders it. */
  owner?: string;
  /** The landmark or the data around it: a footer, a list of categories. */
  area?: string;
  /** What it is there: a button, a placeholder, a title. */
  role?: string;
}

/** An unbroken stretch of source that a visitor reads as text. */
export interface Passage extends Range {
  /** How the text is written, outermost first: HTML inside a string has two. */
  syntaxes: Syntax[];
  where: Whereabouts;
  /** `data` may or may not be shown. `compared` is never edited, and nor is data that has to equal it. */
  standing?: "data" | "compared";
  /** For a literal that cannot hold every text, such as an unquoted one: how to write it afresh. */
  requote?: Range & { isNeededFor(replacement: string): boolean; write(text: string): string };
  /** For a string that holds markup: its language, and the `${}` parts, which are not part of it. */
  markup?: { language: "html" | "angular"; holes: Range[] };
}

/** What each language module exports as `passagesOf`. It throws if the file does not parse. */
export type PassageReader = (source: string, path: string) => Passage[] | Promise<Passage[]>;

export function shift(passages: Passage[], offset: number): Passage[] {
  const move = <T extends Range>(range: T): T => ({ ...range, start: range.start + offset, end: range.end + offset });
  return passages.map((passage) => ({
    ...move(passage),
    requote: passage.requote && move(passage.requote),
    markup: passage.markup && { ...passage.markup, holes: passage.markup.holes.map(move) },
  }));
}

/** The parts of a range that lie between its holes, which are in order. */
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

/** The source of a range with its holes filled, so that a parser skips them and offsets stay true. */
export function blankOut(source: string, range: Range, holes: Range[], filler: string): string {
  const pieces = holes.map(
    ({ start, end }, index) => source.slice(holes[index - 1]?.end ?? range.start, start) + filler.repeat(end - start),
  );
  return pieces.join("") + source.slice(holes.at(-1)?.end ?? range.start, range.end);
}

export function inset({ start, end }: Range, width: number): Range {
  return { start: start + width, end: end - width };
}
