import { type PagePictures, type Region, SCREEN_HEIGHT } from "../../../worker/protocol/api/pictures.ts";
import { runInWorker } from "../../sandbox/threads.ts";
import type { BlobStore } from "../../source/blob-store.ts";
import { MAX_SHOT_HEIGHT, type Shot } from "../browser/take-shot.ts";
import { type default as compare, overlap, type Pixels } from "./regions.ts";

/** Shown above a change that lies below the first screen. */
const LEAD_IN = 200;

/** `showsChange` is set where the change was seen. An `isSpare` pair is stored only if no other shows a difference. */
export type PageShots = {
  path: string;
  before: Shot | undefined;
  after: Shot;
  showsChange?: boolean;
  isSpare?: boolean;
};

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

/** Returns one screen as a picture for the chat. */
export async function encodeScreen({ png, width }: Shot, maxWidth = width): Promise<Buffer> {
  const sharp = await imageLibrary();
  return sharp(png, { limitInputPixels: width * SCREEN_HEIGHT })
    .resize({ width: Math.min(width, maxWidth) })
    .webp({ quality: 75, effort: 0 })
    .toBuffer();
}

/** Stores the pages that show the change. With `atLeastOne`, the first is stored if none does, as the version's picture. */
export async function storePictures(blobs: BlobStore, pages: PageShots[], atLeastOne = false): Promise<PagePictures[]> {
  const stored: PagePictures[] = [];
  async function store(path: string, { before, after, regions }: Awaited<ReturnType<typeof findChange>>) {
    const screen = screenToShow(after, regions);
    const upload = async (pixels: Pixels) => (await blobs.upload([await encode(pixels, screen)])).id;
    const [beforeId, afterId] = await Promise.all([before ? upload(before) : null, upload(after)]);
    const shown = regions.filter((region) => overlap(screen, region)).map((region) => within(screen, region));
    stored.push({ path, width: screen.width, height: screen.height, before: beforeId, after: afterId, regions: shown });
  }
  for (const { path, showsChange, isSpare, ...shots } of pages) {
    const isComparable = shots.before?.isComplete && shots.after.isComplete;
    if ((isSpare && stored.length > 0) || (!isComparable && !showsChange) || shots.before?.png.equals(shots.after.png))
      continue;
    const change = await findChange(shots);
    if (change.regions.length > 0 || !shots.before) await store(path, change);
  }
  const [first] = pages;
  if (atLeastOne && first && stored.length === 0) await store(first.path, await findChange(first));
  return stored;
}
