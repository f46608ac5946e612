import type { PickedElement } from "../../../worker/protocol/elements.ts";
import { isTranslationFile } from "../text/paths.ts";
import { offsetIn, type Site } from "./locate.ts";
import { type Project, sourcesWith } from "./project.ts";
import { IN_LIST, otherPagesOf, otherPlaces } from "./reach.ts";
import type { Origin } from "./text-origins.ts";

const FROM_DATA =
  "This text comes from the app's data, which other pages or places may show too. It would change in all of them.";

/** The element that was pointed at, where it is written if that is known, and every place that holds the text. */
export type Viewpoint = { picked: PickedElement; site: Site | undefined; origins: Origin[] };

/** How often the page shows the text, apart from the elements that have it written out for themselves. */
function timesShown(origin: Origin, { picked: { same_text = [] }, origins }: Viewpoint): number {
  const hasItsOwn = (mark: string) =>
    origins.some((other) => other !== origin && other.site && offsetIn(other.file, mark) === other.site.element.start);
  return same_text.reduce((sum, { source, count }) => (source && hasItsOwn(source) ? sum : sum + count), 1);
}

async function countInCode(project: Project, name: string, pattern: string): Promise<number> {
  return (await sourcesWith(project, name))
    .filter(({ path }) => !isTranslationFile(path))
    .flatMap(({ content }) => content.replace(/^\s*import\s[^;"']*/gm, "").match(new RegExp(pattern, "g")) ?? [])
    .length;
}

const countReads = (project: Project, name: string) =>
  countInCode(project, name, `(?<![\\w$]|(?:const|let|var|function)\\s+)${RegExp.escape(name)}(?![\\w$]|\\.length)`);

/** How often the code names this very text: by its translation key, its constant, or its field of one object. */
async function countUsesByName(project: Project, { file, passage }: Origin): Promise<number> {
  const { area, role } = passage.where;
  if (!isTranslationFile(file.path)) return area ? countReads(project, role ? `${area}.${role}` : area) : 0;
  const key = RegExp.escape(role ?? "");
  return role ? countInCode(project, role, `[.:"'\`]${key}["'\`]|\\.${key}\\b`) : 0;
}

/** Whether the data that holds it is looked up by a key, handed on under another name, or read in several places. */
async function isDataShared(project: Project, { passage }: Origin, isNamed: boolean): Promise<boolean> {
  const { area, role } = passage.where;
  if (area) {
    const name = RegExp.escape(area);
    const handedOn = `\\b${name}(?:\\[|\\.(?:find|at|get)\\(| as [\\w$]+\\s*[,}])|default\\s+${name}\\b`;
    if ((await countInCode(project, area, handedOn)) > 0) return true;
    if (!isNamed && (await countReads(project, area)) > 1) return true;
  }
  const field = `(?:\\.|[{,(]\\s*)${RegExp.escape(role ?? "")}(?![\\w$]|\\s*:)`;
  return !isNamed && role !== undefined && (await countInCode(project, role, field)) > 1;
}

/** Says where else a text shows that is not written in the element itself. */
export async function otherUses(project: Project, origin: Origin, from: Viewpoint): Promise<string | undefined> {
  const { file, passage } = origin;
  const { site, picked } = from;
  const times = timesShown(origin, from);
  if (times > 1) return `This text is shown ${times} times on this page, and all of them may change.`;
  // With one item, the page cannot tell whether the next would have the same text.
  if (site?.element.inList && (picked.copies ?? 1) === 1) return IN_LIST;
  if (origin.site) return otherPlaces(project, origin.site);
  const isTranslation = isTranslationFile(file.path);
  if (!passage.standing && !isTranslation) return otherPagesOf(project, file);

  const count = await countUsesByName(project, origin);
  if (count > 1) return `This text is used in ${count} places in the app, and all of them would change.`;
  const { area, role } = passage.where;
  const isList = area
    ? new RegExp(`\\b${RegExp.escape(area)}\\b[^=;]*=\\s*\\[`).test(file.content)
    : role !== undefined;
  const isRow = isList && !isTranslation;
  const isShared = isTranslation ? count === 0 : await isDataShared(project, origin, count === 1);
  if (isShared) return FROM_DATA;
  const elsewhere = site ? await otherPlaces(project, site, { isRow }) : await otherPagesOf(project, file, isRow);
  return elsewhere && FROM_DATA;
}
