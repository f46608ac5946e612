import * as z from "zod";
import { PickedElement } from "./elements.ts";
import { PagePath } from "./messages.ts";

export const Comment = z
  .object({
    id: z.string(),
    name: z.string(),
    text: z.string(),
    page_path: PagePath,
    version_id: z.number(),
    element: PickedElement.optional(),
    resolved: z.boolean(),
    created_at: z.iso.datetime(),
  })
  .meta({ id: "Comment" });
export type Comment = z.infer<typeof Comment>;
