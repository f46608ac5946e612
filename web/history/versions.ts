import type { MadeBy } from "../../worker/protocol/api/messages.ts";
import { isChange, type Version, type VersionVerb } from "../../worker/protocol/api/sessions.ts";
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
  undo: "Undone",
  update: "From the repository",
};

/** Hides the blank app that an import has replaced, which is not a version of the imported app. */
export const offeredVersions = (versions: readonly Version[]) =>
  versions[0]?.made_by === null && versions[1]?.made_by === "import" ? versions.slice(1) : versions;

export function verbsFor(version: Version, isCurrent: boolean): HistoryVerb[] {
  const verbs: HistoryVerb[] = isCurrent ? [] : ["restore"];
  if (isCurrent && isChange(version) && isWorthCheckingAgain(version.verdict)) verbs.push("check");
  if (isChange(version) && !version.set_aside) verbs.push("undo");
  return [...verbs, "fork"];
}

export function factsAbout(version: Version): string[] {
  const facts = [`Version ${version.id}`];
  if (version.made_by) facts.push(MAKERS[version.made_by]);
  if (isChange(version)) facts.push(countOf(version.files.length, "file"));
  return facts;
}

/** With only one version, the page just opens that version. */
export const comparePath = (sessionId: string, ...versions: VersionRef[]) =>
  `/chat/${sessionId}/compare?${versions.map((each) => `v=${each.session_id}.${each.version_id}`).join("&")}`;
