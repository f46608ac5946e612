import { diffArrays } from "diff";
import type { Span } from "./changed-file.ts";

const MAX_DIFF_MS = 2_000;

export type Token = Span & { text: string; line: number };

/** An added token, or with no length, the place from which some were taken out. */
export type Edit<Kind> = Span & { added?: Kind; removed: Kind[] };

function partsBetween<Item>(before: Item[], after: Item[], comparator: (a: Item, b: Item) => boolean) {
  return (
    diffArrays(before, after, { comparator, timeout: MAX_DIFF_MS }) ?? [{ added: true, removed: false, value: after }]
  );
}

/**
 * Compares lines first, and then the tokens of those that differ. Tokens make a change of layout no change at all, but
 * by tokens alone a new function would borrow from a similar old one, which would then seem changed.
 */
function tokenParts<Kind extends Token>(before: Kind[], after: Kind[]) {
  const linesOf = (tokens: Kind[]) =>
    [...Map.groupBy(tokens, ({ line }) => line).values()].map((some) => ({
      some,
      key: some.map(({ text }) => text).join("\0"),
    }));
  const hunks = partsBetween(linesOf(before), linesOf(after), (a, b) => a.key === b.key).map(
    ({ added, removed, value }) => ({
      added,
      removed,
      value: value.flatMap(({ some }) => some),
    }),
  );
  return hunks.flatMap((hunk, at) => {
    const previous = hunks[at - 1];
    if (hunk.removed && hunks[at + 1]?.added) return [];
    return hunk.added && previous?.removed
      ? partsBetween(previous.value, hunk.value, (a, b) => a.text === b.text)
      : [hunk];
  });
}

/** In the order of the new text. */
export function editsBetween<Kind extends Token>(before: Kind[], after: Kind[]): Edit<Kind>[] {
  const parts = tokenParts(before, after);
  const edits: Edit<Kind>[] = [];
  let position = 0;
  for (const [index, { added, removed, value }] of parts.entries()) {
    const previous = parts[index - 1];
    const replaced = previous?.removed ? previous.value : [];
    if (added)
      for (const [at, token] of value.entries())
        edits.push({ start: token.start, end: token.end, added: token, removed: at === 0 ? replaced : [] });
    const end = after[position - 1]?.end ?? 0;
    if (removed && !parts[index + 1]?.added) edits.push({ start: end, end, removed: value });
    if (!removed) position += value.length;
  }
  return edits;
}
