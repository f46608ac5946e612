import { type AppliedRule, type InPlaceEdit, nameElement } from "../../../worker/protocol/elements.ts";
import type { TextFile } from "../../source/files.ts";
import { applySplices, type Splice } from "../text/rewrite.ts";
import { fixedClasses } from "./class-lists.ts";
import { classHandlingOf } from "./component-classes.ts";
import { classesIn, isForBareTags, readRules, rulesApplying } from "./css.ts";
import { CHANGED_SINCE, hasText, locate, type Site } from "./locate.ts";
import { readElements } from "./elements.ts";
import { attributeOf, textOf } from "./elements.ts";
import { type Draft, NotSafe, type Project } from "./project.ts";
import { CSS, declare, insists, refusePictures, rivalsIn, type Setting, settingsOf } from "./properties.ts";
import { otherPlaces } from "./reach.ts";
import { ownRules, type Styling, stylingAround } from "./stylesheets.ts";
import { rivalryWith, utilityFor } from "./tailwind-names.ts";
import { type Theme, tailwindTheme } from "./tailwind-theme.ts";
import { AT_EVERY_SIZE, writeClasses } from "./write-classes.ts";
import { setsInline, WORKED_OUT, writeInline } from "./write-inline.ts";
import { findRule } from "./write-rule.ts";

type Edit = Extract<InPlaceEdit, { type: "edit_style" }>;
type Step = { file: TextFile; splices: Splice[]; notes?: string[]; isShared?: boolean };

const SHARED_RULE = "Its style comes from a rule that other elements may share, and they would change too.";

const list = new Intl.ListFormat("en-GB");
const classesOf = ({ element }: Edit): string[] => element.classes?.match(/\S+/g) ?? [];

/** The classes and id that are `written` on it, and everything that a selector can know it by on the page. */
function handlesOf({ file, element }: Site, tag: string, classes: string[]) {
  const id = attributeOf(element, "id")?.value;
  const written = new Set(fixedClasses(file.content, element).map((name) => `.${name}`));
  if (id) written.add(`#${textOf(file.content, id)}`);
  const attributes = element.attributes.map(({ name }) => `[${name}]`);
  return { written, shown: new Set([...written, ...classes.map((name) => `.${name}`), ...attributes, tag]) };
}

/** `isForRule` is set when "everywhere" can only mean everything that shares the element's rule. */
type Context = { project: Project; site: Site; styling: Styling; edit: Edit; isForRule: boolean };

async function classStep(
  { project, site, edit }: Context,
  setting: Setting,
  theme: Theme,
  setters: AppliedRule[],
): Promise<Step | undefined> {
  const shown = classesOf(edit);
  const rivalry = rivalryWith(utilityFor(setting, theme), theme);
  const utilityOf = (rule: AppliedRule) => classesIn(rule).find((name) => shown.includes(name) && rivalry(name));
  // Tailwind 4 keeps its utilities in a layer, which loses to every rule outside one.
  const overruling = setters.filter(
    (rule) =>
      !rule.layered && rule.when !== "other_state" && (theme.major === 4 || !(isForBareTags(rule) || utilityOf(rule))),
  );
  if (theme.major === 3 && overruling.some((rule) => insists(rule, setting))) return undefined;
  const inEffect = edit.rules && setters.flatMap((rule) => (rule.when === "now" && utilityOf(rule)) || []);
  const handling = await classHandlingOf(project, site);
  const classes = writeClasses(site, setting, { theme, shown, isOverruled: overruling.length > 0, handling, inEffect });
  return classes && { file: site.file, ...classes };
}

function inlineStep(site: Site, setting: Setting, setters: AppliedRule[]): Step {
  if (setters.some((rule) => rule.when !== "other_state" && insists(rule, setting)))
    throw new NotSafe(`The app's stylesheet insists on its own ${setting.words} there.`);
  const overrides = (when: AppliedRule["when"]) =>
    setting.key !== "hidden" && setters.some((rule) => rule.when === when);
  const notes = [
    ...(overrides("other_screen") ? [AT_EVERY_SIZE] : []),
    ...(overrides("other_state") ? ["It now also applies in special states, such as when pointed at."] : []),
  ];
  return { file: site.file, splices: writeInline(site, setting), notes };
}

