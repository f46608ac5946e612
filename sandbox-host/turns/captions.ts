import { type Caption, MAX_SUBJECT_CHARS } from "../../worker/protocol/api/changes.ts";
import { withoutMarks } from "../../worker/protocol/api/messages.ts";
import { shorten } from "../../worker/protocol/common/shorten.ts";
import type { TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { History } from "../source/history.ts";
import type { Attempt } from "./change-pipeline.ts";

/** Each costs two merges, and the user is waiting. */
const MAX_CHANGES_TRIED = 3;

const TRAILER = /^[\s*_`]*(Title|Corrects|Removes)[*_`]*:(.*)$/i;

/** Codex gave this title, and named the change that it corrected or removed. */
export type Trailers = { title?: string; corrects?: string; removes?: string };

/** Splits an answer from the lines at its end, which are for us and not for the user. */
export function splitTrailers(answer: string): { text: string; trailers: Trailers } {
  const lines = answer.trim().split("\n");
  const trailers: Record<string, string> = {};
  for (let line = lines.at(-1); line !== undefined && (!line.trim() || TRAILER.test(line)); line = lines.at(-1)) {
    const [, name, value = ""] = TRAILER.exec(line) ?? [];
    if (name) trailers[name.toLowerCase()] = withoutMarks(value).trim();
    lines.pop();
  }
  return { text: lines.join("\n").trim(), trailers };
}

/** Finds a change of Codex's that could be taken out before this attempt, and that now holds all of its edits. */
async function rewrittenBy(history: History, { tree, files }: Attempt, changes: NonNullable<TurnRequest["changes"]>) {
  const candidates = changes.filter((change) => change.isByCodex && files.every((path) => change.files.includes(path)));
  for (const change of candidates.toReversed().slice(0, MAX_CHANGES_TRIED)) {
    const isSeparable = (from: string) => history.treeWithout(change.commits, { from, isBold: true });
    if (!(await isSeparable(tree)) && (await isSeparable(history.head))) return change;
  }
  return undefined;
}

/** Codex's word on what an attempt corrects comes first. Without that, only a rewrite of a change's own lines counts. */
export async function captionOf(
  history: History,
  { changes = [] }: TurnRequest,
  attempt: Attempt,
  { title, corrects, removes }: Trailers = {},
): Promise<Caption> {
  if (attempt.files.length === 0) return {};
  const named = (id = "") => changes.find((change) => `${change.id}` === /\d+/.exec(id)?.[0]);
  const change = title ? (named(removes) ?? named(corrects)) : await rewrittenBy(history, attempt, changes);
  return {
    title: title ? shorten(title.replace(/\.$/, ""), MAX_SUBJECT_CHARS) : undefined,
    corrects: change?.commits[0],
    removes: (change && change === named(removes)) || undefined,
  };
}
