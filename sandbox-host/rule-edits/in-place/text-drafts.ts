import { shorten } from "../shorten.ts";
import { DirectEditError, replacePlaces } from "../text/replace.ts";
import type { TextRequest } from "../text/request.ts";
import { NotSafe, type Project, type Undecided } from "./project.ts";
import type { Origin } from "./text-origins.ts";
import { otherUses, type Viewpoint } from "./text-reach.ts";

/** Following more places than a question has buttons would only cost time. */
const MAX_FOLLOWED = 8;

export const FROM_THE_APP = "That text is put together by the app, or comes from its data.";

const quote = (text: string) => `“${shorten(text)}”`;

export function describeChange({ from, to }: TextRequest, where = "") {
  if (!to.trim()) return { title: `Remove ${quote(from)}`, summary: `Removed ${quote(from)}${where}.` };
  const change = `${quote(from)} to ${quote(to)}`;
  return { title: `Change ${change}`, summary: `Changed ${change}${where}.` };
}

export function writeAt(origins: Origin[], to: string) {
  const files = origins.map(({ file }) => file);
  const places = origins.map(({ place }) => place);
  return replacePlaces(files, places, to).catch((error) => {
    throw error instanceof DirectEditError ? new NotSafe("That text cannot be written there as it is.") : error;
  });
}

/** For when only the user can tell which place is meant. They are told which of the places show more than once. */
export async function leaveToUser(
  project: Project,
  request: TextRequest,
  candidates: Origin[],
  viewpoint: Viewpoint,
): Promise<Undecided> {
  const { picked, site } = viewpoint;
  const others = (picked.same_text ?? []).reduce((sum, { count }) => sum + count, 0);
  // As many places as there are texts on the page may well account for one each.
  const from = others < candidates.length ? { ...viewpoint, picked: { ...picked, same_text: [] } } : viewpoint;
  const shared: string[] = [];
  for (const [index, origin] of candidates.entries()) {
    const isCopied = origin.site && origin.site.element.start === site?.element.start && (picked.copies ?? 1) > 1;
    if (isCopied || index >= MAX_FOLLOWED || (await otherUses(project, origin, from))) shared.push(origin.place.id);
  }
  return { request, shared };
}
