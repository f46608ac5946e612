import type { MadeBy } from "../../worker/protocol/api/messages.ts";
import { currentOf, isChange, type Version, type VersionVerb } from "../../worker/protocol/api/sessions.ts";
import type { VersionRef } from "../../worker/protocol/api/sites.ts";
import { isWorthCheckingAgain } from "../../worker/protocol/common/verdict-text.ts";
import { countOf } from "../lib/format.ts";

export type HistoryVerb = VersionVerb | "fork" | "base";

const MAKERS: Record<MadeBy, string> = {
  codex: "By Codex",
  direct_edit: "Text edit",
  scenario: "Prepared change",
  import: "Imported",
  restore: "Restored",
  undo: "An undo",
  update: "From the repository",
  specs: "Tests for engineers",
};

/** Hides the blank app that an import has replaced, which is not a version of the imported app. */
export const offeredVersions = (versions: readonly Version[]) =>
  versions[0]?.made_by === null && versions[1]?.made_by === "import" ? versions.slice(1) : versions;

export function verbsFor(version: Version, isCurrent: boolean): HistoryVerb[] {
  const mayBeUndone = isChange(version) && !version.set_aside && !version.is_undone;
  if (version.is_from_other_direction) return mayBeUndone ? ["undo"] : [];
  const verbs: HistoryVerb[] = isCurrent ? [] : ["restore"];
  if (isCurrent && isChange(version) && isWorthCheckingAgain(version.verdict)) verbs.push("check");
  if (mayBeUndone) verbs.push("undo");
  return [...verbs, "fork"];
}

export function factsAbout(version: Version): string[] {
  const facts = [`Version ${version.id}`];
  if (version.made_by) facts.push(MAKERS[version.made_by]);
  if (version.is_from_other_direction) facts.push("From another direction");
  if (isChange(version)) facts.push(countOf(version.files.length, "file"));
  return facts;
}

/** Returns the versions to show side by side: this one and the current one, or for that one, the one before it. */
export function pairFor(versions: readonly Version[], id: number): number[] {
  const current = currentOf(versions)?.id ?? id;
  if (id !== current) return [id, current];
  const before = offeredVersions(versions).filter((each) => each.id < id);
  return [currentOf(before)?.id ?? id, id];
}

/** With only one version, the page just opens that version. */
export const comparePath = (sessionId: string, ...versions: VersionRef[]) =>
  `/chat/${sessionId}/compare?${versions.map((each) => `v=${each.session_id}.${each.version_id}`).join("&")}`;
