import type { WorkSummary } from "../apps/work.ts";
import { Person } from "../protocol/api/team.ts";
import type { SessionParts } from "./session-parts.ts";

/** A request for changes stands until its author decides again. An approval applies only to its own version. */
function decisionOf({ history, comments }: SessionParts): WorkSummary["decision"] {
  const decisions = comments.decisions(history.startId());
  if (decisions.some(({ outcome }) => outcome === "changes_requested")) return "changes_requested";
  return decisions.some(({ version_id }) => version_id === history.currentId()) ? "approved" : null;
}

export function summariseWork(parts: SessionParts): WorkSummary {
  const { history, log, clients, sharing, pulls, server, publishing, turns } = parts;
  const versions = history.upTo();
  const lineage = history.source() ? parts.changes.lineage() : undefined;
  const { pull = "none", unmerged = [] } = lineage ? pulls.status(lineage) : {};
  return {
    thumbnail: history.lastPicture(),
    is_running: server.status().running,
    is_working: turns.runningTurnId !== undefined,
    is_published: publishing.status().url !== null,
    decision: decisionOf(parts),
    authors: [...versions.flatMap(({ author }) => (author ? Person.parse(author) : [])), ...log.authors()],
    present: clients.present(),
    isShared: sharing.token !== undefined,
    pull,
    commits: versions.map(({ checkpoint }) => checkpoint.commit),
    base: lineage?.base.commit,
    unmerged: unmerged.map(({ checkpoint }) => checkpoint.commit),
    files: [...new Set(unmerged.flatMap(({ files }) => files))],
  };
}
