import { useEffect, useState } from "react";
import { systemClock, Timer } from "../lib/clock.ts";

/** Returns the current time, updated at this interval. */
export function useNow(intervalMs: number): number {
  const [now, setNow] = useState(systemClock.now);
  useEffect(() => {
    const tick = new Timer(systemClock);
    tick.repeat(intervalMs, () => setNow(systemClock.now()));
    return () => tick.clear();
  }, [intervalMs]);
  return now;
}
