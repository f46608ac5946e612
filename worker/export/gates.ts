import type { HostJobs } from "../host/jobs.ts";
import type { ExportRun } from "../protocol/api/export.ts";
import { type CheckRun, checksText, newFailures } from "../protocol/api/project-checks.ts";
import type { CheckRequest, Staged, TrialResult } from "../protocol/host/exports.ts";
import type { Outgoing } from "./outgoing.ts";

type Deps = { jobs: Pick<HostJobs, "run">; exporterId: string };

/** Has the twin run the chosen changes without those that are held back. */
export function tryChoice({ jobs, exporterId }: Deps, { lineage, offered }: Outgoing, staged: Staged) {
  const versionsOf = (chosen: boolean) =>
    offered.flatMap(({ isChosen, isRevert, versions }) => (isChosen === chosen && !isRevert ? versions : []));
  return jobs.run("try_choice", {
    head: lineage.head,
    staged,
    visitor: exporterId,
    paths: [...new Set(versionsOf(true).flatMap(({ view }) => view?.path ?? []))],
    heldTests: versionsOf(false).flatMap(({ tests }) => tests?.added.map(({ id }) => id) ?? []),
  });
}

/** A check that fails in the whole app too is not the choice's fault, and is reported as it would be there. */
export function failedTrial({ faults, runs }: TrialResult, ofWhole: CheckRun[] | undefined): ExportRun | undefined {
  const known = newFailures(ofWhole).map(({ name }) => name);
  const failing = newFailures(runs).filter(({ name }) => !known.includes(name));
  if (faults.length + failing.length === 0) return undefined;
  return {
    status: "failed",
    detail: "The chosen changes do not work without the others, so nothing was sent. Choose what they build on too.",
    output: [...faults, ...checksText(failing)].join("\n"),
  };
}

export async function failedCommand({ jobs }: Deps, order: CheckRequest): Promise<ExportRun | undefined> {
  const { passed, output } = await jobs.run("check", order);
  if (passed) return undefined;
  const fix_request = `The project's check command fails: ${order.command}\nPlease fix the cause, without weakening the check. Its output:\n\n${output}`;
  return { status: "failed", detail: "Your check command failed, so nothing was exported.", output, fix_request };
}
