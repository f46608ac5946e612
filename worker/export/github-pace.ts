import * as z from "zod";
import { MINUTE_MS } from "../lib/time.ts";

/** Polling stops at this many remaining calls, to leave some for an export and the user's other tools. */
const SPARE_CALLS = 100;
const MAX_BACKOFF_MS = 60 * MINUTE_MS;

/** These are the times before which GitHub wants no call and no polling, and how often in a row it has refused. */
export const Pace = z.object({
  callAfter: z.number().default(0),
  pollAfter: z.number().default(0),
  refusals: z.number().default(0),
});
export type Pace = z.infer<typeof Pace>;

/** Updates the pace from an answer, as GitHub's page on rate limits prescribes. */
export function keepPace(pace: Pace, { status, headers }: Response, body: string) {
  const number = (name: string) => Number(headers.get(name) ?? Number.NaN);
  const now = Date.now();
  const remaining = number("x-ratelimit-remaining");
  const reset = number("x-ratelimit-reset") * 1_000 || 0;
  const isRefused = status === 429 || (status === 403 && /rate limit/i.test(body));
  if (isRefused) {
    const backoff = Math.min(MINUTE_MS * 2 ** pace.refusals, MAX_BACKOFF_MS);
    pace.callAfter = now + (number("retry-after") * 1_000 || (remaining === 0 && reset > now ? reset - now : backoff));
  }
  pace.refusals = isRefused ? pace.refusals + 1 : 0;
  const interval = now + number("x-poll-interval") * 1_000 || 0;
  pace.pollAfter = Math.max(pace.pollAfter, pace.callAfter, interval, remaining < SPARE_CALLS ? reset : 0);
}
