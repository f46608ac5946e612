import type { TextFile } from "../../source/files.ts";
import type { Place } from "./find.ts";
import { matchesIn } from "./match.ts";
import { readPassages } from "./read-passages.ts";
import { applySplices, rewritePassage } from "./rewrite.ts";

/** `stale`: the file changed since the place was found. `unwritable`: the file would no longer parse. */
export class DirectEditError extends Error {
  override readonly name = "DirectEditError";
  readonly code: "stale" | "unwritable";

  constructor(code: DirectEditError["code"], path: string) {
    super(code === "stale" ? `${path} has changed since the text was found.` : `The new text does not fit in ${path}.`);
    this.code = code;
  }
}

/** Writes `to` at places that came from one search, and returns the files that changed. */
export async function replacePlaces(files: TextFile[], places: Place[], to: string): Promise<TextFile[]> {
  const filesByPath = new Map(files.map((file) => [file.path, file]));
  const changed: TextFile[] = [];
  for (const [path, placesInFile] of Map.groupBy(places, (place) => place.path)) {
    const file = filesByPath.get(path);
    if (!file) throw new DirectEditError("stale", path);
    const content = await replaceInFile(file, placesInFile, to);
    if (content === file.content) continue;
    if (!(await readPassages({ path, content }))) throw new DirectEditError("unwritable", path);
    changed.push({ path, content });
  }
  return changed;
}

async function replaceInFile(file: TextFile, places: Place[], to: string): Promise<string> {
  const ids = new Set(places.map(({ id }) => id));
  const matches = (await matchesIn(file, places[0]?.search ?? "")).filter(({ id }) => ids.has(id));
  if (matches.length < ids.size) throw new DirectEditError("stale", file.path);

  const splices = [...Map.groupBy(matches, ({ passage }) => passage)].flatMap(([passage, ranges]) =>
    rewritePassage(file.content, passage, ranges, to),
  );
  return applySplices(file.content, splices);
}
