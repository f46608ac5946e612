import { AppError } from "../protocol/common/errors.ts";
import type { StoredVersion } from "../storage/version-history.ts";

/** The version's own work is the difference from `since` to its commit. That is its parent, unless it is set. */
export type OwnVersion = StoredVersion & { since?: string };

/** Describes a version as a base commit from the user's repository, plus the work that is still on top of it. */
export type Lineage = {
  versionId: number;
  head: string;
  /** `at` is when the commit was fetched. */
  base: { commit: string; at: number };
  versions: OwnVersion[];
  /** Each of these commits holds what engineers had added to a pull request. */
  team: string[];
  /** These undos removed the team's commits from the files while the base kept them. Such undos are now refused. */
  teamReverts: number[];
};

export const OTHER_BASE =
  "The two sessions do not build on the same commit. If they are of one repository, update both from it first. If they are of a zip, ask for the change again in the newer one.";

type Step = { before: Lineage | undefined; after: Lineage };
type Steps = Map<number | undefined, Step>;

const lacking = <Item>(items: Item[], others: Item[]) => [...new Set(items).difference(new Set(others))];

/** Returns `now` with the step from `before` to `after` reversed. */
const without = <Item>(now: Item[], before: Item[], after: Item[]): Item[] => [
  ...new Set([...lacking(now, lacking(after, before)), ...lacking(before, after)]),
];

const isSameBase = (one: Lineage, other: Lineage | undefined) => one.base.commit === other?.base.commit;

/** Tells whether a step changed which of the team's commits the app has, as an update does. */
const movesTeam = ({ before, after }: Step) =>
  before !== undefined &&
  (!isSameBase(before, after) || new Set(before.team).symmetricDifference(new Set(after.team)).size > 0);

/** Tells whether the base has moved again since the step, so that an undo would revert the files but not the base. */
const isBuiltOn = (step: Step, now: Lineage) =>
  movesTeam(step) && !isSameBase(now, step.after) && !isSameBase(now, step.before);

/** An undo reverses what its target did, even if that was an undo, a restore or an update. */
function reverse(now: Lineage, step: Step, { id, origin: { corrections = [] } }: StoredVersion) {
  const { before = now, after } = step;
  return {
    base: (isSameBase(now, after) ? before : now).base,
    versions: without(now.versions, before.versions, after.versions)
      .filter((version) => !corrections.includes(version.id))
      .sort((a, b) => a.id - b.id),
    team: without(now.team, before.team, after.team),
    teamReverts: [
      ...without(now.teamReverts, before.teamReverts, after.teamReverts),
      ...(isBuiltOn(step, now) ? [id] : []),
    ],
  };
}

function next(now: Lineage | undefined, version: StoredVersion, steps: Steps) {
  const { made_by, origin, checkpoint, created_at: at } = version;
  const { upstream, adopted, team = [] } = origin;
  if (!now || made_by === null || made_by === "import")
    return { base: { commit: checkpoint.commit, at }, versions: [], team: [], teamReverts: [] };
  if (upstream) {
    const base = upstream === now.base.commit ? now.base : { commit: upstream, at };
    return { ...now, base, team: [...new Set([...now.team, ...team])] };
  }
  if (adopted) {
    const ownOf = (id: number) => steps.get(id)?.after.versions.find((each) => each.id === id) ?? [];
    return { ...now, versions: adopted.flatMap(ownOf), team };
  }
  const target = steps.get(origin.target);
  if (target) return made_by === "restore" ? target.after : reverse(now, target, version);
  // Another direction whose changes are not known is one change.
  if (made_by === "restore") return { ...now, versions: [{ ...version, since: now.base.commit }] };
  return { ...now, versions: [...now.versions, version] };
}

function trace(versions: StoredVersion[]) {
  const steps: Steps = new Map();
  let now: Lineage | undefined;
  for (const version of versions) {
    const after = { ...next(now, version, steps), versionId: version.id, head: version.checkpoint.commit };
    // An import replaces the blank app, so it has no `before`.
    steps.set(version.id, { before: version.made_by === "import" ? undefined : now, after });
    if (!version.set_aside) now = after;
  }
  return { now, steps };
}

/** Returns the current version's lineage, or undefined until the starting point is stored. */
export const traceLineage = (versions: StoredVersion[]): Lineage | undefined => trace(versions).now;

/** Returns the ids of the versions of whose effect nothing is left in the app. */
export function undoneIn(versions: StoredVersion[]): Set<number> {
  const { now, steps } = trace(versions);
  const partsOf = ({ base, versions, team }: Lineage) => [base.commit, ...team, ...versions.map(({ id }) => `${id}`)];
  const present = new Set(now && partsOf(now));
  const isUndone = ({ id }: StoredVersion) => {
    const { before, after } = steps.get(id) ?? {};
    if (!before || !after) return false;
    const added = lacking(partsOf(after), partsOf(before));
    const removed = lacking(partsOf(before), partsOf(after));
    const isGone = added.every((part) => !present.has(part)) && removed.every((part) => present.has(part));
    return isGone && added.length + removed.length > 0;
  };
  return new Set(versions.filter(isUndone).map(({ id }) => id));
}

/**
 * Tells whether a version added or removed the team's commits, and if so whether it can still be undone. It can while
 * an undo also reverts the base. Otherwise an export would remove those commits from the repository.
 */
export function teamsCommitsIn(versions: StoredVersion[], id: number): "none" | "undoable" | "built_on" {
  const { now, steps } = trace(versions);
  const step = steps.get(id);
  if (!step || !now || !movesTeam(step)) return "none";
  return isSameBase(now, step.after) ? "undoable" : "built_on";
}

export function requireTeamsCommits({ teamReverts: [id] }: Lineage) {
  if (id === undefined) return;
  throw new AppError(
    "conflict",
    `Version ${id} took out commits of your team, and this would remove them from the repository. Undo version ${id} in History first.`,
  );
}
