const SHORTEST_MS = 250;
const LONGEST_MS = 2000;

/**
 * When the overview is next written. A lone change shows at once; under steady change the writes thin out, since
 * commands read the log and only the user's editor sees the lag.
 */
export class WriteThrottle {
  #gapMs = SHORTEST_MS;
  #lastAt = Number.NEGATIVE_INFINITY;

  dueAt(): number {
    return this.#lastAt + this.#gapMs;
  }

  wrote(now: number): void {
    const isSteady = now - this.#lastAt < 2 * this.#gapMs;
    this.#gapMs = isSteady ? Math.min(this.#gapMs * 1.5, LONGEST_MS) : SHORTEST_MS;
    this.#lastAt = now;
  }
}
