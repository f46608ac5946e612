import type { Fault } from "./baseline.ts";
import type { VisitOptions } from "./page-visit.ts";
import type { Proof } from "./proof.ts";
import type { TestOutcome } from "./tests/turn-tests.ts";
import type { WalkVisit } from "./walk.ts";

/**
 * A `request` must be shown to do what it asks. An `edit` of words or looks was made by a rule. A `merge` takes out or
 * brings in whole versions, and so may outdate tests that nobody is there to replace. A `restore` was seen before.
 */
export type Purpose = "request" | "edit" | "merge" | "restore";

/** Everything that a verdict rests on. */
export type Findings = {
  visits: WalkVisit[];
  tests: TestOutcome[];
  faults: Fault[];
  /** These are new too, but do not set the change aside. */
  warnings: Fault[];
  proof: Proof;
  /** New in the user's own preview, though the check itself met none. */
  previewErrors: string[];
  wasRunning: boolean;
  purpose: Purpose;
  request: string;
  links: string[];
  options: VisitOptions;
  redact(text: string): string;
};
