import * as z from "zod";
import { AppliedRules, EditText, PickedElement, type StyleChange } from "./elements.ts";

const Length = z.number().min(-1e6).max(1e6);
const Colour = z.string().regex(/^#[\da-f]{6}$/);
const Sides = z.array(Length).length(4);

/** In the pixels of the page's viewport. */
const Box = z.object({ left: Length, top: Length, width: Length, height: Length });

/** Adjacent text nodes, which read as one text. `index` counts the runs in `element`. */
export const TextRun = z.object({
  element: PickedElement,
  index: z.int().min(0),
  value: EditText.shape.from,
  box: Box,
  font: z.object({
    family: z.string().max(500),
    size: z.number().min(0).max(1_000),
    weight: z.number().min(1).max(1_000),
    italic: z.boolean(),
    lineHeight: z.number().min(0).max(2_000),
    color: Colour,
    backdrop: Colour,
  }),
});
export type TextRun = z.infer<typeof TextRun>;

/** An element's computed style. A colour is null where it is transparent. */
export const Look = z.object({
  color: Colour.nullable(),
  background: Colour.nullable(),
  font_size: Length,
  padding: Sides,
  margin: Sides,
});
export type Look = z.infer<typeof Look>;

export const Inspection = z.object({
  element: PickedElement,
  parent: PickedElement.nullable(),
  box: Box,
  look: Look,
  rules: AppliedRules.optional(),
  palette: z.array(Colour).max(12).default([]).describe("The page's most used colours"),
  text: TextRun.nullable(),
});
export type Inspection = z.infer<typeof Inspection>;

/** What the picker in the page reports. None of these may change anything but what the user is shown. */
export const PICKER_MESSAGES = [
  /** A new document has started, and knows nothing of earlier commands. */
  z.object({ type: z.literal("reshape:hello") }),
  z.object({ type: z.literal("reshape:picked"), element: PickedElement, page: z.string().max(2_000) }),
  z.object({ type: z.literal("reshape:double_clicked"), text: TextRun }),
  /** Sent whenever the watched element changes or moves. Null while it is not on the page. */
  z.object({ type: z.literal("reshape:inspected"), inspection: Inspection.nullable() }),
  z.object({ type: z.literal("reshape:escape") }),
] as const;

/** An outline that follows its element. With a `page`, it shows at that path, query and hash route only. */
export interface Mark {
  selector: string;
  label?: string;
  page?: string;
  /** For a mark that outlasts changes to the app: it is drawn only on what is still this element. */
  of?: Pick<PickedElement, "tag" | "text" | "identity">;
  /** Scrolls to the element, once for each new value. */
  reveal?: number;
}

/** All that the page should show. Each one replaces the last, so it can be repeated to a new document. */
export interface PickerCommand {
  type: "reshape:picker";
  picking: boolean;
  reportsDoubleClicks: boolean;
  marks: Mark[];
  /** The element to inspect. With `run`, that text of it is being edited, and is scrolled into view. */
  watch: (Mark & { run?: number; tryOut?: StyleChange }) | null;
}
