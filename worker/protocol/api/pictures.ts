import * as z from "zod";

export const PICTURE_TYPE = "image/webp";

/** The check's browser shows this many pixels of a page at a time. */
export const SCREEN_HEIGHT = 800;

export const BrowserView = z.object({ image: z.string().startsWith(`data:${PICTURE_TYPE};base64,`) });
export type BrowserView = z.infer<typeof BrowserView>;

export const Region = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });
export type Region = z.infer<typeof Region>;

/** These pictures show one page before and after a change. Both have the same size and show the same area. */
export const PagePictures = z
  .object({
    path: z.string(),
    width: z.int().positive(),
    height: z.int().positive(),
    before: z.uuid().nullable().describe("A picture's id. Null when the page could not be seen before the change"),
    after: z.uuid(),
    regions: z.array(Region).describe("What changed, in the pictures' pixels"),
  })
  .meta({ id: "PagePictures" });
export type PagePictures = z.infer<typeof PagePictures>;

/** A page that looks as it did still serves as the version's picture, but is not shown as its change. */
export const showsChange = ({ before, regions }: { before: string | null; regions: readonly Region[] }) =>
  before === null || regions.length > 0;

export const pictureIds = (pages: PagePictures[] = []) =>
  pages.flatMap(({ before, after }) => (before ? [before, after] : [after]));

/** Returns the slider's start in whole percent, as its steps count from there. It uncovers the first change. */
export const openingSplit = ({ regions, width }: { regions: readonly Region[]; width: number }) =>
  Math.min(50, Math.max(8, Math.round((100 * (regions[0]?.x ?? width)) / width) - 3));

export const pageLabel = (path: string) => (path === "/" ? "Home page" : path);
