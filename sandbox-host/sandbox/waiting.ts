export class TimeoutError extends Error {}

/** Stops waiting for the work, which itself goes on, as soon as the signal aborts. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/** Waits as `unlessAborted` does, and also rejects with `TimeoutError` once the time is up. */
export function withTimeout<Result>(ms: number, work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  const timeout = Promise.withResolvers<never>();
  const timer = setTimeout(() => timeout.reject(new TimeoutError(`No answer within ${ms} ms`)), Math.max(ms, 0));
  return unlessAborted(Promise.race([work, timeout.promise]), signal).finally(() => clearTimeout(timer));
}
