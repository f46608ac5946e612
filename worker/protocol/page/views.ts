import * as z from "zod";

/** A previewed page posts its view to this path on its own origin. The view is kept only in the host's memory. */
export const VIEW_PATH = "/__reshape/view";
/** It posts the steps of a sign-in here. They too stay in that memory, unless an owner keeps them as a test user. */
export const SIGN_IN_PATH = "/__reshape/sign-in";
export const MAX_VIEW_BYTES = 4 * 1024 ** 2;
export const MAX_STEPS = 40;
export const MAX_RECENT_STEPS = 30;

/** A page path is a path within the previewed app, with its query. */
export const PagePath = z
  .string()
  .max(2_000)
  .regex(/^\/(?![/\\])[!-~]*$/);

export const ViewId = z
  .string()
  .regex(/^[\w-]{16,64}$/)
  .describe("Names the view that the user's preview was asked to share: its cookies, storage and steps");

const Words = z.string().max(1_000);

/** A target describes an element in several ways, so that it is still found when a change alters some of them. */
export const Target = z.object({
  tag: Words,
  label: Words,
  /** The key is the element's id, test id, name or href. */
  key: Words,
  classes: Words,
  position: Words,
  /** The source is `file:line:column`, if the dev server marks elements. */
  source: Words,
  /** These are its siblings' labels, so that a sibling that takes its position is not mistaken for it. */
  others: z.array(Words).max(10),
});
export type Target = z.infer<typeof Target>;

export const Step = z.object({
  action: z.enum(["click", "fill", "press", "open"]),
  target: Target,
  /** The value is the text of a field, the name of a key, or the path to open. */
  value: z.string().max(5_000).default(""),
  /** The step was taken on this page. */
  path: PagePath,
  /** These are the storage values that the step overwrote. A replay restores them first. */
  overwrote: z
    .array(z.object({ area: z.enum(["local", "session"]), key: z.string(), value: z.string().nullable() }))
    .default([]),
});
export type Step = z.infer<typeof Step>;

/** A place is a path and the steps that led there. The first step may have been taken on another page. */
const MAX_STEPS_CHARS = 20_000;

export const PinSteps = z
  .array(Step)
  .max(MAX_STEPS)
  .refine((steps) => JSON.stringify(steps).length <= MAX_STEPS_CHARS, "The steps are too long")
  .describe("The way from the page to the element, such as the click that opens its dialog");

const Place = z.object({ path: PagePath, steps: z.array(Step).max(MAX_STEPS) });

/** `lead` opens the form on the page at `path`, and `steps` fill it in and send it. One of them types `password`. */
export const SignInSteps = z.object({
  path: PagePath,
  lead: z.array(Step).max(MAX_STEPS),
  steps: z.array(Step).max(MAX_STEPS),
  password: Words,
});
export type SignInSteps = z.infer<typeof SignInSteps>;

/** Says where a change is visible: a page, steps on it that save nothing, and words that the change added. */
export const ChangeView = Place.extend({ words: z.array(Words).max(10) });
export type ChangeView = z.infer<typeof ChangeView>;

/** Describes an error in the user's page since it loaded, with the last steps before it. */
export const RecordedError = z.object({ text: z.string().max(4_000), path: PagePath, after: z.array(Step).max(10) });
export type RecordedError = z.infer<typeof RecordedError>;

const Entries = z.array(z.tuple([z.string(), z.string()]));

export const PageStorage = z.object({
  local: Entries,
  session: Entries,
  /** This is IndexedDB as `pageStorage` serialises it. Only a page ever reads it. */
  databases: z.string(),
  /** This is false if some of the storage was too large to send. */
  isWhole: z.boolean(),
});
export type PageStorage = z.infer<typeof PageStorage>;

/** A page reports its state in this form. Its cookies come with the request. */
export const SharedView = z.object({
  id: ViewId,
  path: PagePath,
  width: z.number(),
  steps: z.array(Step).max(MAX_STEPS),
  storage: PageStorage,
  /** The labels of its controls tell whether another browser is shown the same page. */
  labels: z.array(Words).max(100).optional(),
  errors: z.array(RecordedError).max(10).catch([]),
  /** These are the user's last steps, across page loads. They include saves, so they are never replayed. */
  recent: z.array(Step).max(MAX_RECENT_STEPS).catch([]),
});
export type SharedView = z.infer<typeof SharedView>;
