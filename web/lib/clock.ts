export type Cancel = () => void;

export interface Clock {
  now(): number;
  after(delayMs: number, run: () => void): Cancel;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(delayMs, run) {
    const timeout = setTimeout(run, delayMs);
    return () => clearTimeout(timeout);
  },
};

/** Holds at most one pending call: setting it again replaces the earlier one. */
export class Timer {
  readonly #clock: Clock;
  #cancel: Cancel | null = null;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get isSet() {
    return this.#cancel !== null;
  }

  set(delayMs: number, run: () => void) {
    this.clear();
    this.#cancel = this.#clock.after(delayMs, () => {
      this.#cancel = null;
      run();
    });
  }

  repeat(intervalMs: number, run: () => void) {
    this.set(intervalMs, () => {
      this.repeat(intervalMs, run);
      run();
    });
  }

  clear() {
    this.#cancel?.();
    this.#cancel = null;
  }
}
