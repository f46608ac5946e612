import type { AppliedRule, StyleChange } from "../../../worker/protocol/elements.ts";
import type { Range } from "../text/passage.ts";
import type { Splice } from "../text/rewrite.ts";
import { NotSafe } from "./project.ts";

/** `rivals` are the CSS properties that set the same thing. */
const PROPERTIES = {
  color: { css: "color", words: "text colour", rivals: /^color$/ },
  background: { css: "background-color", words: "background", rivals: /^background(?:-color|-image)?$/ },
  font_size: { css: "font-size", words: "text size", rivals: /^font-size$/ },
  padding: { css: "padding", words: "inner spacing", rivals: /^padding(?:-|$)/ },
  margin: { css: "margin", words: "outer spacing", rivals: /^margin(?:-|$)/ },
  hidden: { css: "display", words: "visibility", rivals: /^display$/ },
};

type Key = keyof typeof PROPERTIES;
export type Setting = (typeof PROPERTIES)[Key] & { key: Key; value: string };
export type Declaration = Range & { property: string; value: string };

export const HAS_PICTURE = "Its background is a picture or a gradient, which a colour would not replace.";

export function settingsOf(style: StyleChange): Setting[] {
  return (Object.keys(PROPERTIES) as Key[]).flatMap((key) => {
    const given = style[key];
    const value = given === true ? "none" : typeof given === "number" && given > 0 ? `${given}px` : `${given}`;
    return given === undefined ? [] : [{ ...PROPERTIES[key], key, value }];
  });
}

export const rivalsIn = <Each extends { property: string }>(declarations: readonly Each[], { rivals }: Setting) =>
  declarations.filter(({ property }) => rivals.test(property));

export const insists = ({ declarations }: Pick<AppliedRule, "declarations">, setting: Setting) =>
  rivalsIn(declarations, setting).some(({ value }) => /!\s*important/.test(value));

export function refusePictures(declarations: { value: string }[]) {
  if (declarations.some(({ value }) => /url\(|gradient\(/.test(value))) throw new NotSafe(HAS_PICTURE);
}

/** The space before `offset` if that starts a line, so that an addition is laid out like its neighbour. */
export const gapBefore = (source: string, offset: number) =>
  /\r?\n[ \t]*$/.exec(source.slice(Math.max(0, offset - 200), offset))?.[0] ?? " ";

/** How a list of declarations is written: in CSS or as a JavaScript object. */
export type Notation = { separator: string; write(property: string, value: string): string };
export const CSS: Notation = { separator: ";", write: (property, value) => `${property}: ${value}` };

/** Puts a setting in place of its rivals, or else at the end. An empty list starts at `start`. */
export function declare(
  source: string,
  { start, declarations }: { start: number; declarations: Declaration[] },
  setting: Setting,
  { separator, write }: Notation,
): Splice[] {
  const rivals = rivalsIn(declarations, setting);
  refusePictures(rivals);
  const [replaced, last] = [rivals.at(-1), declarations.at(-1)];
  const important = insists({ declarations }, setting) ? " !important" : "";
  const text = write(replaced?.property === "background" ? "background" : setting.css, setting.value + important);
  if (!last) return [{ start, end: start, text }];
  if (!replaced) return [{ start: last.end, end: last.end, text: separator + gapBefore(source, last.start) + text }];
  return rivals.map((rival) =>
    rival === replaced
      ? { start: rival.start, end: rival.end, text }
      : { start: rival.start, end: declarations[declarations.indexOf(rival) + 1]?.start ?? rival.end, text: "" },
  );
}
