import type { StartPhase } from "../../worker/protocol/api/preview.ts";
import { countOf } from "../lib/format.ts";

type PhaseName = StartPhase["name"];

const ORDER: PhaseName[] = ["fetching", "installing", "building", "starting"];
const LABELS: Record<PhaseName, string> = {
  fetching: "Fetching the project",
  installing: "Installing packages",
  building: "Building the app",
  starting: "Starting the app",
};

interface StartStep {
  label: string;
  state: "done" | "current" | "ahead";
  /** This is null for a step that has not started. */
  elapsedMs: number | null;
}

/** Adds a phase to those of this start. A return to an earlier phase means that the start has begun again. */
export function withPhase(seen: readonly StartPhase[], phase: StartPhase | undefined): StartPhase[] {
  if (!phase) return [];
  return [...seen.filter(({ name }) => ORDER.indexOf(name) < ORDER.indexOf(phase.name)), phase];
}

/** Many apps need no install or build, so only the last step is shown before it begins. */
export function startSteps(phases: readonly StartPhase[], waitedMs: number, now: number): StartStep[] {
  const steps = phases.map(({ name, started_at }, index): StartStep => {
    const next = phases[index + 1];
    const elapsedMs = (next ? Date.parse(next.started_at) : now) - Date.parse(started_at);
    return { label: LABELS[name], state: next ? "done" : "current", elapsedMs };
  });
  if (steps.length === 0) steps.push({ label: "Getting ready", state: "current", elapsedMs: waitedMs });
  if (phases.at(-1)?.name !== "starting") steps.push({ label: LABELS.starting, state: "ahead", elapsedMs: null });
  return steps;
}

export function timeLimitOf({ started_at, deadline_at }: StartPhase): string {
  const seconds = Math.round((Date.parse(deadline_at) - Date.parse(started_at)) / 1_000);
  return `Time limit: ${seconds < 120 ? countOf(seconds, "second") : countOf(Math.round(seconds / 60), "minute")}`;
}
