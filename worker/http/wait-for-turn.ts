import { facetOf } from "../storage/stubs.ts";

const POLL_MS = 50;
/** Enough for most imports and every restore to succeed or be refused within the request that asked. */
const MAX_WAIT_MS = 10_000;

/** False when the turn is still queued or running after a short wait. */
export async function waitForTurn(sessionId: string, turnId: string): Promise<boolean> {
  const deadline = Date.now() + MAX_WAIT_MS;
  while (await facetOf(sessionId, "chat").isTurnOpen(turnId)) {
    if (Date.now() > deadline) return false;
    await scheduler.wait(POLL_MS);
  }
  return true;
}
