import { type AppliedRule, type InPlaceEdit, nameElement } from "../../../worker/protocol/api/elements.ts";
import type { TextFile } from "../../source/files.ts";
import { applySplices, type Splice } from "../text/rewrite.ts";
import { fixedClasses } from "./class-lists.ts";
import { classHandlingOf } from "./component-classes.ts";
import { classesIn, isForBareTags, readRules, rulesApplying } from "./css.ts";
import { attributeOf, readElements, textOf } from "./elements.ts";
import { CHANGED_SINCE, hasText, type LocatedElement, locate } from "./locate.ts";
import { type Project, type ProposedEdit, UnsafeEditError } from "./project.ts";
import { CSS, conflictsIn, declare, isImportant, refuseImages, type StyleSetting, settingsOf } from "./properties.ts";
import { elementReuseWarning } from "./reuse.ts";
import { ownRules, type ProjectStyles, stylesAround } from "./stylesheets.ts";
import { conflictFinder, utilityFor } from "./tailwind-names.ts";
import { type Theme, tailwindTheme } from "./tailwind-theme.ts";
import { AT_EVERY_SIZE, writeClasses } from "./write-classes.ts";
import { COMPUTED_STYLE, setsInline, writeInline } from "./write-inline.ts";
import { findRule } from "./write-rule.ts";

type Edit = Extract<InPlaceEdit, { type: "edit_style" }>;
type StyleWrite = { file: TextFile; splices: Splice[]; notes?: string[]; isShared?: boolean };

const SHARED_RULE = "Its style comes from a rule that other elements may share, and they would change too.";

const list = new Intl.ListFormat("en-GB");
const classesOf = ({ element }: Edit): string[] => element.classes?.match(/\S+/g) ?? [];

/** Lists the classes and id that are `written` on the element, and all simple selectors that match it on the page. */
function selectorsOf({ file, element }: LocatedElement, tag: string, classes: string[]) {
  const id = attributeOf(element, "id")?.value;
  const written = new Set(fixedClasses(file.content, element).map((name) => `.${name}`));
  if (id) written.add(`#${textOf(file.content, id)}`);
  const attributes = element.attributes.map(({ name }) => `[${name}]`);
  return { written, shown: new Set([...written, ...classes.map((name) => `.${name}`), ...attributes, tag]) };
}

/** `isForRule` is set when "everywhere" can only mean everything that shares the element's rule. */
type Context = { project: Project; located: LocatedElement; styles: ProjectStyles; edit: Edit; isForRule: boolean };

async function writeAsClass(
  { project, located, edit }: Context,
  setting: StyleSetting,
  theme: Theme,
  setters: AppliedRule[],
): Promise<StyleWrite | undefined> {
  const shown = classesOf(edit);
  const conflictOf = conflictFinder(utilityFor(setting, theme), theme);
  const utilityOf = (rule: AppliedRule) => classesIn(rule).find((name) => shown.includes(name) && conflictOf(name));
  // Tailwind 4 keeps its utilities in a layer, which loses to every rule outside one.
  const overruling = setters.filter(
    (rule) =>
      !rule.layered && rule.when !== "other_state" && (theme.major === 4 || !(isForBareTags(rule) || utilityOf(rule))),
  );
  if (theme.major === 3 && overruling.some((rule) => isImportant(rule, setting))) return undefined;
  const inEffect = edit.rules && setters.flatMap((rule) => (rule.when === "now" && utilityOf(rule)) || []);
  const handling = await classHandlingOf(project, located);
  const classes = writeClasses(located, setting, {
    theme,
    shown,
    isOverruled: overruling.length > 0,
    handling,
    inEffect,
  });
  return classes && { file: located.file, ...classes };
}

function writeAsInline(located: LocatedElement, setting: StyleSetting, setters: AppliedRule[]): StyleWrite {
  if (setters.some((rule) => rule.when !== "other_state" && isImportant(rule, setting)))
    throw new UnsafeEditError(`The app's stylesheet insists on its own ${setting.label} there.`);
  const overrides = (when: AppliedRule["when"]) =>
    setting.key !== "hidden" && setters.some((rule) => rule.when === when);
  const notes = [
    ...(overrides("other_screen") ? [AT_EVERY_SIZE] : []),
    ...(overrides("other_state") ? ["It now also applies in special states, such as when pointed at."] : []),
  ];
  return { file: located.file, splices: writeInline(located, setting), notes };
}

