import { rangeOf } from "../../sandbox/inside/markup/jsx.mjs";
import type { Splice } from "../text/rewrite.ts";
import { addAttribute, attributeQuote, withinQuotes } from "./attributes.ts";
import { type ClassList, classLists } from "./class-lists.ts";
import type { ClassHandling } from "./component-classes.ts";
import type { Site } from "./locate.ts";
import { attributeOf, classAttribute, textOf } from "./elements.ts";
import { NotSafe } from "./project.ts";
import { HAS_PICTURE, type Setting } from "./properties.ts";
import { rivalryWith, utilityFor, variantOf } from "./tailwind-names.ts";
import type { Theme } from "./tailwind-theme.ts";

type Name = ClassList["names"][number];
type Circumstances = {
  theme: Theme;
  /** The element's classes on the page. */
  shown: string[];
  /** Whether the app's own CSS would beat a utility. */
  isOverruled: boolean;
  handling: ClassHandling;
  /** The classes that set this on the user's screen just now, the winner last, if the page has said. */
  inEffect: string[] | undefined;
};

export const AT_EVERY_SIZE = "It now applies at every screen size.";

const insistOn = (name: string, { major }: Theme) =>
  major === 4 ? `${name}!` : name.replace(/[^:]*(?:\[.*)?$/, "!$&");

/** Puts `added` in place of `replaced`, or else at the end, and takes `removed` out along with their spacing. */
function rewrite(source: string, list: ClassList, removed: Name[], added?: string, replaced?: Name): Splice {
  const { names } = list;
  const [start, end] = [names[0]?.start ?? list.end, names.at(-1)?.end ?? list.end];
  const kept = names.flatMap((each, index) => {
    if (each !== replaced && removed.includes(each)) return [];
    return source.slice(names[index - 1]?.end ?? start, each.start) + (each === replaced ? added : each.name);
  });
  return { start, end, text: (kept.join("") + (added && !replaced ? ` ${added}` : "")).trimStart() };
}

/** Undefined if there is nowhere to put a class. */
export function writeClasses(
  site: Site,
  setting: Setting,
  { theme, shown, isOverruled, handling, inEffect }: Circumstances,
): { splices: Splice[]; notes: string[] } | undefined {
  const { file, element } = site;
  const attribute = classAttribute(element);
  const utility = utilityFor(setting, theme);
  const rivalry = rivalryWith(utility, theme);
  const competes = (name: string) => (rivalry(name)?.when ?? "state") !== "state";
  const lists = classLists(file.content, element);
  const written = lists.flatMap(({ names }) => names.map(({ name }) => name));
  const isOpen =
    element.isComponent ||
    element.hasSpread ||
    attribute?.expression ||
    attributeOf(element, "bind:class") ||
    (element.language === "vue" && site.elements[0] === element);
  const foreign = isOpen ? shown.filter((name) => !written.includes(name)) : [];
  const rivals = [...written, ...foreign].flatMap((name) => rivalry(name) ?? []);
  if (rivals.some((rival) => rival.utility === "picture")) throw new NotSafe(HAS_PICTURE);
  const isConditional = lists.some(({ always, names }) => !always && names.some(({ name }) => competes(name)));
  // What is hidden has no states to keep.
  if (isConditional && setting.key !== "hidden")
    throw new NotSafe(`Its ${setting.words} depends on what the app is doing.`);

  const fixed = lists.filter(({ always }) => always);
  const own = fixed.flatMap(({ names }) => names);
  const states = rivals.filter(({ when }) => when === "state");
  const mustWin =
    isOverruled ||
    isConditional ||
    (foreign.some(competes) && handling !== "merges") ||
    own.some(({ name }) => competes(name) && rivalry(name)?.important) ||
    (setting.key === "hidden" && states.length > 0);
  const winner = inEffect?.at(-1) ?? "";
  const variant = variantOf(winner);
  // A variant is copied only from the source, since the page's word is not written into code.
  const isKnown = inEffect !== undefined && (variant === "" || own.some(({ name }) => name === winner));
  // Only what the user sees is changed, unless it has to win everywhere. The page does not test a container's size.
  const isForThisScreen =
    isKnown && !mustWin && setting.key !== "hidden" && !shown.some((name) => name.startsWith("@"));
  const isForThisState = isForThisScreen && rivalry(winner)?.when === "state";
  const isReplaced = (name: string) =>
    isForThisScreen ? rivalry(name) && variantOf(name) === variant : competes(name);
  const removed = own.filter(({ name }) => isReplaced(name));
  // A class that insists would also beat the hover that the element is given elsewhere, so that has to insist too.
  const givenStates = foreign.filter(
    (name) => !/[`\\"'$]/.test(name) && rivalry(name)?.when === "state" && !rivalry(name)?.important,
  );
  const keepsStates = !mustWin || (givenStates.length > 0 && setting.key !== "hidden");
  const insisting = [utility, ...(keepsStates ? givenStates : [])].map((name) => insistOn(name, theme));
  const plain = isForThisScreen ? variant + utility : utility;
  const added = mustWin ? insisting.filter((name, index) => index === 0 || !written.includes(name)).join(" ") : plain;
  const screenNote = isForThisScreen ? `Other screen sizes keep their own ${setting.words}.` : AT_EVERY_SIZE;
  const notes = [
    ...(rivals.some(({ when }) => when === "screen") ? [screenNote] : []),
    ...(isForThisState ? ["That is only for the state that it is in now, such as selected or in dark mode."] : []),
    ...(states.length > 0 && keepsStates && !isForThisState
      ? [`It keeps its own ${setting.words} in special states, such as when pointed at, selected or in dark mode.`]
      : []),
  ];

  if (!attribute) {
    // A new className could take the place of the classes that it gets from elsewhere.
    if (element.language === "jsx" && (element.hasSpread || (element.isComponent && shown.length > 0 && !handling)))
      return undefined;
    const quote = attributeQuote(site);
    const name = element.language === "jsx" && !/\sclass=/.test(file.content) ? "className" : "class";
    return { splices: [addAttribute(site, `${name}=${quote}${added}${quote}`)], notes };
  }
  const replaced = removed.find(({ name }) => rivalry(name)?.when === "always") ?? removed[0];
  const target = fixed.find(({ names }) => replaced && names.includes(replaced)) ?? fixed[0];
  if (!target && attribute.expression?.type === "CallExpression") {
    const { start, end } = rangeOf(attribute.expression);
    return { splices: [{ start, end, text: `\`\${${file.content.slice(start, end)}} ${added}\`` }], notes };
  }
  // In a script, an escape such as \n separates names too.
  if (!target || (attribute.expression && textOf(file.content, attribute).includes("\\"))) return undefined;
  const splices = fixed.map((list) =>
    list === target ? rewrite(file.content, list, removed, added, replaced) : rewrite(file.content, list, removed),
  );
  return { splices: withinQuotes(file.content, attribute, splices), notes };
}
