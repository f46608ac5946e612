import { extendTailwindMerge } from "tailwind-merge";
import type { StyleSetting } from "./properties.ts";
import type { Theme } from "./tailwind-theme.ts";

const UTILITIES = {
  color: ["text", "color"],
  background: ["bg", "color"],
  font_size: ["text", "text"],
  padding: ["p", "spacing"],
  margin: ["m", "spacing"],
} as const;
const SCREEN = /^(?:(?:max-|min-)?(?:sm|md|lg|2?xl)|(?:max|min)-\[.*|@.*)$/;
const OTHER_ELEMENT = /^(?:before|after|placeholder|file|marker|selection|backdrop|first-l\w+|\*+|\[&.*[_>].*)$/;

function plain(value: string): string {
  const rem = /^([\d.]+)rem$/.exec(value)?.[1];
  if (/^0(?:px|rem)$/.test(value)) return "0";
  if (rem) return `${Number(rem) * 16}px`;
  return value.toLowerCase().replace(/^#(\w)(\w)(\w)$/, "#$1$1$2$2$3$3");
}

const namesIn = ({ values }: Theme, group: string) =>
  [...values.keys()]
    .filter((name) => name.startsWith(`${group}-`) && !name.includes("--"))
    .map((name) => name.slice(group.length + 1));

/** Names the utility for a value by its name in the theme, or else as an arbitrary value. */
export function utilityFor({ key, value }: StyleSetting, theme: Theme): string {
  if (key === "hidden") return "hidden";
  const [prefix, group] = UTILITIES[key];
  const name = namesIn(theme, group).find((each) => plain(theme.values.get(`${group}-${each}`) ?? "") === value);
  return `${prefix}-${name ?? `[${value === "0" ? "0px" : value}]`}`;
}

const VARIANT_END = /:(?![^[(]*[\])])/;

/** Gives the variant prefix of a class, such as `md:hover:` for `md:hover:p-4`. */
export const variantOf = (name: string) => name.slice(0, name.length - (name.split(VARIANT_END).at(-1) ?? "").length);

/** A conflicting class sets the same property: always, on some screens, or in a state such as hover or dark mode. */
export type ClassConflict = { when: "always" | "screen" | "state"; important: boolean; utility: string };

export function conflictFinder(utility: string, theme: Theme): (name: string) => ClassConflict | undefined {
  const merge = extendTailwindMerge({
    extend: { theme: { text: namesIn(theme, "text"), spacing: namesIn(theme, "spacing") } },
    // A line height that was chosen separately outlasts a change of size.
    override: { conflictingClassGroups: { "font-size": [] } },
  });
  const isScreen = (variant: string) =>
    SCREEN.test(variant) || theme.values.has(`breakpoint-${variant.replace(/^max-/, "")}`);
  return (name) => {
    const variants = name.split(VARIANT_END);
    const last = variants.pop() ?? "";
    const bare = last.replace(/^!|!$/g, "");
    const isPicture =
      utility.startsWith("bg-") && /^bg-(?:gradient|linear|radial|conic|\[(?:url|image|\w+-gradient))/.test(bare);
    if (variants.some((variant) => OTHER_ELEMENT.test(variant))) return undefined;
    if (!isPicture && merge(bare, utility) !== utility) return undefined;
    const when = variants.length === 0 ? "always" : variants.every(isScreen) ? "screen" : "state";
    return { when, important: bare !== last, utility: isPicture ? "picture" : bare };
  };
}
