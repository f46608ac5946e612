import type { FixRequest } from "../../worker/protocol/common/fix-request.ts";

/** The preview's buttons may take these actions outside the preview. */
export interface PreviewActions {
  turnIsRunning: boolean;
  sendFix(request: FixRequest): void;
  /** This is absent for the starter and the demo, which need no setting up. */
  setUp: (() => void) | undefined;
  openTests(): void;
  openSettings(): void;
}
