import type { PickedElement } from "../../../worker/protocol/api/elements.ts";
import { isTranslationFile } from "../text/paths.ts";
import { type LocatedElement, offsetIn } from "./locate.ts";
import { type Project, sourcesWith } from "./project.ts";
import { elementReuseWarning, fileReuseWarning, IN_LIST } from "./reuse.ts";
import type { TextOrigin } from "./text-origins.ts";

const FROM_DATA =
  "This text comes from the app's data, which other pages or places may show too. It would change in all of them.";

/** A selection is the picked element, its location in the source if that is known, and every origin of the text. */
export type Selection = { picked: PickedElement; located: LocatedElement | undefined; origins: TextOrigin[] };

/** Counts how often the page shows the text, apart from the elements that have it written out for themselves. */
function timesShown(origin: TextOrigin, { picked: { same_text = [] }, origins }: Selection): number {
  const hasOwnText = (mark: string) =>
    origins.some(
      (other) => other !== origin && other.located && offsetIn(other.file, mark) === other.located.element.start,
    );
  return same_text.reduce((sum, { source, count }) => (source && hasOwnText(source) ? sum : sum + count), 1);
}

async function countInCode(project: Project, name: string, pattern: string): Promise<number> {
  return (await sourcesWith(project, name))
    .filter(({ path }) => !isTranslationFile(path))
    .flatMap(({ content }) => content.replace(/^\s*import\s[^;"']*/gm, "").match(new RegExp(pattern, "g")) ?? [])
    .length;
}

const countReads = (project: Project, name: string) =>
  countInCode(project, name, `(?<![\\w$]|(?:const|let|var|function)\\s+)${RegExp.escape(name)}(?![\\w$]|\\.length)`);

/** Counts how often the code names this very text: by its translation key, its constant, or its field of one object. */
async function countUsesByName(project: Project, { file, span }: TextOrigin): Promise<number> {
  const { area, role } = span.where;
  if (!isTranslationFile(file.path)) return area ? countReads(project, role ? `${area}.${role}` : area) : 0;
  const key = RegExp.escape(role ?? "");
  return role ? countInCode(project, role, `[.:"'\`]${key}["'\`]|\\.${key}\\b`) : 0;
}

/** Tells whether the data that holds the text is looked up by a key, given another name, or read in several places. */
async function isDataShared(project: Project, { span }: TextOrigin, isNamed: boolean): Promise<boolean> {
  const { area, role } = span.where;
  if (area) {
    const name = RegExp.escape(area);
    const aliased = `\\b${name}(?:\\[|\\.(?:find|at|get)\\(| as [\\w$]+\\s*[,}])|default\\s+${name}\\b`;
    if ((await countInCode(project, area, aliased)) > 0) return true;
    if (!isNamed && (await countReads(project, area)) > 1) return true;
  }
  const field = `(?:\\.|[{,(]\\s*)${RegExp.escape(role ?? "")}(?![\\w$]|\\s*:)`;
  return !isNamed && role !== undefined && (await countInCode(project, role, field)) > 1;
}

/** Warns where else a text shows, for a text that is not written in the picked element itself. */
export async function textReuseWarning(
  project: Project,
  origin: TextOrigin,
  from: Selection,
): Promise<string | undefined> {
  const { file, span } = origin;
  const { located, picked } = from;
  const times = timesShown(origin, from);
  if (times > 1) return `This text is shown ${times} times on this page, and all of them may change.`;
  // With one item, the page cannot tell whether the next would have the same text.
  if (located?.element.inList && (picked.copies ?? 1) === 1) return IN_LIST;
  if (origin.located) return elementReuseWarning(project, origin.located);
  const isTranslation = isTranslationFile(file.path);
  if (!span.kind && !isTranslation) return fileReuseWarning(project, file, { start: span.start });

  const count = await countUsesByName(project, origin);
  if (count > 1) return `This text is used in ${count} places in the app, and all of them would change.`;
  const { area, role } = span.where;
  const isList = area
    ? new RegExp(`\\b${RegExp.escape(area)}\\b[^=;]*=\\s*\\[`).test(file.content)
    : role !== undefined;
  const isRow = isList && !isTranslation;
  const isShared = isTranslation ? count === 0 : await isDataShared(project, origin, count === 1);
  if (isShared) return FROM_DATA;
  const elsewhere = located
    ? await elementReuseWarning(project, located, { isRow })
    : await fileReuseWarning(project, file, { start: span.start, isRow });
  return elsewhere && FROM_DATA;
}
