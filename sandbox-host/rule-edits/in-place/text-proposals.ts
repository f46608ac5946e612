import { shorten } from "../../../worker/protocol/common/shorten.ts";
import { replaceMatches } from "../text/replace.ts";
import type { TextRequest } from "../text/request.ts";
import { type AmbiguousText, type Project, UnsafeEditError } from "./project.ts";
import type { TextOrigin } from "./text-origins.ts";
import { type Selection, textReuseWarning } from "./text-reuse.ts";

/** Following more origins than a question has buttons would only cost time. */
const MAX_FOLLOWED = 8;

export const FROM_THE_APP = "That text is put together by the app, or comes from its data.";

const quote = (text: string) => `“${shorten(text)}”`;

export function describeChange({ from, to }: TextRequest, where = "") {
  if (!to.trim()) return { title: `Remove ${quote(from)}`, summary: `Removed ${quote(from)}${where}.` };
  const change = `${quote(from)} to ${quote(to)}`;
  return { title: `Change ${change}`, summary: `Changed ${change}${where}.` };
}

export async function writeAt(origins: TextOrigin[], to: string) {
  const writes = await replaceMatches(origins, to);
  if (!writes) throw new UnsafeEditError("That text cannot be written there as it is.");
  return writes;
}

/** Leaves the choice of an origin to the user, who is told which of them show more than once. */
export async function ambiguousAmong(
  project: Project,
  request: TextRequest,
  candidates: TextOrigin[],
  selection: Selection,
): Promise<AmbiguousText> {
  const { picked, located } = selection;
  const others = (picked.same_text ?? []).reduce((sum, { count }) => sum + count, 0);
  // If there are as many origins as the page has copies of the text, each may well account for one.
  const from = others < candidates.length ? { ...selection, picked: { ...picked, same_text: [] } } : selection;
  const shared: string[] = [];
  for (const [index, origin] of candidates.entries()) {
    const isCopied =
      origin.located && origin.located.element.start === located?.element.start && (picked.copies ?? 1) > 1;
    if (isCopied || index >= MAX_FOLLOWED || (await textReuseWarning(project, origin, from))) shared.push(origin.id);
  }
  return { request, shared };
}
