import { languageOf } from "./languages/index.ts";
import { type Passage, type SourceFile, shift } from "./passage.ts";

/** A file's visible text in source order, or undefined if the file does not parse. */
export async function readPassages(file: SourceFile): Promise<Passage[] | undefined> {
  // Outside the try: a parser that fails to load is our fault, not the file's.
  const language = await languageOf(file)?.load();
  if (!language) return undefined;
  // Parsers disagree on whether a byte-order mark counts towards offsets.
  const offset = file.content.startsWith("\ufeff") ? 1 : 0;
  try {
    const passages = shift(await language.passagesOf(file.content.slice(offset), file.path), offset);
    return passages.sort((a, b) => a.start - b.start);
  } catch {
    return undefined;
  }
}
