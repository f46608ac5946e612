/** A visible tab sends a keep-awake every 30 seconds. */
const WATCHED_FOR_MS = 45_000;

/** Tracks how long a session has gone unused, and holds the timer that puts it to sleep. */
export class Idleness {
  lastUsedAt = Date.now();
  private lastWatchedAt = 0;
  private readonly isBusy: () => boolean;
  private readonly timer: NodeJS.Timeout;

  constructor(limitMs: number, isBusy: () => boolean, onIdle: () => void) {
    this.isBusy = isBusy;
    this.timer = setInterval(() => isBusy() || onIdle(), limitMs);
  }

  /** Tells whether the session may sleep early, to make room for another. */
  canYield(evenIfWatched: boolean): boolean {
    return !this.isBusy() && (evenIfWatched || !this.isWatched);
  }

  get isWatched(): boolean {
    return Date.now() - this.lastWatchedAt <= WATCHED_FOR_MS;
  }

  touch(isWatched = false) {
    this.lastUsedAt = Date.now();
    if (isWatched) this.lastWatchedAt = this.lastUsedAt;
    this.timer.refresh();
  }

  stop() {
    clearInterval(this.timer);
  }
}
