import type { TextFile } from "../../source/files.ts";
import { shorten } from "../shorten.ts";
import { DirectEditError, replacePlaces } from "../text/replace.ts";
import type { TextRequest } from "../text/request.ts";
import { CHANGED_SINCE, hasText, locate } from "./locate.ts";
import { type Draft, NotSafe, type PlacedEdit, type Project, sourcesWith } from "./project.ts";
import { otherPlaces } from "./reach.ts";
import { feeding, nearest, type Origin, originsIn, otherUses } from "./text-origins.ts";
import { editPart, isInContent } from "./text-parts.ts";

const quote = (text: string) => `“${shorten(text)}”`;

/** Gives the request back if only the user can tell which of several places is meant. */
export async function editText(
  project: Project,
  { element: picked, from, to, pagePath }: Extract<PlacedEdit, { type: "edit_text" }>,
): Promise<Draft | TextRequest> {
  const change = to.trim() ? `${quote(from)} to ${quote(to)}` : undefined;
  const draft = (writes: TextFile[], alsoChanges: string | undefined): Draft => ({
    title: change ? `Change ${change}` : `Remove ${quote(from)}`,
    summary: change ? `Changed ${change}.` : `Removed ${quote(from)}.`,
    writes,
    alsoChanges,
  });
  const write = ({ file, place }: Origin) =>
    replacePlaces([file], [place], to).catch((error) => {
      throw error instanceof DirectEditError ? new NotSafe("That text cannot be written there as it is.") : error;
    });

  const site = await locate(project, picked);
  if (site) {
    const own = (await originsIn([site.file], from)).filter(({ passage }) => isInContent(site, passage.start));
    if (own.length > 1) return { from, to };
    const part = own[0] ? undefined : await editPart(site, from, to);
    const writes = own[0] ? await write(own[0]) : part && [part];
    if (writes) return draft(writes, await otherPlaces(project, site, picked.copies));
    if (!hasText(site, from)) throw new NotSafe(CHANGED_SINCE);
  }

  const everywhere = await originsIn(await sourcesWith(project, from), from);
  const [origin, ...others] = nearest(site ? feeding(site, everywhere) : everywhere, picked);
  if (!origin) throw new NotSafe("That text is put together by the app, or comes from its data.");
  return others.length > 0
    ? { from, to }
    : draft(await write(origin), await otherUses(project, origin, { site, pagePath }));
}
