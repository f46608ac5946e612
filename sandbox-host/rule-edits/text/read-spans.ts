import type { TextFile } from "../../source/files.ts";
import { LANGUAGES, languageOf } from "./languages/index.ts";
import { between, blankOut, rangesOf, type SpanExtractor, shift, type TextSpan } from "./span.ts";
import { decodeWithOffsets } from "./syntax/syntax.ts";

/** This private-use character is never part of a word. It stands for a `${}` while the markup around it is parsed. */
const HOLE = "\ue000";
const HOLES = new RegExp(`${HOLE}+`, "g");

/** Finds a file's visible text in source order. Returns undefined if the file does not parse. */
export async function readSpans(file: TextFile): Promise<TextSpan[] | undefined> {
  const language = await languageOf(file)?.load();
  // Parsers disagree on whether a byte-order mark counts towards offsets.
  const offset = file.content.startsWith("\ufeff") ? 1 : 0;
  const found = language && (await tryReading(language.extractSpans, file.content.slice(offset), file.path));
  if (!found) return undefined;

  const expanded: TextSpan[][] = [];
  for (const span of shift(found, offset)) {
    expanded.push(span.markup ? await readMarkup(file, span, span.markup) : [span]);
  }
  return withoutOverlaps(expanded.flat());
}

async function tryReading(reader: SpanExtractor, source: string, path: string): Promise<TextSpan[] | undefined> {
  try {
    return await reader(source, path);
  } catch {
    return undefined;
  }
}

/** Finds the text of the markup in a string, as in `res.send("<h1>Hello</h1>")`. */
async function readMarkup(file: TextFile, string: TextSpan, markup: NonNullable<TextSpan["markup"]>) {
  const { extractSpans } = await LANGUAGES[markup.language].load();
  const decodedText = decodeWithOffsets(blankOut(file.content, string, markup.holes, HOLE), string.syntaxes);
  const spans = (await tryReading(extractSpans, decodedText.text, file.path)) ?? [];
  return spans
    .filter((span) => !span.markup && !span.requote)
    .flatMap((span) =>
      between(span, rangesOf(HOLES, decodedText.text, span)).map(
        ({ start, end }): TextSpan => ({
          ...span,
          start: string.start + decodedText.startOf(start),
          end: string.start + decodedText.endOf(end - 1),
          syntaxes: [...string.syntaxes, ...span.syntaxes],
          where: { ...span.where, owner: string.where.owner },
        }),
      ),
    );
}

/** HTML's error recovery can report the same source twice, as when it reopens an unclosed link. */
function withoutOverlaps(spans: TextSpan[]): TextSpan[] {
  const kept: TextSpan[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    if (span.start >= (kept.at(-1)?.end ?? 0)) kept.push(span);
  }
  return kept;
}
