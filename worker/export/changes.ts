import { splitNotes, withoutMarks } from "../protocol/api/messages.ts";
import type { Author } from "../protocol/api/team.ts";
import type { Verdict } from "../protocol/api/verdicts.ts";
import type { ChangeView } from "../protocol/page/views.ts";
import type { MessageLog } from "../storage/message-log.ts";
import type { StoredVersion, VersionHistory } from "../storage/version-history.ts";
import { type Lineage, sinceExport } from "./lineage.ts";

/** Matches a sentence that says that something was done, or where to look, but not what changed. */
const SAYS_NOTHING =
  /^\S*( \S+){0,2}$|^(check|see|let me|you can|you'll|sorry|try|reload|it (should )?(now )?works?)\b/i;

/** `title` says what changed. `request` and `summary` are set only if Codex made the change. */
export type DescribedChange = {
  id: number;
  title: string;
  request?: string | undefined;
  summary?: string | undefined;
  verdict?: Verdict | undefined;
  view?: ChangeView | undefined;
  author?: Author | undefined;
};

export type ChangeSources = {
  history: Pick<VersionHistory, "upTo" | "viewOf">;
  log: Pick<MessageLog, "changeOf" | "byId">;
};

/** A request may be just "still broken, pls fix", so the subject comes from Codex's answer or the file names. */
export function subjectOf(summary: string, files: string[]): string {
  const sentences = summary.split(/(?<=[.!?])\s+|\n+/).map((sentence) => sentence.replace(/^[-*#\s]+|[.!:]$/g, ""));
  const names = files.slice(0, 2).map((path) => path.split("/").at(-1) ?? path);
  if (files.length > 2) names.push(`${files.length - 2} more`);
  const told = sentences.find((sentence) => !SAYS_NOTHING.test(sentence.slice(0, 60)) && !sentence.endsWith("?"));
  return told ?? `Change ${new Intl.ListFormat("en-GB").format(names) || "the app"}`;
}

function describe({ history, log }: ChangeSources, subjects: Record<string, string>, version: StoredVersion) {
  const { id, title, files, made_by, verdict, author } = version;
  const known = { id, title, verdict, author, view: history.viewOf(id) };
  if (made_by !== "codex") return known;
  const reply = log.changeOf(id);
  const summary = reply && withoutMarks(splitNotes(reply).text);
  const asked = reply?.result?.message_id ? log.byId(reply.result.message_id) : undefined;
  // A request that a button generated says nothing about the user's purpose.
  const request = asked?.evidence ? undefined : (asked?.content ?? title);
  return { ...known, request, summary, title: subjects[id] || subjectOf(summary ?? "", files) };
}

/** Lists the changes that an export would add to a repository that already has `sent`, including reverts. */
export function describeChanges(
  sources: ChangeSources,
  subjects: Record<string, string>,
  lineage: Lineage,
  sent: { changeIds: number[] } | undefined,
): DescribedChange[] {
  const { added, reverted } = sinceExport(lineage, sent);
  const versions = reverted.length > 0 ? sources.history.upTo() : [];
  const reverts = versions
    .filter(({ id }) => reverted.includes(id))
    .map((version) => {
      const undo = versions.findLast(
        ({ made_by, id }) => id > version.id && (made_by === "undo" || made_by === "restore"),
      );
      const { id = version.id, verdict, author } = undo ?? {};
      return { id, verdict, author, title: `Revert “${describe(sources, subjects, version).title}”` };
    });
  return [...reverts, ...added.map((version) => describe(sources, subjects, version))].sort((a, b) => a.id - b.id);
}
