import type { FailureReason, FallbackReason } from "../worker/protocol/host/turns.ts";

const MAX_DETAIL_CHARS = 300;

/** Ends a turn for a reason that the user can be told. */
export class TurnFailure extends Error {
  readonly reason: FailureReason;
  readonly detail: string | undefined;
  miss: FallbackReason | undefined;

  constructor(reason: FailureReason, detail?: string) {
    super(reason);
    this.reason = reason;
    this.detail = detail?.slice(0, MAX_DETAIL_CHARS).toWellFormed();
  }
}
