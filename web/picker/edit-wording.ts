import { type InPlaceEdit, nameElement, type StyleChange } from "../../worker/protocol/api/elements.ts";

const SETTINGS = [
  { key: "color", name: "text colour", unit: "" },
  { key: "background", name: "background", unit: "" },
  { key: "font_size", name: "font size", unit: " px" },
  { key: "padding", name: "padding", unit: " px" },
  { key: "margin", name: "margin", unit: " px" },
] as const;

/** The quote may be shortened, because the intent carries the whole text. */
const quote = (text: string) => nameElement({ tag: "", text }, 1_000);

function styleWording(subject: string, style: StyleChange): string {
  if (style.hidden) return `Hide ${subject}`;
  const parts = SETTINGS.filter(({ key }) => style[key] !== undefined).map(({ key, name, unit }, index) =>
    index === 0 ? `the ${name} of ${subject} to ${style[key]}${unit}` : `its ${name} to ${style[key]}${unit}`,
  );
  return `Set ${new Intl.ListFormat("en-GB").format(parts)}`;
}

/** Returns the chat message that describes an edit. */
export function editWording(edit: InPlaceEdit): string {
  if (edit.type === "edit_style") return styleWording(nameElement(edit.element), edit.style);
  return edit.to ? `Change ${quote(edit.from)} to ${quote(edit.to)}` : `Remove the text ${quote(edit.from)}`;
}
