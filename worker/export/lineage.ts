import { AppError } from "../protocol/common/errors.ts";
import type { StoredVersion } from "../storage/version-history.ts";

/** Describes a version as a base commit from the user's repository, plus the changes that are still on top of it. */
export type Lineage = {
  versionId: number;
  head: string;
  base: string;
  changes: StoredVersion[];
  /** These undos removed the team's commits from the files while the base kept them. Such undos are now refused. */
  teamReverts: number[];
};

export const OTHER_BASE =
  "The two sessions do not build on the same commit. If they are of one repository, update both from it first. If they are of a zip, ask for the change again in the newer one.";

type Step = { before: Lineage | undefined; after: Lineage };

/** Returns `now` with the step from `before` to `after` reversed. */
function without<Item>(now: Item[], before: Item[], after: Item[]): Item[] {
  const added = after.filter((item) => !before.includes(item));
  const removed = before.filter((item) => !after.includes(item));
  return [...new Set([...now.filter((item) => !added.includes(item)), ...removed])];
}

/** Tells whether a step moved to another commit of the repository, as an update does. */
const movedBase = ({ before, after }: Step) => before !== undefined && before.base !== after.base;

/** Tells whether the base has moved again since the step, so that an undo would revert the files but not the base. */
const isBuiltOn = (step: Step, now: Lineage) =>
  movedBase(step) && now.base !== step.after.base && now.base !== step.before?.base;

/** An undo reverses what its target did, even if that was an undo, a restore or an update. */
function reverse(now: Lineage, step: Step, { id }: StoredVersion) {
  const { before = now, after } = step;
  const { base } = now.base === after.base ? before : now;
  return {
    base,
    changes: without(now.changes, before.changes, after.changes).sort((a, b) => a.id - b.id),
    teamReverts: [
      ...without(now.teamReverts, before.teamReverts, after.teamReverts),
      ...(isBuiltOn(step, now) ? [id] : []),
    ],
  };
}

function next(now: Lineage | undefined, version: StoredVersion, target: Step | undefined) {
  const { made_by, origin, checkpoint } = version;
  if (!now || made_by === null || made_by === "import")
    return { base: checkpoint.commit, changes: [], teamReverts: [] };
  if (origin.upstream) return { ...now, base: origin.upstream };
  if (target) return made_by === "restore" ? target.after : reverse(now, target, version);
  return { ...now, changes: [...now.changes, version] };
}

/** Returns how the app differs from an export: the changes made since, and the ids of those reverted. */
export function sinceExport({ changes }: Lineage, { changeIds = [] }: { changeIds?: number[] } = {}) {
  const sent = new Set(changeIds);
  const kept = new Set(changes.map(({ id }) => id));
  return { added: changes.filter(({ id }) => !sent.has(id)), reverted: changeIds.filter((id) => !kept.has(id)) };
}

function trace(versions: StoredVersion[]) {
  const steps = new Map<number | undefined, Step>();
  let now: Lineage | undefined;
  for (const version of versions) {
    const after = {
      ...next(now, version, steps.get(version.origin.target)),
      versionId: version.id,
      head: version.checkpoint.commit,
    };
    // An import replaces the blank app, so it has no `before`.
    steps.set(version.id, { before: version.made_by === "import" ? undefined : now, after });
    if (!version.set_aside) now = after;
  }
  return { now, steps };
}

/** Returns the current version's lineage, or undefined until the starting point is stored. */
export const traceLineage = (versions: StoredVersion[]): Lineage | undefined => trace(versions).now;

/**
 * Tells whether a version added or removed the team's commits, and if so whether it can still be undone. It can while
 * an undo also reverts the base. Otherwise an export would remove those commits from the repository.
 */
export function teamsCommitsIn(versions: StoredVersion[], id: number): "none" | "undoable" | "built_on" {
  const { now, steps } = trace(versions);
  const step = steps.get(id);
  if (!step || !now || !movedBase(step)) return "none";
  return now.base === step.after.base ? "undoable" : "built_on";
}

export function requireTeamsCommits({ teamReverts: [id] }: Lineage) {
  if (id === undefined) return;
  throw new AppError(
    "conflict",
    `Version ${id} took out commits of your team, and this would remove them from the repository. Undo version ${id} in History first.`,
  );
}