/** Writes one setting as a Tailwind class, in a rule that is the element's alone, inline, or else in a shared rule. */
async function stepFor(context: Context, setting: Setting): Promise<Step> {
  const { project, site, styling, edit, isForRule } = context;
  const rules = [...styling.sheets.flatMap((sheet) => readRules(sheet)), ...ownRules(site.file)];
  const handles = handlesOf(site, edit.element.tag, classesOf(edit));
  const applied = rulesApplying(rules, handles.shown, edit.rules);
  const setters = applied.filter(({ declarations }) => rivalsIn(declarations, setting).length > 0);
  refusePictures(setters.flatMap(({ declarations }) => rivalsIn(declarations, setting)));
  const inForce = setters.filter(({ when }) => when === "now");
  if (setsInline(site, setting)) return inlineStep(site, setting, inForce);
  // A style attribute that the source does not have is a script's.
  if (setters.some(({ selector }) => selector === "")) throw new NotSafe(WORKED_OUT);

  const theme = tailwindTheme(site.file, styling, rules);
  if (theme) return (await classStep(context, setting, theme, setters)) ?? inlineStep(site, setting, setters);
  const { copies = 1 } = edit.element;
  const found = await findRule(project, site, setting, { rules, applied, written: handles.written, copies });
  if (!found) return inlineStep(site, setting, setters);
  const { rule, isShared } = found;
  const inRule = { file: rule.file, splices: declare(rule.file.content, rule, setting, CSS), isShared };
  if (!isShared || isForRule) return inRule;
  try {
    return inlineStep(site, setting, setters);
  } catch (error) {
    if (error instanceof NotSafe) return inRule;
    throw error;
  }
}

function describe(settings: Setting[], name: string) {
  if (settings.some(({ key }) => key === "hidden")) return { title: `Hide ${name}`, summary: `Hid ${name}.` };
  return {
    title: `Change the ${list.format(settings.map(({ words }) => words))} of ${name}`,
    summary: `Set the ${list.format(settings.map(({ words, value }) => `${words} to ${value}`))} for ${name}.`,
  };
}

export async function editStyle(project: Project, edit: Edit): Promise<Draft> {
  const first = await locate(project, edit.element);
  if (!first) throw new NotSafe("In this kind of project I cannot tell exactly where that is written.");
  if (!hasText(first, edit.element.text)) throw new NotSafe(CHANGED_SINCE);
  const styling = await stylingAround(project, first.file);
  const settings = settingsOf(edit.style);
  const edited = new Map<string, TextFile>();
  const latest = (file: TextFile) => edited.get(file.path) ?? file;
  const notes = new Set<string>();
  const elsewhere = await otherPlaces(project, first, edit.element);
  const isForRule = edit.scope === "everywhere" && !elsewhere;
  let site = first;
  let isShared = false;

  for (const setting of settings) {
    const sheets = styling.sheets.map(latest);
    const step = await stepFor({ project, site, styling: { ...styling, sheets }, edit, isForRule }, setting);
    const content = applySplices(step.file.content, step.splices);
    if (content !== step.file.content) edited.set(step.file.path, { path: step.file.path, content });
    for (const note of step.notes ?? []) notes.add(note);
    isShared ||= step.isShared === true;
    // Reading it again gives the next setting true offsets, and proves that the file still parses.
    const file = latest(first.file);
    const elements = await readElements(file);
    const element = elements[first.elements.indexOf(first.element)];
    if (!element || elements.length !== first.elements.length) throw new NotSafe("That style cannot be written there.");
    site = { file, element, elements };
  }

  const { title, summary } = describe(settings, nameElement(edit.element));
  return {
    title,
    summary: [summary, ...notes].join(" "),
    writes: [...edited.values()],
    alsoChanges: [elsewhere, isShared && SHARED_RULE].filter(Boolean).join(" ") || undefined,
    isObserved: edit.element.copies !== undefined,
  };
}
