import type { InPlaceEdit } from "../../../worker/protocol/elements.ts";
import { CHANGED_SINCE, hasText, locate } from "./locate.ts";
import { type Draft, NotSafe, type Project, sourcesWith, type Undecided } from "./project.ts";
import { otherPlaces } from "./reach.ts";
import { describeChange, FROM_THE_APP, leaveToUser, writeAt } from "./text-drafts.ts";
import { feeding, nearest, type Origin, originsIn } from "./text-origins.ts";
import { editPart, isInContent } from "./text-parts.ts";
import { otherUses } from "./text-reach.ts";

const isWhole = ({ place }: Origin) => place.whole;

export async function editText(
  project: Project,
  { element: picked, from, to }: Extract<InPlaceEdit, { type: "edit_text" }>,
): Promise<Draft | Undecided> {
  const site = await locate(project, picked);
  if (site) {
    const inFile = await originsIn([site.file], from);
    const own = inFile.filter((origin) => isWhole(origin) && isInContent(site, origin.passage.start));
    if (own.length > 1) return leaveToUser(project, { from, to }, own, { picked, site, origins: inFile });
    const part = own[0] ? undefined : await editPart(site, from, to);
    const writes = own[0] ? await writeAt(own, to) : part && [part];
    if (writes) {
      const alsoChanges = await otherPlaces(project, site, picked);
      return { ...describeChange({ from, to }), writes, alsoChanges, isObserved: picked.copies !== undefined };
    }
    if (!hasText(site, from)) throw new NotSafe(CHANGED_SINCE);
  }

  const origins = await originsIn(await sourcesWith(project, from), from);
  const viewpoint = { picked, site, origins };
  const candidates = nearest(feeding(picked, site, origins.filter(isWhole)), picked);
  const [origin] = candidates;
  if (!origin) throw new NotSafe(FROM_THE_APP);
  if (candidates.length > 1) return leaveToUser(project, { from, to }, candidates, viewpoint);
  return {
    ...describeChange({ from, to }),
    writes: await writeAt([origin], to),
    alsoChanges: await otherUses(project, origin, viewpoint),
    isObserved: picked.same_text !== undefined,
  };
}
