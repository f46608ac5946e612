import type { AppliedRule, StyleChange } from "../../../worker/protocol/api/elements.ts";
import type { Splice } from "../text/rewrite.ts";
import type { Range } from "../text/span.ts";
import { UnsafeEditError } from "./project.ts";

/** `conflicts` are the CSS properties that set the same thing. */
const PROPERTIES = {
  color: { css: "color", label: "text colour", conflicts: /^color$/ },
  background: { css: "background-color", label: "background", conflicts: /^background(?:-color|-image)?$/ },
  font_size: { css: "font-size", label: "text size", conflicts: /^font-size$/ },
  padding: { css: "padding", label: "inner spacing", conflicts: /^padding(?:-|$)/ },
  margin: { css: "margin", label: "outer spacing", conflicts: /^margin(?:-|$)/ },
  hidden: { css: "display", label: "visibility", conflicts: /^display$/ },
};

type Key = keyof typeof PROPERTIES;
export type StyleSetting = (typeof PROPERTIES)[Key] & { key: Key; value: string };
export type Declaration = Range & { property: string; value: string };

export const HAS_IMAGE = "Its background is a picture or a gradient, which a colour would not replace.";

export function settingsOf(style: StyleChange): StyleSetting[] {
  return (Object.keys(PROPERTIES) as Key[]).flatMap((key) => {
    const given = style[key];
    const value = given === true ? "none" : typeof given === "number" && given > 0 ? `${given}px` : `${given}`;
    return given === undefined ? [] : [{ ...PROPERTIES[key], key, value }];
  });
}

export const conflictsIn = <Each extends { property: string }>(
  declarations: readonly Each[],
  { conflicts }: StyleSetting,
) => declarations.filter(({ property }) => conflicts.test(property));

export const isImportant = ({ declarations }: Pick<AppliedRule, "declarations">, setting: StyleSetting) =>
  conflictsIn(declarations, setting).some(({ value }) => /!\s*important/.test(value));

export function refuseImages(declarations: { value: string }[]) {
  if (declarations.some(({ value }) => /url\(|gradient\(/.test(value))) throw new UnsafeEditError(HAS_IMAGE);
}

/** Gives the line break and indentation before `offset`, or one space, to lay an addition out like its neighbour. */
export const gapBefore = (source: string, offset: number) =>
  /\r?\n[ \t]*$/.exec(source.slice(Math.max(0, offset - 200), offset))?.[0] ?? " ";

/** A notation says how declarations are written: in CSS or as a JavaScript object. */
export type Notation = { separator: string; write(property: string, value: string): string };
export const CSS: Notation = { separator: ";", write: (property, value) => `${property}: ${value}` };

/** Puts a setting in place of conflicting declarations, or else at the end. An empty list starts at `start`. */
export function declare(
  source: string,
  { start, declarations }: { start: number; declarations: Declaration[] },
  setting: StyleSetting,
  { separator, write }: Notation,
): Splice[] {
  const conflicts = conflictsIn(declarations, setting);
  refuseImages(conflicts);
  const replaced = conflicts.at(-1);
  const last = declarations.at(-1);
  const important = isImportant({ declarations }, setting) ? " !important" : "";
  const text = write(replaced?.property === "background" ? "background" : setting.css, setting.value + important);
  if (!last) return [{ start, end: start, text }];
  if (!replaced) return [{ start: last.end, end: last.end, text: separator + gapBefore(source, last.start) + text }];
  return conflicts.map((each) => {
    if (each === replaced) return { start: each.start, end: each.end, text };
    return { start: each.start, end: declarations[declarations.indexOf(each) + 1]?.start ?? each.end, text: "" };
  });
}
