import * as z from "zod";

/** Where a previewed page sends its view, on its own origin. The view goes to the host's memory, and nowhere else. */
export const VIEW_PATH = "/__reshape/view";
export const MAX_VIEW_BYTES = 4 * 1024 ** 2;
const MAX_STEPS = 40;

/** A path within the previewed app, with its query. */
export const PagePath = z
  .string()
  .max(2_000)
  .regex(/^\/(?![/\\])[!-~]*$/);

export const ViewId = z
  .string()
  .regex(/^[\w-]{16,64}$/)
  .describe("Names the view that the user's preview was asked to share: its cookies, storage and steps");

const Words = z.string().max(1_000);

/** An element, described in several ways, so that it is still found when a change has altered some of them. */
export const Target = z.object({
  tag: Words,
  label: Words,
  /** Its id, test id, name or address. */
  key: Words,
  classes: Words,
  position: Words,
  /** `file:line:column`, where the dev server marks elements. */
  source: Words,
  /** The labels of its siblings. One that takes its place is not it under a new name. */
  others: z.array(Words).max(10),
});
export type Target = z.infer<typeof Target>;

export const Step = z.object({
  action: z.enum(["click", "fill", "press", "open"]),
  target: Target,
  /** The text of a field, the name of a key, or the path to open. */
  value: z.string().max(5_000).default(""),
  /** The page on which it was taken. */
  path: PagePath,
  /** What the page's storage held before the step wrote there. A repeat of the step starts from that. */
  overwrote: z
    .array(z.object({ area: z.enum(["local", "session"]), key: z.string(), value: z.string().nullable() }))
    .default([]),
});
export type Step = z.infer<typeof Step>;

/** Where in the app: a path, and the steps that led there. The first step may have been taken on another page. */
export const Trail = z.object({ path: PagePath, steps: z.array(Step).max(MAX_STEPS) });
export type Trail = z.infer<typeof Trail>;

/** Where a change shows: a page, steps on it that save nothing, and words that the change brought. */
export const ChangeView = Trail.extend({ words: z.array(Words).max(10) });
export type ChangeView = z.infer<typeof ChangeView>;

/** Something that went wrong in the user's page since it loaded, with the last steps before it. */
export const SeenError = z.object({ text: z.string().max(4_000), path: PagePath, after: z.array(Step).max(10) });
export type SeenError = z.infer<typeof SeenError>;

const Entries = z.array(z.tuple([z.string(), z.string()]));

export const PageStorage = z.object({
  local: Entries,
  session: Entries,
  /** IndexedDB, as `pageStorage` writes it. Only a page ever reads it. */
  databases: z.string(),
  /** False if some of it was too large to send. */
  isWhole: z.boolean(),
});
export type PageStorage = z.infer<typeof PageStorage>;

/** What a page says of itself. Its cookies come with the request. */
export const SharedView = z.object({
  id: ViewId,
  path: PagePath,
  width: z.number(),
  steps: z.array(Step).max(MAX_STEPS),
  storage: PageStorage,
  errors: z.array(SeenError).max(10).catch([]),
});
export type SharedView = z.infer<typeof SharedView>;
