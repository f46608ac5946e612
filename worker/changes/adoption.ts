import type { Origin } from "../protocol/api/changes.ts";
import { type AdoptTask, ForeignVersion } from "../protocol/host/turns.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { Changes } from "./changes.ts";
import type { Lineage } from "./lineage.ts";

/** The versions travel in a turn's row. If they are larger, the direction becomes one change. */
const MAX_VERSIONS_CHARS = 600_000;

/** Returns what another session needs to know of a direction, besides its files. */
export function offerDirection(changes: Changes, lineage: Lineage) {
  const versions = lineage.versions.map((version) =>
    ForeignVersion.parse({ ...changes.forElsewhere(version), commit: version.checkpoint.commit }),
  );
  return {
    base: lineage.base.commit,
    title: changes.list(lineage).at(-1)?.title ?? "The app with no changes",
    team: lineage.team,
    versions: JSON.stringify(versions).length > MAX_VERSIONS_CHARS ? undefined : versions,
  };
}

/** Returns the titles of this session's changes that the other direction lacks, if its own are known. */
export function droppedBy(changes: Changes, { versions }: AdoptTask): string[] | undefined {
  const kept = new Set(versions?.map(({ commit }) => commit));
  const dropped = changes.list().filter((change) => !kept.has(change.versions[0]?.checkpoint.commit ?? ""));
  return versions && dropped.map(({ title }) => title);
}

/** Stores those versions of another direction that this session lacks, and returns the origin of the adopting one. */
export function adoptDirection(history: Pick<VersionHistory, "add" | "idOfCommit">, task: AdoptTask): Origin {
  const add = ({ commit, origin, ...version }: ForeignVersion) =>
    history.add({
      ...version,
      checkpoint: { ...task.checkpoint, commit },
      origin: { ...origin, is_foreign: true },
      // This keeps it from ever counting as the current version.
      set_aside: true,
    });
  return { team: task.team, adopted: task.versions?.map((each) => history.idOfCommit(each.commit) ?? add(each)) };
}
