import { eachMapping, FlattenMap } from "@jridgewell/trace-mapping";
import * as z from "zod";
import type { ChangedFile, Point } from "../changes/changed-file.ts";
import { countBefore } from "../changes/count-before.ts";
import type { ScriptText } from "./script-run.ts";

/** Enough places for one to lie outside every function. */
const MODULE_SAMPLES = 300;
const MARK = / data-reshape-source="[^"]*"/g;

/** Where the project's files lie within one script as it was served. */
export type Layout = {
  /** By the name that the source map gives. */
  spans: { name: string; start: number; end: number }[];
  /** By a point's id. It has run if any of its offsets has. */
  offsets: Map<number, number[]>;
  /** The script's lines that hold changed code, with that code's file. */
  changedLines: Map<number, string>;
};

type Pair = { original: number; generated: number; line: number };

const lineStarts = (text: string) => [
  0,
  ...[...text.matchAll(/\r\n|[\n\r\u2028\u2029]/g)].map((end) => end.index + end[0].length),
];
const nameOf = (path: string) => path.replace(/\?.*/, "").split("/").at(-1) ?? "";
const bare = (text: string) => text.replace(/^\ufeff/, "");

/** For each line of a marked text, turns a column into that of the file itself. */
function withoutMarks(marked: string) {
  const starts = lineStarts(marked);
  return (line: number, column: number) => {
    const before = marked
      .slice(starts[line], starts[line + 1])
      .matchAll(MARK)
      .filter(({ index }) => index < column);
    return before.reduce((rest, { index, 0: mark }) => rest - Math.min(mark.length, column - index), column);
  };
}

/**
 * Where a piece of code begins in the script. Compilers map stray bits to it too, such as the import that its JSX needs,
 * and those run elsewhere. So only the longest unbroken stretch counts.
 */
function beginningOf(pairs: (Pair & { rank: number })[]): Pair[] {
  const stretches = Map.groupBy(
    pairs.toSorted((a, b) => a.rank - b.rank),
    ({ rank }, index) => rank - index,
  );
  const size = (stretch: Pair[]) => new Set(stretch.map(({ original }) => original)).size;
  const longest = stretches.values().reduce((best, next) => (size(next) >= size(best) ? next : best), []);
  return longest.sort((a, b) => a.original - b.original).slice(0, 1);
}

/** `served` is in the script's order. */
function place(layout: Layout, source: string, { path, points }: ChangedFile, served: Pair[]) {
  const pairs = served.map((pair, rank) => ({ ...pair, rank })).sort((a, b) => a.original - b.original);
  const inside = ({ start, end }: Pick<Point, "start" | "end">) =>
    pairs.slice(countBefore(pairs, "original", start), countBefore(pairs, "original", end));
  for (const point of points) {
    const all = inside(point);
    const stride = Math.ceil(all.length / MODULE_SAMPLES);
    const chosen = point.scope === "module" ? all.filter((_, index) => index % stride === 0) : beginningOf(all);
    if (chosen.length > 0)
      layout.offsets.set(
        point.id,
        chosen.map(({ generated }) => tokenFrom(source, generated)),
      );
    for (const { line } of inside(point.edited)) layout.changedLines.set(line, path);
  }
}

/** A map may point at the indent before a branch, which V8 counts with the code around it. */
function tokenFrom(source: string, offset: number): number {
  const gap = /(?:\s|\/\*.*?\*\/)*/y;
  gap.lastIndex = offset;
  return offset + (gap.exec(source)?.[0].length ?? 0);
}

/** A script with no map is a file itself, or a part of one. Node blanks a file's types and keeps the rest in place. */
function unmappedPairs(source: string, { text, path }: ChangedFile): Pair[] {
  const own = bare(source.replace(/\s*\/\/# sourceURL=.*\s*$/, ""));
  const isStripped =
    /\.[cm]?ts$/.test(path) &&
    own.length <= text.length &&
    own.split("").every((character, at) => character === text[at] || /[\s;)]/.test(character));
  const inFile = isStripped ? 0 : text.indexOf(own);
  const inScript = source.indexOf(text);
  if (own.trim() === "" || (inFile < 0 && inScript < 0)) return [];
  const shift = inScript >= 0 ? -inScript : inFile;
  const starts = lineStarts(source);
  let line = 0;
  return [...source.matchAll(/\w+|\S/g)].map(({ index: generated }) => {
    while ((starts[line + 1] ?? source.length) <= generated) line++;
    return { original: generated + shift, generated, line };
  });
}

const KeptMap = z.object({ firstLineChars: z.number().optional() });

export default async function layOut({ script, files }: { script: ScriptText; files: ChangedFile[] }): Promise<Layout> {
  const { source } = script;
  const layout: Layout = { spans: [], offsets: new Map(), changedLines: new Map() };
  if (!script.map) {
    for (const file of files) place(layout, source, file, unmappedPairs(source, file));
    return layout;
  }
  const json = JSON.parse(script.map.startsWith("data:") ? await (await fetch(script.map)).text() : script.map);
  const map = FlattenMap(json);
  const starts = lineStarts(source);
  // Vite puts its hot-reload code in front of the first line after the map is made.
  const { firstLineChars } = KeptMap.parse(json);
  const firstLineShift = firstLineChars === undefined ? 0 : source.split("\n", 1).join().length - firstLineChars;

  const sources = new Map(
    map.resolvedSources.map((name, index) => {
      const content = map.sourcesContent?.[index];
      const isNamesake = (file: ChangedFile) =>
        [nameOf(file.path), encodeURI(nameOf(file.path))].includes(
          nameOf(name).replaceAll("%5B", "[").replaceAll("%5D", "]"),
        );
      // The text tells namesakes apart, and an earlier version from this one.
      const isSame = ({ text, path }: ChangedFile) =>
        content ? bare(content).replaceAll(MARK, "") === text : name.endsWith(path) || path.endsWith(name);
      const file = files.find((candidate) => isNamesake(candidate) && isSame(candidate));
      const pairs: Pair[] = [];
      const wanted = file && { file, pairs, starts: lineStarts(file.text), column: withoutMarks(bare(content ?? "")) };
      return [name, { name, start: Number.POSITIVE_INFINITY, end: 0, wanted }];
    }),
  );
  eachMapping(map, ({ source: name, generatedLine, generatedColumn, originalLine, originalColumn }) => {
    const entry = name === null ? undefined : sources.get(name);
    if (!entry || originalLine === null) return;
    const line = generatedLine - 1;
    const generated = (starts[line] ?? 0) + generatedColumn + (line === 0 ? firstLineShift : 0);
    entry.start = Math.min(entry.start, generated);
    entry.end = Math.max(entry.end, generated);
    const { wanted } = entry;
    wanted?.pairs.push({
      original: (wanted.starts[originalLine - 1] ?? 0) + wanted.column(originalLine - 1, originalColumn),
      generated,
      line,
    });
  });
  for (const { wanted, ...span } of sources.values()) {
    if (!span.name.includes("node_modules")) layout.spans.push(span);
    if (wanted) place(layout, source, wanted.file, wanted.pairs);
  }
  return layout;
}
