import * as z from "zod";
import { MAX_MESSAGE_CHARS } from "../common/limits.ts";

export const MAX_ELEMENTS = 10;
export const MAX_ELEMENT_TEXT_CHARS = 300;
const MAX_EDITED_TEXT_CHARS = 5_000;

/** This attribute is added to elements as a page is served, never to the project's files. */
export const SOURCE_ATTRIBUTE = "data-reshape-source";

/** Parses the `file:line:column` value of SOURCE_ATTRIBUTE. */
export function parseMark(mark: string) {
  const [, path, line, column] = /^(.+):([1-9]\d{0,6}):([1-9]\d{0,6})$/.exec(mark) ?? [];
  return path === undefined ? undefined : { path, line: Number(line), column: Number(column) };
}

const ShortText = z.string().max(120);

/** Describes an element that the user pointed at. The page supplies every field, so all are untrusted. */
export const PickedElement = z
  .object({
    selector: z.string().min(1).max(1_000),
    tag: z.string().min(1).max(100),
    text: z.string().max(MAX_ELEMENT_TEXT_CHARS),
    source: z.string().max(600).optional().describe("`file:line:column` of its opening tag, from the project's root"),
    classes: z.string().max(2_000).optional().describe("Its class attribute, as rendered"),
    copies: z.int().min(1).optional().describe("How many elements on the page have the same source, itself included"),
    same_text: z
      .array(z.object({ source: z.string().max(600).optional(), count: z.int().min(1) }))
      .max(10)
      .readonly()
      .optional()
      .describe("How many other elements on the page hold its text, or the text being edited, by their source"),
    components: z
      .array(z.string().max(100))
      .max(8)
      .readonly()
      .optional()
      .describe("The components that drew it, innermost first"),
    inside: z
      .array(z.string().max(600))
      .max(3)
      .readonly()
      .optional()
      .describe("The nearest `source` around it in each other file"),
    identity: z
      .object({
        says: ShortText.describe("Its text, or else its label"),
        within: ShortText.optional().describe("The text of its row, if others say the same"),
        others: z
          .array(ShortText)
          .max(30)
          .readonly()
          .optional()
          .describe("What all that look like it say, if they are few"),
      })
      .optional()
      .describe("Tells it from whatever takes its place"),
  })
  .meta({ id: "PickedElement" });
export type PickedElement = z.infer<typeof PickedElement>;

const Pixels = z.int().min(0).max(100_000);
export const Viewport = z.object({ width: Pixels, height: Pixels });
export type Viewport = z.infer<typeof Viewport>;

const Colour = z
  .string()
  .toLowerCase()
  .regex(/^#[\da-f]{6}$/, "Give a colour as #rrggbb");
const Spacing = z.int().min(0).max(400);

/** Sizes are in pixels. */
export const StyleChange = z
  .object({
    color: Colour.optional(),
    background: Colour.optional(),
    font_size: z.int().min(6).max(400).optional(),
    padding: Spacing.optional(),
    margin: Spacing.optional(),
    hidden: z.literal(true).optional(),
  })
  .refine((style) => Object.values(style).some((value) => value !== undefined), "style: Say what to change.");
export type StyleChange = z.infer<typeof StyleChange>;

const AppliedRule = z.object({
  selector: z.string().max(300).describe("The part that matches the element. Empty for its `style` attribute"),
  matches: z.int().min(1).optional().describe("How many elements on the page it matches, if it is one class or id"),
  layered: z.boolean().describe("Whether it is in a cascade layer"),
  when: z.enum(["now", "other_screen", "other_state"]),
  declarations: z
    .array(z.object({ property: z.string().max(100), value: z.string().max(100) }))
    .max(30)
    .readonly()
    .describe("Those that an edit can compete with. A value is cut short, but keeps its `!important`"),
});
export type AppliedRule = z.infer<typeof AppliedRule>;

export const AppliedRules = z
  .array(AppliedRule)
  .max(100)
  .readonly()
  .describe("The CSS rules that apply to the element on the page, in the order of their sheets");

const Scope = z
  .enum(["everywhere", "only_here"])
  .optional()
  .describe("The answer, once the user has been told that other places would change too");

const InPlace = z.object({ element: PickedElement, scope: Scope });

export const EditText = InPlace.extend({
  type: z.literal("edit_text"),
  from: z.string().min(1).max(MAX_EDITED_TEXT_CHARS),
  to: z.string().max(MAX_EDITED_TEXT_CHARS),
});
export const EditStyle = InPlace.extend({
  type: z.literal("edit_style"),
  style: StyleChange,
  rules: AppliedRules.optional(),
});
export type InPlaceEdit = z.infer<typeof EditText> | z.infer<typeof EditStyle>;

/** A typed `Change "a" to "b"` becomes this edit while elements are selected. */
export const ReplaceInSelection = z.object({
  type: z.literal("replace_in_selection"),
  elements: z.array(PickedElement).min(1).max(MAX_ELEMENTS),
  from: z.string().min(1).max(MAX_MESSAGE_CHARS),
  to: z.string().max(MAX_MESSAGE_CHARS),
  scope: Scope,
});

/** These edits target specific elements, so the user is asked first if one would change others too. */
export const ElementEdit = z.discriminatedUnion("type", [EditText, EditStyle, ReplaceInSelection]);
export type ElementEdit = z.infer<typeof ElementEdit>;

/** Names an element for someone who does not read code. */
export function nameElement({ tag, text }: Pick<PickedElement, "tag" | "text">, maxChars = 40): string {
  const words = text.replace(/\s+/g, " ").trim();
  if (words) return `“${words.length > maxChars ? `${words.slice(0, maxChars - 1).toWellFormed()}…` : words}”`;
  if (["img", "svg", "picture"].includes(tag)) return "a picture";
  if (["input", "select", "textarea"].includes(tag)) return "a field";
  return ["button", "a"].includes(tag) ? "a button" : "an area";
}
