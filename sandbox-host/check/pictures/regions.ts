import pixelmatch from "pixelmatch";
import type { Region } from "../../../worker/protocol/api/pictures.ts";

/** Changes that touch through cells of this size are one region. */
const CELL = 16;
const MAX_REGIONS = 30;
/** Rendering repeats exactly, so even a faint difference is real. */
const COMPARING = { threshold: 0.01, includeAA: true, diffMask: true };

export type Pixels = { data: Uint8Array; width: number; height: number; pageHeight: number; restless: Region[] };

/** The cells of `after` that differ from `before` moved down by `shift`. Where `before` has nothing, all do. */
function changedCells(before: Pixels, after: Pixels, shift: number): Set<number> {
  const { width, height } = after;
  const columns = Math.ceil(width / CELL);
  const top = Math.max(0, shift);
  const bottom = Math.min(height, before.height + shift);
  const rows = ({ data }: Pixels, from: number) => data.subarray(4 * width * from, 4 * width * (from + bottom - top));
  const marks = new Uint32Array(width * height).fill(1);
  if (bottom > top) {
    marks.fill(0, width * top, width * bottom);
    const output = new Uint8Array(marks.buffer, 4 * width * top, 4 * width * (bottom - top));
    pixelmatch(rows(before, top - shift), rows(after, top), output, width, bottom - top, COMPARING);
  }
  const cells = new Set<number>();
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (!marks[y * width + x]) continue;
      cells.add(Math.floor(y / CELL) * columns + Math.floor(x / CELL));
      x |= CELL - 1;
    }
  }
  return cells;
}

export const overlap = (a: Region, b: Region) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

const grown = ({ x, y, width, height }: Region, by: number) => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});

function around(regions: Region[]): Region {
  const x = Math.min(...regions.map(({ x }) => x));
  const y = Math.min(...regions.map(({ y }) => y));
  const right = Math.max(...regions.map(({ x, width }) => x + width));
  const bottom = Math.max(...regions.map(({ y, height }) => y + height));
  return { x, y, width: right - x, height: bottom - y };
}

function joined(boxes: Region[]): Region[] {
  let regions: Region[] = [];
  for (let box of boxes) {
    for (let near: Region[]; ; box = around([box, ...near])) {
      near = regions.filter((region) => overlap(region, grown(box, CELL + 1)));
      if (near.length === 0) break;
      regions = regions.filter((region) => !near.includes(region));
    }
    regions.push(box);
    if (regions.length > MAX_REGIONS) regions = [around(regions)];
  }
  return regions.sort((a, b) => a.y - b.y || a.x - b.x);
}

/** What differs between two pictures of one width, from the top down, in the coordinates of the second. */
export function changedRegions(before: Pixels, after: Pixels): Region[] {
  const columns = Math.ceil(after.width / CELL);
  // A thing that moves by itself was somewhere else a moment earlier.
  const restless = [...before.restless, ...after.restless].map((area) => grown(area, CELL));
  const boxesOf = (cells: Set<number>) =>
    [...cells]
      .map((cell) => ({ x: (cell % columns) * CELL, y: Math.floor(cell / columns) * CELL, width: CELL, height: CELL }))
      .filter((box) => !restless.some((area) => overlap(area, box)));

  const inPlace = changedCells(before, after, 0);
  const shift = after.pageHeight - before.pageHeight;
  // What a new banner has only pushed down is not itself a change.
  const notJustMoved = shift === 0 ? [] : boxesOf(inPlace.intersection(changedCells(before, after, shift)));
  return joined(notJustMoved.length > 0 ? notJustMoved : boxesOf(inPlace));
}

export default ([before, after]: [Pixels, Pixels]) => changedRegions(before, after);
