import type { TextFile } from "../../source/files.ts";
import type { SearchHit } from "./find.ts";
import { matchesIn } from "./match.ts";
import { readSpans } from "./read-spans.ts";
import { applySplices, rewriteSpan } from "./rewrite.ts";

/** `stale` means that the file changed since the search. `unwritable` means that the file would no longer parse. */
export class DirectEditError extends Error {
  override readonly name = "DirectEditError";
  readonly code: "stale" | "unwritable";

  constructor(code: DirectEditError["code"], path: string) {
    super(code === "stale" ? `${path} has changed since the text was found.` : `The new text does not fit in ${path}.`);
    this.code = code;
  }
}

/** Writes `to` at hits that came from one search, and returns the files that changed. */
export async function replaceHits(files: TextFile[], hits: SearchHit[], to: string): Promise<TextFile[]> {
  const filesByPath = new Map(files.map((file) => [file.path, file]));
  const changed: TextFile[] = [];
  for (const [path, hitsInFile] of Map.groupBy(hits, (hit) => hit.path)) {
    const file = filesByPath.get(path);
    if (!file) throw new DirectEditError("stale", path);
    const content = await replaceInFile(file, hitsInFile, to);
    if (content === file.content) continue;
    if (!(await readSpans({ path, content }))) throw new DirectEditError("unwritable", path);
    changed.push({ path, content });
  }
  return changed;
}

async function replaceInFile(file: TextFile, hits: SearchHit[], to: string): Promise<string> {
  const ids = new Set(hits.map(({ id }) => id));
  const matches = (await matchesIn(file, hits[0]?.search ?? "")).filter(({ id }) => ids.has(id));
  if (matches.length < ids.size) throw new DirectEditError("stale", file.path);

  const splices = [...Map.groupBy(matches, ({ span }) => span)].flatMap(([span, ranges]) =>
    rewriteSpan(file.content, span, ranges, to),
  );
  return applySplices(file.content, splices);
}
