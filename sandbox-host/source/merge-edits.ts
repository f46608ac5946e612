import { diffArrays } from "diff";

/** Texts with more differences than this are not worth a fine-grained merge. */
const MAX_DIFFERENCES = 2_000;

/** An edit replaces the pieces from `start` up to `end` with `pieces`. */
type Edit = { start: number; end: number; pieces: string[] };

const linesOf = (text: string) => text.split(/(?<=\n)/);
/** All text or code between two delimiters is one piece, so that two edits are never merged within one sentence. */
const phrasesOf = (text: string) => text.split(/([<>"'`])/);
const isOneForOne = ({ start, end, pieces }: Edit) => end - start === pieces.length;

function editsBetween(base: string[], other: string[]): Edit[] | undefined {
  const parts = diffArrays(base, other, { maxEditLength: MAX_DIFFERENCES });
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of parts ?? []) {
    const end = at + (added ? 0 : value.length);
    const last = edits.at(-1);
    if (added && last?.end === at) last.pieces = value;
    else if (added || removed) edits.push({ start: at, end, pieces: added ? value : [] });
    at = end;
  }
  const singly = ({ start, pieces }: Edit) =>
    pieces.map((piece, index) => ({ start: start + index, end: start + index + 1, pieces: [piece] }));
  return parts && edits.flatMap((edit) => (isOneForOne(edit) ? singly(edit) : [edit]));
}

function merge(base: string, ours: string, theirs: string, split: typeof linesOf, isBold: boolean): string | undefined {
  const pieces = split(base);
  const [mine, other] = [ours, theirs].map((text) => editsBetween(pieces, split(text)));
  if (!mine || !other) return undefined;
  const merged: string[][] = [];
  let previous: Edit | undefined;
  for (const edit of [...mine, ...other].sort((a, b) => a.start - b.start || a.end - b.end)) {
    const areOneForOne = previous && isOneForOne(previous) && isOneForOne(edit);
    const areApart = previous && edit.start >= previous.end && edit.end > previous.start;
    // An insertion or deletion right beside another edit most likely belongs to it, so that is a conflict.
    if (previous && edit.start <= previous.end && !areOneForOne && !(isBold && areApart)) return undefined;
    if (areOneForOne && previous?.start === edit.start) {
      const first = merged.pop()?.[0] ?? "";
      const second = edit.pieces[0] ?? "";
      const both = split === linesOf ? merge(pieces[edit.start] ?? "", first, second, phrasesOf, isBold) : undefined;
      if (both === undefined) return undefined;
      merged.push([both]);
    } else merged.push(pieces.slice(previous?.end ?? 0, edit.start), edit.pieces);
    previous = edit;
  }
  return [...merged.flat(), ...pieces.slice(previous?.end ?? 0)].join("");
}

/**
 * Merges edits that git finds too close: on adjacent lines, or in one line. Returns undefined if they overlap. With
 * `isBold`, an insertion may also touch another edit.
 */
export const mergeEdits = (base: string, ours: string, theirs: string, isBold = false) =>
  merge(base, ours, theirs, linesOf, isBold);
