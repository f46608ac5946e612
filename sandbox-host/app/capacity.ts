type Holder = { readonly isInUse: boolean; stop(): Promise<void> };

/** Counts a host's places. Each live session takes one, and so does each twin while it runs. */
export class Capacity {
  sessions = 0;
  /** The twin that has run longest comes first. */
  readonly twins = new Set<Holder>();
  private readonly limit: number;

  constructor(limit: number) {
    this.limit = limit;
  }

  get load(): number {
    return Math.min(1, (this.sessions + this.twins.size) / this.limit);
  }

  get isFull(): boolean {
    return this.load === 1;
  }

  /** Ends twins that nobody is using until a place is free, since that costs their users only a start. */
  async endIdleTwins() {
    for (const twin of this.twins) if (this.isFull && !twin.isInUse) await twin.stop();
  }
}
