// A pending timer would keep the calling object from hibernating, so these helpers cancel their timers.

/** Resolves with undefined if the work takes longer than `ms`. The work is not cancelled. */
export function waitAtMost<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  const waiting = new AbortController();
  const late = scheduler.wait(ms, waiting).catch(() => {});
  return Promise.race([work, late.then(() => undefined)]).finally(() => waiting.abort());
}

export async function withTimeout<Result>(ms: number, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), ms);
  try {
    return await work(timeout.signal);
  } finally {
    clearTimeout(timer);
  }
}
