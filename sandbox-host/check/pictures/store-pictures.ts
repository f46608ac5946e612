import type { PagePictures, Region } from "../../../worker/protocol/api/pictures.ts";
import { runInWorker } from "../../sandbox/threads.ts";
import type { BlobStore } from "../../source/blob-store.ts";
import { MAX_SHOT_HEIGHT, SCREEN_HEIGHT, type Shot } from "../browser/take-shot.ts";
import { type default as compare, overlap, type Pixels } from "./regions.ts";

/** Shown above a change that lies below the first screen. */
const LEAD_IN = 200;

export type PageShots = { path: string; before: Shot | undefined; after: Shot };

/** A host without a browser never loads it. The bytes come from a sandbox, so no reader but PNG's may see them. */
export async function imageLibrary() {
  const { default: sharp } = await import("sharp");
  sharp.cache(false);
  sharp.block({ operation: ["VipsForeignLoad"] });
  sharp.unblock({ operation: ["VipsForeignLoadPngBuffer"] });
  return sharp;
}

async function decode({ png, width, ...rest }: Shot, height?: number): Promise<Pixels> {
  const sharp = await imageLibrary();
  const image = sharp(png, { limitInputPixels: width * MAX_SHOT_HEIGHT });
  if (height) image.extract({ left: 0, top: 0, width, height });
  const { data, info } = await image.ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { ...rest, data, width: info.width, height: info.height };
}

/** White where the page has already ended. */
async function encode({ data, width }: Pixels, { y, height }: Region): Promise<Buffer> {
  const sharp = await imageLibrary();
  const part = Buffer.alloc(4 * width * height, 255);
  part.set(data.subarray(4 * width * y, 4 * width * (y + height)));
  return sharp(part, { raw: { width, height, channels: 4 } })
    .removeAlpha()
    .webp({ quality: 82, effort: 0 })
    .toBuffer();
}

async function compareShots(shots: Omit<PageShots, "path">, height?: number) {
  const [before, after] = await Promise.all([
    shots.before && decode(shots.before, height),
    decode(shots.after, height),
  ]);
  const regions = before ? await runInWorker<typeof compare>(import.meta.resolve("./regions.ts"), [before, after]) : [];
  return { before, after, regions };
}

/** Only one screen is shown, so a page whose top has changed need not be unpacked any further. */
async function findChange(shots: Omit<PageShots, "path">) {
  const { before, after } = shots;
  if (before && (before.pageHeight !== after.pageHeight || after.pageHeight <= SCREEN_HEIGHT))
    return compareShots(shots);
  const top = await compareShots(shots, SCREEN_HEIGHT);
  const [first] = top.regions;
  return !before || (first && first.y + LEAD_IN <= SCREEN_HEIGHT) ? top : compareShots(shots);
}

/** One screen, which holds the first change. */
function screenToShow({ width, height }: Pixels, [first]: Region[]): Region {
  const isBelow = first && first.y + Math.min(first.height, LEAD_IN) > SCREEN_HEIGHT;
  const y = isBelow ? Math.max(0, Math.min(first.y - LEAD_IN, height - SCREEN_HEIGHT)) : 0;
  return { x: 0, y, width, height: SCREEN_HEIGHT };
}

function within(screen: Region, region: Region): Region {
  const y = Math.max(0, region.y - screen.y);
  const bottom = Math.min(screen.height, region.y + region.height - screen.y);
  return { x: region.x, y, width: Math.min(region.width, screen.width - region.x), height: bottom - y };
}

/** Stores the first `always` pages whatever they show, and the others where they changed. */
export async function storePictures(blobs: BlobStore, pages: PageShots[], always: number): Promise<PagePictures[]> {
  const stored: PagePictures[] = [];
  for (const [index, { path, ...shots }] of pages.entries()) {
    if (
      index >= always &&
      (!shots.before?.isComplete || !shots.after.isComplete || shots.before.png.equals(shots.after.png))
    )
      continue;
    const { before, after, regions } = await findChange(shots);
    if (index >= always && regions.length === 0) continue;

    const screen = screenToShow(after, regions);
    const store = async (pixels: Pixels) => (await blobs.upload([await encode(pixels, screen)])).id;
    const [beforeId, afterId] = await Promise.all([before ? store(before) : null, store(after)]);
    const shown = regions.filter((region) => overlap(screen, region)).map((region) => within(screen, region));
    stored.push({ path, width: screen.width, height: screen.height, before: beforeId, after: afterId, regions: shown });
  }
  return stored;
}