/** Writes one setting as a Tailwind class, in a rule that is the element's alone, inline, or else in a shared rule. */
async function writeSetting(context: Context, setting: StyleSetting): Promise<StyleWrite> {
  const { project, located, styles, edit, isForRule } = context;
  const rules = [...styles.sheets.flatMap((sheet) => readRules(sheet)), ...ownRules(located.file)];
  const selectors = selectorsOf(located, edit.element.tag, classesOf(edit));
  const applied = rulesApplying(rules, selectors.shown, edit.rules);
  const setters = applied.filter(({ declarations }) => conflictsIn(declarations, setting).length > 0);
  refuseImages(setters.flatMap(({ declarations }) => conflictsIn(declarations, setting)));
  const inForce = setters.filter(({ when }) => when === "now");
  if (setsInline(located, setting)) return writeAsInline(located, setting, inForce);
  // A style attribute that the source does not have is a script's.
  if (setters.some(({ selector }) => selector === "")) throw new UnsafeEditError(COMPUTED_STYLE);

  const theme = tailwindTheme(located.file, styles, rules);
  if (theme) return (await writeAsClass(context, setting, theme, setters)) ?? writeAsInline(located, setting, setters);
  const { copies = 1 } = edit.element;
  const found = await findRule(project, located, setting, { rules, applied, written: selectors.written, copies });
  if (!found) return writeAsInline(located, setting, setters);
  const { rule, isShared } = found;
  const inRule = { file: rule.file, splices: declare(rule.file.content, rule, setting, CSS), isShared };
  if (!isShared || isForRule) return inRule;
  try {
    return writeAsInline(located, setting, setters);
  } catch (error) {
    if (error instanceof UnsafeEditError) return inRule;
    throw error;
  }
}

function describe(settings: StyleSetting[], name: string) {
  if (settings.some(({ key }) => key === "hidden")) return { title: `Hide ${name}`, summary: `Hid ${name}.` };
  return {
    title: `Change the ${list.format(settings.map(({ label }) => label))} of ${name}`,
    summary: `Set the ${list.format(settings.map(({ label, value }) => `${label} to ${value}`))} for ${name}.`,
  };
}

export async function editStyle(project: Project, edit: Edit): Promise<ProposedEdit> {
  const first = await locate(project, edit.element);
  if (!first) throw new UnsafeEditError("In this kind of project I cannot tell exactly where that is written.");
  if (!hasText(first, edit.element.text)) throw new UnsafeEditError(CHANGED_SINCE);
  const styles = await stylesAround(project, first.file);
  const settings = settingsOf(edit.style);
  const edited = new Map<string, TextFile>();
  const latest = (file: TextFile) => edited.get(file.path) ?? file;
  const notes = new Set<string>();
  const elsewhere = await elementReuseWarning(project, first, edit.element);
  const isForRule = edit.scope === "everywhere" && !elsewhere;
  let located = first;
  let isShared = false;

  for (const setting of settings) {
    const sheets = styles.sheets.map(latest);
    const write = await writeSetting({ project, located, styles: { ...styles, sheets }, edit, isForRule }, setting);
    const content = applySplices(write.file.content, write.splices);
    if (content !== write.file.content) edited.set(write.file.path, { path: write.file.path, content });
    for (const note of write.notes ?? []) notes.add(note);
    isShared ||= write.isShared === true;
    // Reading the file again gives the next setting true offsets, and proves that the file still parses.
    const file = latest(first.file);
    const elements = await readElements(file);
    const element = elements[first.elements.indexOf(first.element)];
    if (!element || elements.length !== first.elements.length)
      throw new UnsafeEditError("That style cannot be written there.");
    located = { file, element, elements };
  }

  const { title, summary } = describe(settings, nameElement(edit.element));
  return {
    title,
    summary: [summary, ...notes].join(" "),
    writes: [...edited.values()],
    reuseWarning: [elsewhere, isShared && SHARED_RULE].filter(Boolean).join(" ") || undefined,
    isObserved: edit.element.copies !== undefined,
  };
}
