import { type ElementEdit, MAX_ELEMENT_TEXT_CHARS, type PickedElement } from "../../../worker/protocol/api/elements.ts";
import { contains } from "./elements.ts";
import { CHANGED_SINCE, hasText, type LocatedElement, locate } from "./locate.ts";
import { type AmbiguousText, type Project, type ProposedEdit, sourcesWith, UnsafeEditError } from "./project.ts";
import { elementReuseWarning } from "./reuse.ts";
import { nearestOrigins, originsIn, possibleOrigins, type TextOrigin } from "./text-origins.ts";
import { isInContent } from "./text-parts.ts";
import { ambiguousAmong, describeChange, FROM_THE_APP, writeAt } from "./text-proposals.ts";
import { textReuseWarning } from "./text-reuse.ts";

/** A page has its own spacing, quotes and letter case. */
const plain = (text: string) => text.toUpperCase().replace(/[\s\p{P}]/gu, "") || text.trim();

/** Finds a text in an element's content, or else in its attributes, such as a field's placeholder. */
async function writtenIn(located: LocatedElement, text: string): Promise<TextOrigin[]> {
  const within = (await originsIn([located.file], text)).filter(({ span }) => contains(located.element, span.start));
  const shown = within.filter(({ span }) => isInContent(located, span.start));
  return shown.length > 0 ? shown : within;
}

/** Finds the origins outside an element whose text it shows. The page's count of a whole text says nothing of a part. */
function shownIn(picked: PickedElement, located: LocatedElement | undefined, origins: TextOrigin[]) {
  const shown = origins.filter(({ excerpt }) => plain(picked.text).includes(plain(excerpt)));
  const whole = shown.filter(({ excerpt }) => plain(excerpt) === plain(picked.text));
  return whole.length > 0
    ? {
        candidates: nearestOrigins(possibleOrigins(picked, located, whole), picked),
        selection: { picked, located, origins },
      }
    : { candidates: shown, selection: { picked: { ...picked, same_text: undefined }, located: undefined, origins } };
}

/** Replaces a text, or a part of one, wherever the selected elements hold it. */
export async function replaceInSelection(
  project: Project,
  { elements, from, to }: Extract<ElementEdit, { type: "replace_in_selection" }>,
): Promise<ProposedEdit | AmbiguousText> {
  const chosen = new Map<string, TextOrigin>();
  const warnings: (string | undefined)[] = [];
  let isObserved = true;
  let origins: TextOrigin[] | undefined;

  for (const picked of elements) {
    const located = await locate(project, picked);
    const own = located ? await writtenIn(located, from) : [];
    if (located && own.length > 0) {
      if (!hasText(located, picked.text)) throw new UnsafeEditError(CHANGED_SINCE);
      for (const origin of own) chosen.set(origin.id, origin);
      warnings.push(await elementReuseWarning(project, located, picked));
      isObserved &&= picked.copies !== undefined;
    } else if (plain(picked.text).includes(plain(from))) {
      origins ??= await originsIn(await sourcesWith(project, from), from);
      const { candidates, selection } = shownIn(picked, located, origins);
      const [origin] = candidates;
      if (!origin) throw new UnsafeEditError(FROM_THE_APP);
      if (candidates.length > 1) return ambiguousAmong(project, { from, to }, candidates, selection);
      chosen.set(origin.id, origin);
      warnings.push(await textReuseWarning(project, origin, selection));
      isObserved &&= selection.picked.same_text !== undefined;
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
    reuseWarning: warnings.find(Boolean),
    isObserved,
  };
}
