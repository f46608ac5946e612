import type { Work, WorkState } from "../../worker/protocol/api/apps.ts";
import type { Tone } from "../ui/tone.ts";

export const STATES: Record<WorkState, { tone: Tone; label: string }> = {
  draft: { tone: "neutral", label: "Draft" },
  in_review: { tone: "accent", label: "In review" },
  pull_request_open: { tone: "accent", label: "Pull request open" },
  merged: { tone: "good", label: "Merged" },
};

export const DECISIONS: Record<NonNullable<Work["decision"]>, { tone: Tone; label: string }> = {
  approved: { tone: "good", label: "Approved" },
  changes_requested: { tone: "warn", label: "Changes asked for" },
};

const MAX_FILES_NAMED = 2;

export function describeOverlap({ title, files }: Work["overlaps"][number]): string {
  const more = files.length > MAX_FILES_NAMED ? " and more" : "";
  return `“${title}” also changes ${files.slice(0, MAX_FILES_NAMED).join(", ")}${more}.`;
}
