/** A busy machine delays a tick a little. A longer gap means that it slept, and nobody was idle. */
const LONGEST_TICK_MS = 5000;

export interface TimeLimits {
  attemptSeconds: number;
  idleSeconds: number;
  graceSeconds: number;
  tokens?: number;
}

export type Impatience = 'timeout' | 'idle' | 'tokens' | 'lingered';

/** What an attempt was doing at one tick. */
export interface Signs {
  active: boolean;
  busy: 'command' | 'rate_limit' | undefined;
  hasFinalResult: boolean;
  /** How many it has used so far. */
  tokens: number;
}

/** Counts an attempt's time against its limits. It is told the time, and reads no clock. */
export class AttemptTimer {
  readonly #limits: TimeLimits;
  #last: number;
  #worked = 0;
  #idle = 0;
  #overspent = 0;
  #lingered: number | undefined;

  constructor(limits: TimeLimits, now: number) {
    this.#limits = limits;
    this.#last = now;
  }

  /** Why the attempt should be ended now, if it should. */
  tick(now: number, { active, busy, hasFinalResult, tokens }: Signs): Impatience | undefined {
    const gap = now - this.#last;
    const seconds = gap > 0 && gap <= LONGEST_TICK_MS ? gap / 1000 : 0;
    this.#last = now;
    if (busy !== 'rate_limit') this.#worked += seconds;
    this.#idle = active || busy ? 0 : this.#idle + seconds;
    this.#lingered = hasFinalResult ? (this.#lingered ?? -seconds) + seconds : undefined;
    // The tokens are paid for, so the agent gets the time to report on them.
    if (tokens >= (this.#limits.tokens ?? Number.POSITIVE_INFINITY) && !busy) this.#overspent += seconds;

    if (this.#lingered !== undefined && this.#lingered >= this.#limits.graceSeconds) return 'lingered';
    if (this.#worked >= this.#limits.attemptSeconds) return 'timeout';
    if (this.#overspent > this.#limits.graceSeconds) return 'tokens';
    return this.#idle >= this.#limits.idleSeconds ? 'idle' : undefined;
  }
}
