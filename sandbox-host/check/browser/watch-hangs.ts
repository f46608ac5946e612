import { setTimeout } from "node:timers/promises";
import type { CDPSession } from "playwright-core";
import { TimeoutError, withTimeout } from "../../sandbox/waiting.ts";
import { askServer, type Visit } from "./app-client.ts";
import type { PageActivity } from "./page-activity.ts";

const POLL_MS = 500;
/** A page that waits this many times the limit, though it computes nothing, is stuck in another way. */
const STUCK_FACTOR = 6;

/**
 * Waits for something that needs the page's thread, and rejects with `TimeoutError` if a script keeps that to itself.
 * It counts the thread's own time, so a crowded machine does not look like an endless loop.
 */
export function unlessFrozen<Result>(work: Promise<Result>, devtools: CDPSession, { timeouts, signal }: Visit) {
  const over = new AbortController();
  // Chromium answers this one even while a script runs.
  const threadMs = async () =>
    1_000 *
    ((await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime")?.value ?? 0);
  async function watch(): Promise<never> {
    for (let first: number | undefined; ; ) {
      await setTimeout(POLL_MS, undefined, { signal: over.signal });
      const spent = await threadMs();
      first ??= spent;
      if (spent - first > timeouts.frozenMs - POLL_MS) throw new TimeoutError("The page's script does not yield");
    }
  }
  return withTimeout(STUCK_FACTOR * timeouts.frozenMs, Promise.race([work, watch()]), signal).finally(() =>
    over.abort(),
  );
}

/** Resolves if the server's own thread stops answering. One that is merely slow to build a page still answers. */
export async function whenServerHangs(visit: Visit, activity: PageActivity, over: AbortSignal): Promise<void> {
  for (;;) {
    await setTimeout(2 * POLL_MS, undefined, { signal: over });
    if (!activity.isWaiting) continue;
    activity.serverAnswers = false;
    const failure = await withTimeout(visit.timeouts.serverMs, askServer({ ...visit, signal: over }, "ping")).catch(
      (error) => error,
    );
    if (failure instanceof TimeoutError) return;
    activity.serverAnswers = true;
  }
}
