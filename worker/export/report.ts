import type { OwnVersion } from "../changes/lineage.ts";
import { type CheckRun, checksText } from "../protocol/api/project-checks.ts";

/** A lock file stays out of date until a later change writes it. */
function staleLockFiles(versions: OwnVersion[]): string[] {
  let stale: string[] = [];
  for (const { files, origin } of versions)
    stale = [...stale.filter((path) => !files.includes(path)), ...(origin.stale_locks ?? [])];
  return [...new Set(stale)];
}

/** Returns the plain sentences in which every export reports the project checks of its files. */
export function projectChecksOf(runs: CheckRun[] | undefined, versions: OwnVersion[]) {
  const none = runs
    ? "The project has no checks of its own."
    : "The project's own checks have not run on this version.";
  const told = (passed: boolean) => checksText(runs?.filter(({ status }) => (status === "passed") === passed) ?? []);
  return {
    passed: told(true),
    others: [
      ...(runs?.length ? told(false) : [none]),
      ...staleLockFiles(versions).map((path) => `${path} is out of date, so run the project's install before merging.`),
    ],
  };
}

export function exportReport(runs: CheckRun[] | undefined, versions: OwnVersion[]): string[] {
  const { passed, others } = projectChecksOf(runs, versions);
  return [...others, ...passed];
}
