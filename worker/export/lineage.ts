import type { StoredVersion } from "../storage/version-history.ts";

/** A version as a commit of the user's own, plus the changes that are still on top of it. */
export type Lineage = {
  versionId: number;
  head: string;
  base: string;
  project: number;
  changes: StoredVersion[];
};

type Step = { before: Lineage | undefined; after: Lineage };

/** An undo reverses what its target did, even if that was an undo, a restore or an update. */
function reverse(now: Lineage, { before = now, after }: Step, project: number) {
  const added = after.changes.filter((change) => !before.changes.includes(change));
  const removed = before.changes.filter((change) => !after.changes.includes(change));
  const changes = [...new Set([...now.changes.filter((change) => !added.includes(change)), ...removed])];
  const { base } = now.base === after.base || project !== now.project ? before : now;
  return { base, changes: changes.sort((a, b) => a.id - b.id) };
}

function next(now: Lineage | undefined, version: StoredVersion, target: Step | undefined) {
  const { made_by, origin, checkpoint, project } = version;
  if (!now || made_by === null || made_by === "import") return { base: checkpoint.commit, changes: [] };
  if (origin.upstream) return { ...now, base: origin.upstream };
  if (target) return made_by === "restore" ? target.after : reverse(now, target, project);
  return { ...now, changes: [...now.changes, version] };
}

/** How the app differs from an export: the changes made since, and the ids of those taken back. */
export function sinceExport({ changes }: Lineage, { changeIds = [] }: { changeIds?: number[] } = {}) {
  const [sent, kept] = [new Set(changeIds), new Set(changes.map(({ id }) => id))];
  return { added: changes.filter(({ id }) => !sent.has(id)), reverted: changeIds.filter((id) => !kept.has(id)) };
}

/** Of the current version. Undefined until the starting point is stored. */
export function traceLineage(versions: StoredVersion[]): Lineage | undefined {
  const steps = new Map<number | undefined, Step>();
  let now: Lineage | undefined;
  for (const version of versions) {
    const after = {
      ...next(now, version, steps.get(version.origin.target)),
      versionId: version.id,
      head: version.checkpoint.commit,
      project: version.project,
    };
    steps.set(version.id, { before: now, after });
    if (!version.set_aside) now = after;
  }
  return now;
}
