import { facetOf } from "../storage/stubs.ts";

const POLL_MS = 50;
/** This is long enough for most imports and every restore to end within the request that started them. */
const MAX_WAIT_MS = 10_000;

/** Returns false if the turn is still queued or running after a short wait. */
export async function waitForTurn(sessionId: string, turnId: string): Promise<boolean> {
  const deadline = Date.now() + MAX_WAIT_MS;
  while (await facetOf(sessionId, "chat").isTurnOpen(turnId)) {
    if (Date.now() > deadline) return false;
    await scheduler.wait(POLL_MS);
  }
  return true;
}
