import type { InPlaceEdit } from "../../../worker/protocol/api/elements.ts";
import { CHANGED_SINCE, hasText, locate } from "./locate.ts";
import { type AmbiguousText, type Project, type ProposedEdit, sourcesWith, UnsafeEditError } from "./project.ts";
import { elementReuseWarning } from "./reuse.ts";
import { nearestOrigins, originsIn, possibleOrigins } from "./text-origins.ts";
import { editPart, isInContent } from "./text-parts.ts";
import { ambiguousAmong, describeChange, FROM_THE_APP, writeAt } from "./text-proposals.ts";
import { textReuseWarning } from "./text-reuse.ts";

export async function editText(
  project: Project,
  { element: picked, from, to }: Extract<InPlaceEdit, { type: "edit_text" }>,
): Promise<ProposedEdit | AmbiguousText> {
  const located = await locate(project, picked);
  if (located) {
    const inFile = await originsIn([located.file], from);
    const own = inFile.filter((origin) => origin.whole && isInContent(located, origin.span.start));
    if (own.length > 1) return ambiguousAmong(project, { from, to }, own, { picked, located, origins: inFile });
    const part = own[0] ? undefined : await editPart(located, from, to);
    const writes = own[0] ? await writeAt(own, to) : part && [part];
    if (writes) {
      const reuseWarning = await elementReuseWarning(project, located, picked);
      return { ...describeChange({ from, to }), writes, reuseWarning, isObserved: picked.copies !== undefined };
    }
    if (!hasText(located, from)) throw new UnsafeEditError(CHANGED_SINCE);
  }

  const origins = await originsIn(await sourcesWith(project, from), from);
  const selection = { picked, located, origins };
  const wholeTexts = origins.filter(({ whole }) => whole);
  const candidates = nearestOrigins(possibleOrigins(picked, located, wholeTexts), picked);
  const [origin] = candidates;
  if (!origin) throw new UnsafeEditError(FROM_THE_APP);
  if (candidates.length > 1) return ambiguousAmong(project, { from, to }, candidates, selection);
  return {
    ...describeChange({ from, to }),
    writes: await writeAt([origin], to),
    reuseWarning: await textReuseWarning(project, origin, selection),
    isObserved: picked.same_text !== undefined,
  };
}
