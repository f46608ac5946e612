import type { Snapshot } from "valtio/vanilla";
import type { PagePictures, Region } from "../../worker/protocol/api/pictures.ts";

const CONTEXT_PX = 32;
/** This is about the size of the chat's column, so that a small change is shown near its real size. */
const SMALLEST = { width: 340, height: 200 };
/** In a larger crop, body text is too small to read in that column. */
const READABLE = { width: 520, height: 520 };

function union(a: Region, b: Region): Region {
  const x = Math.min(a.x, b.x);
  const y = Math.min(a.y, b.y);
  const right = Math.max(a.x + a.width, b.x + b.width);
  const bottom = Math.max(a.y + a.height, b.y + b.height);
  return { x, y, width: right - x, height: bottom - y };
}

function withContext(start: number, length: number, smallest: number, whole: number) {
  const size = Math.min(whole, Math.max(smallest, length + 2 * CONTEXT_PX));
  return { start: Math.round(Math.min(whole - size, Math.max(0, start + (length - size) / 2))), size };
}

export const wholeOf = ({ width, height }: Snapshot<PagePictures>): Region => ({ x: 0, y: 0, width, height });

export const overlaps = (a: Region, b: Region) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** Crops to the whole of the largest change, plus as many of the others as keep it readable. */
export function cropOf(page: Snapshot<PagePictures>): Region {
  const [largest, ...others] = page.regions.toSorted((a, b) => b.width * b.height - a.width * a.height);
  if (!largest) return wholeOf(page);
  const box = others.reduce((kept, region) => {
    const wider = union(kept, region);
    const fits = (side: "width" | "height") => wider[side] <= Math.max(kept[side], READABLE[side] - 2 * CONTEXT_PX);
    return fits("width") && fits("height") ? wider : kept;
  }, largest);
  const across = withContext(box.x, box.width, SMALLEST.width, page.width);
  const down = withContext(box.y, box.height, Math.max(SMALLEST.height, Math.round(across.size / 2)), page.height);
  return { x: across.start, y: down.start, width: across.size, height: down.size };
}
