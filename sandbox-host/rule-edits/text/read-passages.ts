import type { TextFile } from "../../source/files.ts";
import { LANGUAGES, languageOf } from "./languages/index.ts";
import { between, blankOut, type Passage, type PassageReader, rangesOf, shift } from "./passage.ts";
import { read } from "./syntax/syntax.ts";

/** Stands for a `${}` while the markup around it is parsed. It is a private-use character, so never part of a word. */
const HOLE = "\ue000";
const HOLES = new RegExp(`${HOLE}+`, "g");

/** A file's visible text in source order, or undefined if the file does not parse. */
export async function readPassages(file: TextFile): Promise<Passage[] | undefined> {
  const language = await languageOf(file)?.load();
  // Parsers disagree on whether a byte-order mark counts towards offsets.
  const offset = file.content.startsWith("\ufeff") ? 1 : 0;
  const found = language && (await tryReading(language.passagesOf, file.content.slice(offset), file.path));
  if (!found) return undefined;

  const expanded: Passage[][] = [];
  for (const passage of shift(found, offset)) {
    expanded.push(passage.markup ? await readMarkup(file, passage, passage.markup) : [passage]);
  }
  return withoutOverlaps(expanded.flat());
}

async function tryReading(reader: PassageReader, source: string, path: string): Promise<Passage[] | undefined> {
  try {
    return await reader(source, path);
  } catch {
    return undefined;
  }
}

/** The text of the markup in a string, as in `res.send("<h1>Hello</h1>")`. */
async function readMarkup(file: TextFile, string: Passage, markup: NonNullable<Passage["markup"]>) {
  const { passagesOf } = await LANGUAGES[markup.language].load();
  const reading = read(blankOut(file.content, string, markup.holes, HOLE), string.syntaxes);
  const passages = (await tryReading(passagesOf, reading.text, file.path)) ?? [];
  return passages
    .filter((passage) => !passage.markup && !passage.requote)
    .flatMap((passage) =>
      between(passage, rangesOf(HOLES, reading.text, passage)).map(
        ({ start, end }): Passage => ({
          ...passage,
          start: string.start + reading.startOf(start),
          end: string.start + reading.endOf(end - 1),
          syntaxes: [...string.syntaxes, ...passage.syntaxes],
          where: { ...passage.where, owner: string.where.owner },
        }),
      ),
    );
}

/** HTML's error recovery can report the same source twice, as when it reopens an unclosed link. */
function withoutOverlaps(passages: Passage[]): Passage[] {
  const kept: Passage[] = [];
  for (const passage of passages.sort((a, b) => a.start - b.start)) {
    if (passage.start >= (kept.at(-1)?.end ?? 0)) kept.push(passage);
  }
  return kept;
}
