import * as z from "zod";
import { AppliedRules, EditText, PickedElement, type StyleChange } from "../api/elements.ts";
import { PinSteps } from "./views.ts";

const Length = z.number().min(-1e6).max(1e6);
const Colour = z.string().regex(/^#[\da-f]{6}$/);
const Sides = z.array(Length).length(4);

/** A box is measured in the pixels of the page's viewport. */
const Box = z.object({ left: Length, top: Length, width: Length, height: Length });

/** A text run is a series of adjacent text nodes that read as one text. `index` counts the runs in `element`. */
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

/** This holds an element's computed style. A transparent colour is null. */
export const ComputedStyle = z.object({
  color: Colour.nullable(),
  background: Colour.nullable(),
  font_size: Length,
  padding: Sides,
  margin: Sides,
});
export type ComputedStyle = z.infer<typeof ComputedStyle>;

export const Inspection = z.object({
  element: PickedElement,
  parent: PickedElement.nullable(),
  box: Box,
  computed: ComputedStyle,
  rules: AppliedRules.optional(),
  palette: z.array(Colour).max(12).default([]).describe("The page's most used colours"),
  text: TextRun.nullable(),
});
export type Inspection = z.infer<typeof Inspection>;

/** The picker in the page sends these messages. They may change only what the user is shown. */
export const PICKER_MESSAGES = [
  /** A new document has loaded, and knows nothing of earlier commands. */
  z.object({ type: z.literal("reshape:hello") }),
  z.object({
    type: z.literal("reshape:picked"),
    element: PickedElement,
    page: z.string().max(2_000),
    steps: PinSteps.optional().catch(undefined),
  }),
  z.object({ type: z.literal("reshape:double_clicked"), text: TextRun }),
  /** This is sent whenever the watched element changes or moves, with null while it is not on the page. */
  z.object({ type: z.literal("reshape:inspected"), inspection: Inspection.nullable() }),
  z.object({ type: z.literal("reshape:escape") }),
] as const;

/** A mark is an outline that follows its element. With a `page`, it shows only at that path, query and hash route. */
export interface Mark {
  selector: string;
  label?: string;
  page?: string;
  /** A mark that outlasts changes to the app is drawn only if the element still matches this. */
  of?: Pick<PickedElement, "tag" | "text" | "identity">;
  /** Each new value scrolls to the element once. */
  reveal?: number;
}

/** A command holds the picker's whole state and replaces the last one, so it can be resent to a new document. */
export interface PickerCommand {
  type: "reshape:picker";
  picking: boolean;
  reportsDoubleClicks: boolean;
  marks: Mark[];
  /** This is the element to inspect. With `run`, that text run is being edited, and is scrolled into view. */
  watch: (Mark & { run?: number; tryOut?: StyleChange }) | null;
}
