import * as z from "zod";
import { Link, PullItem } from "../protocol/api/pull-request.ts";

const MAX_TEXT_CHARS = 4_000;

/** Adds internal fields: the diff hunk, the thread, the Actions job, and the request that our reply answers. */
export const CachedItem = PullItem.extend({
  hunk: z.string().optional(),
  thread: z.number().optional(),
  job: z.number().optional(),
  answers: z.string().optional(),
});
export type CachedItem = z.infer<typeof CachedItem>;

export const Text = z
  .string()
  .nullish()
  .transform((text) => (text ?? "").slice(0, MAX_TEXT_CHARS).toWellFormed());
export const AnyLink = Link.optional().catch(undefined);
