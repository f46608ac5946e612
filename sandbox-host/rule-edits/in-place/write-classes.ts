import { rangeOf } from "../../sandbox/inside/markup/jsx.mjs";
import type { Splice } from "../text/rewrite.ts";
import { addAttribute, attributeQuote, withinQuotes } from "./attributes.ts";
import { type ClassList, classLists } from "./class-lists.ts";
import type { ClassHandling } from "./component-classes.ts";
import { attributeOf, classAttribute, textOf } from "./elements.ts";
import type { LocatedElement } from "./locate.ts";
import { UnsafeEditError } from "./project.ts";
import { HAS_IMAGE, type StyleSetting } from "./properties.ts";
import { conflictFinder, utilityFor, variantOf } from "./tailwind-names.ts";
import type { Theme } from "./tailwind-theme.ts";

type Name = ClassList["names"][number];
type ClassOptions = {
  theme: Theme;
  /** The element has these classes on the page. */
  shown: string[];
  /** This is true if the app's own CSS would beat a utility. */
  isOverruled: boolean;
  handling: ClassHandling;
  /** These classes set the property on the user's screen now, with the winner last. Only the page can report them. */
  inEffect: string[] | undefined;
};

export const AT_EVERY_SIZE = "It now applies at every screen size.";

const makeImportant = (name: string, { major }: Theme) =>
  major === 4 ? `${name}!` : name.replace(/[^:]*(?:\[.*)?$/, "!$&");

/** Puts `added` in place of `replaced`, or else at the end, and takes `removed` out along with their spacing. */
function rewrite(source: string, list: ClassList, removed: Name[], added?: string, replaced?: Name): Splice {
  const { names } = list;
  const start = names[0]?.start ?? list.end;
  const end = names.at(-1)?.end ?? list.end;
  const kept = names.flatMap((each, index) => {
    if (each !== replaced && removed.includes(each)) return [];
    return source.slice(names[index - 1]?.end ?? start, each.start) + (each === replaced ? added : each.name);
  });
  return { start, end, text: (kept.join("") + (added && !replaced ? ` ${added}` : "")).trimStart() };
}

/** Returns undefined if there is nowhere to put a class. */
export function writeClasses(
  located: LocatedElement,
  setting: StyleSetting,
  { theme, shown, isOverruled, handling, inEffect }: ClassOptions,
): { splices: Splice[]; notes: string[] } | undefined {
  const { file, element } = located;
  const attribute = classAttribute(element);
  const utility = utilityFor(setting, theme);
  const conflictOf = conflictFinder(utility, theme);
  const competes = (name: string) => (conflictOf(name)?.when ?? "state") !== "state";
  const lists = classLists(file.content, element);
  const written = lists.flatMap(({ names }) => names.map(({ name }) => name));
  const isOpen =
    element.isComponent ||
    element.hasSpread ||
    attribute?.expression ||
    attributeOf(element, "bind:class") ||
    (element.language === "vue" && located.elements[0] === element);
  const foreign = isOpen ? shown.filter((name) => !written.includes(name)) : [];
  const conflicts = [...written, ...foreign].flatMap((name) => conflictOf(name) ?? []);
  if (conflicts.some((conflict) => conflict.utility === "picture")) throw new UnsafeEditError(HAS_IMAGE);
  const isConditional = lists.some(({ always, names }) => !always && names.some(({ name }) => competes(name)));
  // A hidden element has no states to keep.
  if (isConditional && setting.key !== "hidden")
    throw new UnsafeEditError(`Its ${setting.label} depends on what the app is doing.`);

  const fixed = lists.filter(({ always }) => always);
  const own = fixed.flatMap(({ names }) => names);
  const states = conflicts.filter(({ when }) => when === "state");
  const mustWin =
    isOverruled ||
    isConditional ||
    (foreign.some(competes) && handling !== "merges") ||
    own.some(({ name }) => competes(name) && conflictOf(name)?.important) ||
    (setting.key === "hidden" && states.length > 0);
  const winner = inEffect?.at(-1) ?? "";
  const variant = variantOf(winner);
  // A variant is copied only from the source, since what the page reports is never written into code.
  const isKnown = inEffect !== undefined && (variant === "" || own.some(({ name }) => name === winner));
  // Only what the user sees is changed, unless it has to win everywhere. The page does not test a container's size.
  const isForThisScreen =
    isKnown && !mustWin && setting.key !== "hidden" && !shown.some((name) => name.startsWith("@"));
  const isForThisState = isForThisScreen && conflictOf(winner)?.when === "state";
  const isReplaced = (name: string) =>
    isForThisScreen ? conflictOf(name) && variantOf(name) === variant : competes(name);
  const removed = own.filter(({ name }) => isReplaced(name));
  // An important class would also beat an inherited hover class, so that one has to become important too.
  const givenStates = foreign.filter(
    (name) => !/[`\\"'$]/.test(name) && conflictOf(name)?.when === "state" && !conflictOf(name)?.important,
  );
  const keepsStates = !mustWin || (givenStates.length > 0 && setting.key !== "hidden");
  const importantClasses = [utility, ...(keepsStates ? givenStates : [])].map((name) => makeImportant(name, theme));
  const plain = isForThisScreen ? variant + utility : utility;
  const added = mustWin
    ? importantClasses.filter((name, index) => index === 0 || !written.includes(name)).join(" ")
    : plain;
  const screenNote = isForThisScreen ? `Other screen sizes keep their own ${setting.label}.` : AT_EVERY_SIZE;
  const notes = [
    ...(conflicts.some(({ when }) => when === "screen") ? [screenNote] : []),
    ...(isForThisState ? ["That is only for the state that it is in now, such as selected or in dark mode."] : []),
    ...(states.length > 0 && keepsStates && !isForThisState
      ? [`It keeps its own ${setting.label} in special states, such as when pointed at, selected or in dark mode.`]
      : []),
  ];

  if (!attribute) {
    // A new className could take the place of the classes that the element gets from elsewhere.
    if (element.language === "jsx" && (element.hasSpread || (element.isComponent && shown.length > 0 && !handling)))
      return undefined;
    const quote = attributeQuote(located);
    const name = element.language === "jsx" && !/\sclass=/.test(file.content) ? "className" : "class";
    return { splices: [addAttribute(located, `${name}=${quote}${added}${quote}`)], notes };
  }
  const replaced = removed.find(({ name }) => conflictOf(name)?.when === "always") ?? removed[0];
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
