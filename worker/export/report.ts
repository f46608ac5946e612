import { checksText } from "../protocol/api/project-checks.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { Lineage } from "./lineage.ts";

/** A lock file stays out of date until a later change writes it. */
function staleLockFiles({ changes }: Lineage): string[] {
  let stale: string[] = [];
  for (const { files, origin } of changes)
    stale = [...stale.filter((path) => !files.includes(path)), ...(origin.stale_locks ?? [])];
  return [...new Set(stale)];
}

/** Returns the plain sentences in which every export reports the project checks of its version. */
export function projectChecksOf(history: Pick<VersionHistory, "checkOf">, lineage: Lineage) {
  const runs = history.checkOf(lineage.versionId)?.project_checks;
  const none = runs
    ? "The project has no checks of its own."
    : "The project's own checks have not run on this version.";
  const told = (passed: boolean) => checksText(runs?.filter(({ status }) => (status === "passed") === passed) ?? []);
  return {
    passed: told(true),
    others: [
      ...(runs?.length ? told(false) : [none]),
      ...staleLockFiles(lineage).map((path) => `${path} is out of date, so run the project's install before merging.`),
    ],
  };
}

export function exportReport(history: Pick<VersionHistory, "checkOf">, lineage: Lineage): string[] {
  const { passed, others } = projectChecksOf(history, lineage);
  return [...others, ...passed];
}
