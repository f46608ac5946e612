import type { FixRequest } from "../../worker/protocol/fix-request.ts";

/** What the preview's buttons may do outside the preview. */
export interface PreviewActions {
  turnIsRunning: boolean;
  sendFix(request: FixRequest): void;
  /** Absent for the starter and the demo, which need no setting up. */
  setUp: (() => void) | undefined;
  openSettings(): void;
}
