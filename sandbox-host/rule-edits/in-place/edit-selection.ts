import { type ElementEdit, MAX_ELEMENT_TEXT_CHARS, type PickedElement } from "../../../worker/protocol/elements.ts";
import { CHANGED_SINCE, hasText, locate, type Site } from "./locate.ts";
import { contains } from "./elements.ts";
import { type Draft, NotSafe, type Project, sourcesWith, type Undecided } from "./project.ts";
import { otherPlaces } from "./reach.ts";
import { describeChange, FROM_THE_APP, leaveToUser, writeAt } from "./text-drafts.ts";
import { feeding, nearest, type Origin, originsIn } from "./text-origins.ts";
import { isInContent } from "./text-parts.ts";
import { otherUses } from "./text-reach.ts";

/** A page has its own spacing, quotes and letter case. */
const plain = (text: string) => text.toUpperCase().replace(/[\s\p{P}]/gu, "") || text.trim();

/** What is written in an element: its words, or else its attributes, such as a field's placeholder. */
async function writtenIn(site: Site, text: string): Promise<Origin[]> {
  const within = (await originsIn([site.file], text)).filter(({ passage }) => contains(site.element, passage.start));
  const shown = within.filter(({ passage }) => isInContent(site, passage.start));
  return shown.length > 0 ? shown : within;
}

/** The places outside an element whose text it shows. What the page saw of its whole text says nothing of a part. */
function shownIn(picked: PickedElement, site: Site | undefined, origins: Origin[]) {
  const shown = origins.filter(({ place }) => plain(picked.text).includes(plain(place.text)));
  const whole = shown.filter(({ place }) => plain(place.text) === plain(picked.text));
  return whole.length > 0
    ? { candidates: nearest(feeding(picked, site, whole), picked), viewpoint: { picked, site, origins } }
    : { candidates: shown, viewpoint: { picked: { ...picked, same_text: undefined }, site: undefined, origins } };
}

/** Replaces a text, or a part of one, wherever the selected elements hold it. */
export async function replaceInSelection(
  project: Project,
  { elements, from, to }: Extract<ElementEdit, { type: "replace_in_selection" }>,
): Promise<Draft | Undecided> {
  const chosen = new Map<string, Origin>();
  const warnings: (string | undefined)[] = [];
  let isObserved = true;
  let origins: Origin[] | undefined;

  for (const picked of elements) {
    const site = await locate(project, picked);
    const own = site ? await writtenIn(site, from) : [];
    if (site && own.length > 0) {
      if (!hasText(site, picked.text)) throw new NotSafe(CHANGED_SINCE);
      for (const origin of own) chosen.set(origin.place.id, origin);
      warnings.push(await otherPlaces(project, site, picked));
      isObserved &&= picked.copies !== undefined;
    } else if (plain(picked.text).includes(plain(from))) {
      origins ??= await originsIn(await sourcesWith(project, from), from);
      const { candidates, viewpoint } = shownIn(picked, site, origins);
      const [origin] = candidates;
      if (!origin) throw new NotSafe(FROM_THE_APP);
      if (candidates.length > 1) return leaveToUser(project, { from, to }, candidates, viewpoint);
      chosen.set(origin.place.id, origin);
      warnings.push(await otherUses(project, origin, viewpoint));
      isObserved &&= viewpoint.picked.same_text !== undefined;
    }
  }

  if (chosen.size === 0) {
    // The page sends only the start of a long text.
    const isOutsideSelection = elements.every(({ text }) => text.length < MAX_ELEMENT_TEXT_CHARS);
    return { request: { from, to }, shared: [], isOutsideSelection };
  }
  const part = warnings.length < elements.length ? `${warnings.length} of the ${elements.length} things that` : "what";
  return {
    ...describeChange({ from, to }, ` in ${part} you selected`),
    writes: await writeAt([...chosen.values()], to),
    alsoChanges: warnings.find(Boolean),
    isObserved,
  };
}
