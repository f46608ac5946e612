import type { TextFile } from "../../source/files.ts";
import type { Match } from "./match.ts";
import { readSpans } from "./read-spans.ts";
import { applySplices, rewriteSpan } from "./rewrite.ts";

/** Writes `to` at each match, and returns the files that changed. Returns undefined if one would no longer parse. */
export async function replaceMatches(matches: Match[], to: string): Promise<TextFile[] | undefined> {
  const changed: TextFile[] = [];
  for (const [path, inFile] of Map.groupBy(matches, ({ file }) => file.path)) {
    const source = inFile[0]?.file.content ?? "";
    inFile.sort((a, b) => a.span.start - b.span.start || a.start - b.start);
    const splices = [...Map.groupBy(inFile, ({ span }) => span.start).values()].flatMap((inSpan) =>
      inSpan[0] ? rewriteSpan(source, inSpan[0].span, inSpan, to) : [],
    );
    const content = applySplices(source, splices);
    if (content === source) continue;
    if (!(await readSpans({ path, content }))) return undefined;
    changed.push({ path, content });
  }
  return changed;
}
