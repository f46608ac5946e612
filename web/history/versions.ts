import type { MadeBy } from "../../worker/protocol/messages.ts";
import type { Version } from "../../worker/protocol/sessions.ts";
import { countOf } from "../lib/format.ts";

export type VersionVerb = "restore" | "undo" | "fork";

const MAKERS: Record<MadeBy, string> = {
  codex: "By Codex",
  direct_edit: "Text edit",
  scenario: "Prepared change",
  import: "Imported",
  restore: "Restored",
  undo: "Undone",
  update: "From the repository",
};

/** Takes the versions oldest first, as the server lists them. */
export const currentOf = (versions: readonly Version[]) => versions.findLast(({ set_aside }) => !set_aside);

/** False for a whole project, which is no change to the one before it. */
const isChange = ({ made_by }: Version) => made_by !== null && made_by !== "import";

export function verbsFor(version: Version, isCurrent: boolean): VersionVerb[] {
  const verbs: VersionVerb[] = isCurrent ? [] : ["restore"];
  if (isChange(version) && !version.set_aside) verbs.push("undo");
  return [...verbs, "fork"];
}

export function factsAbout(version: Version): string[] {
  const facts = [`Version ${version.id}`];
  if (version.made_by) facts.push(MAKERS[version.made_by]);
  if (isChange(version)) facts.push(countOf(version.files.length, "file"));
  return facts;
}
