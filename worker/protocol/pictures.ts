import * as z from "zod";

export const PICTURE_TYPE = "image/webp";

export const Region = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });
export type Region = z.infer<typeof Region>;

/** One page before and after a change. Both pictures have this size, and show the same part of the page. */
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

export const pictureIds = (pages: PagePictures[] = []) =>
  pages.flatMap(({ before, after }) => (before ? [before, after] : [after]));
