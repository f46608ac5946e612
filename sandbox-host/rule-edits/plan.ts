import type { TestDraft } from "../../worker/protocol/api/acceptance-tests.ts";
import type { ElementEdit, PickedElement } from "../../worker/protocol/api/elements.ts";
import type { Intent, MadeBy } from "../../worker/protocol/api/messages.ts";
import { shorten } from "../../worker/protocol/common/shorten.ts";
import type { FallbackReason, TurnOutcome } from "../../worker/protocol/host/turns.ts";
import type { TextFile } from "../source/files.ts";
import { planInPlace } from "./in-place/plan.ts";
import { type AmbiguousText, type Project, sourcesWith } from "./in-place/project.ts";
import { findOtherSpellings, findText, type SearchHit } from "./text/find.ts";
import { replaceMatches } from "./text/replace.ts";
import { parseUnquotedRequest, type TextRequest } from "./text/request.ts";

/** More buttons than this are no longer a choice. */
const MAX_HITS_OFFERED = 8;
const MAX_HITS_NAMED = 3;

/** A plan is what a rule makes of a request. */
export type Plan<Edit = { writes: TextFile[] }> =
  | ({ kind: "edit"; madeBy: MadeBy; title: string; summary: string; tests?: TestDraft[] } & Edit)
  | { kind: "reply"; outcome: TurnOutcome }
  | { kind: "needs_model"; miss?: FallbackReason };

type Choice = Extract<Intent, { type: "replace_text" }>["places"];

export const unchanged = (madeBy: MadeBy, reply: string): Plan => ({
  kind: "reply",
  outcome: { kind: "unchanged", madeBy, reply },
});

async function search(files: Project, text: string) {
  const sources = await sourcesWith(files, text);
  return { sources, hits: await findText(sources, text) };
}

/** The same words with other capitals are left alone, but are often meant too. */
async function mentionOtherSpellings(sources: TextFile[], found: SearchHit[], { from, to }: TextRequest) {
  return [...(await findOtherSpellings(sources, found, from))]
    .filter(([spelling]) => !to.includes(spelling))
    .map(([spelling, hits]) => {
      const contexts = hits.map(({ context }) => context);
      const where = contexts.length > MAX_HITS_NAMED ? `in ${contexts.length} places` : `(${contexts.join("; ")})`;
      return `“${shorten(spelling)}” was left as it is ${where}. To change that too, type Change "${spelling}" to "${to}".`;
    });
}

const notFound = (text: string): Plan => ({
  kind: "needs_model",
  miss: { type: "text_not_found", text: shorten(text) },
});

function askWhichHit(hits: SearchHit[], { request: { from, to }, shared, isOutsideSelection }: AmbiguousText): Plan {
  const offered = hits.slice(0, MAX_HITS_OFFERED).map(({ id, context, excerpt, whole }) => {
    const label = whole ? context : `${context}: “${shorten(excerpt)}”`;
    return { id, label: shared.includes(id) ? `${label}, everywhere it shows` : label };
  });
  const total = hits.length;
  return { kind: "reply", outcome: { kind: "which_place", from, to, total, places: offered, isOutsideSelection } };
}

export async function planTextEdit(files: Project, { from, to }: TextRequest, choice?: Choice): Promise<Plan> {
  const { sources, hits } = await search(files, from);
  if (hits.length === 0) return notFound(from);

  const picked = Array.isArray(choice) ? hits.filter(({ id }) => choice.includes(id)) : hits;
  // A choice made before the file changed matches nothing now, so the question is asked again.
  const isOpen = choice === undefined || picked.length === 0;
  if (isOpen && hits.length > 1) return askWhichHit(hits, { request: { from, to }, shared: [] });
  if (picked.length === 0)
    return unchanged("direct_edit", "That text has changed since you were asked. Please ask again.");

  const writes = await replaceMatches(picked, to);
  if (!writes) return { kind: "needs_model" };
  if (writes.length === 0) return unchanged("direct_edit", `The app already says “${shorten(to)}” there.`);
  const change = `“${shorten(from)}” to “${shorten(to)}”`;
  const where = picked.length > 1 ? `in ${picked.length} places` : `(${picked[0]?.context})`;
  const summary = [`Changed ${change} ${where}.`, ...(await mentionOtherSpellings(sources, hits, { from, to }))];
  return { kind: "edit", madeBy: "direct_edit", title: `Change ${change}`, summary: summary.join(" "), writes };
}

export async function planEditInPlace(files: Project, edit: ElementEdit): Promise<Plan> {
  const plan = await planInPlace(files, edit);
  switch (plan.kind) {
    case "edit":
      return { ...plan, madeBy: "direct_edit" };
    case "changes_more":
      return { kind: "reply", outcome: { ...plan, edit } };
    case "not_safe":
      return { kind: "needs_model", miss: { type: "not_safe_in_place", why: plan.why } };
    case "ambiguous": {
      const { hits } = await search(files, plan.request.from);
      return hits.length > 0 ? askWhichHit(hits, plan) : notFound(plan.request.from);
    }
    case "unchanged":
      return unchanged("direct_edit", "It is already like that, so nothing was changed.");
  }
}

/**
 * This is the fallback when no model is available. Without quotes, "change the header to blue" reads like a text edit,
 * so this needs exactly one reading that names a whole visible text in its own letter case.
 */
export async function planUnquotedEdit(files: Project, text: string, elements: PickedElement[]): Promise<Plan> {
  const readings = [];
  for (const reading of parseUnquotedRequest(text)) {
    const { hits } = await search(files, reading.from);
    if (hits.some((hit) => hit.whole && hit.excerpt === reading.from)) readings.push(reading);
  }
  const [only] = readings;
  if (!only || readings.length > 1) return { kind: "needs_model" };
  return elements.length > 0
    ? planEditInPlace(files, { type: "replace_in_selection", elements, ...only })
    : planTextEdit(files, only);
}
