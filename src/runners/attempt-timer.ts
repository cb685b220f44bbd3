/** A gap between ticks that is longer than this means that the machine slept, so it counts against no limit. */
const LONGEST_TICK_MS = 5000;

export interface TimeLimits {
  attemptSeconds: number;
  idleSeconds: number;
  graceSeconds: number;
  tokens?: number;
}

export type LimitReached = 'timeout' | 'idle' | 'tokens' | 'lingered';

/** What an attempt was doing at one tick. */
export interface AttemptActivity {
  active: boolean;
  busy: 'command' | 'rate_limit' | undefined;
  hasFinalResult: boolean;
  /** The tokens used so far. */
  tokens: number;
}

/** Counts an attempt's time against its limits. The caller passes in the time. */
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

  /** Returns the limit that the attempt has reached, if any. */
  tick(now: number, { active, busy, hasFinalResult, tokens }: AttemptActivity): LimitReached | undefined {
    const gap = now - this.#last;
    const seconds = gap > 0 && gap <= LONGEST_TICK_MS ? gap / 1000 : 0;
    this.#last = now;
    if (busy !== 'rate_limit') this.#worked += seconds;
    this.#idle = active || busy ? 0 : this.#idle + seconds;
    this.#lingered = hasFinalResult ? (this.#lingered ?? -seconds) + seconds : undefined;
    // Those tokens are already paid for, so the agent gets a grace period to write its result.
    if (tokens >= (this.#limits.tokens ?? Number.POSITIVE_INFINITY) && !busy) this.#overspent += seconds;

    if (this.#lingered !== undefined && this.#lingered >= this.#limits.graceSeconds) return 'lingered';
    if (this.#worked >= this.#limits.attemptSeconds) return 'timeout';
    if (this.#overspent > this.#limits.graceSeconds) return 'tokens';
    return this.#idle >= this.#limits.idleSeconds ? 'idle' : undefined;
  }
}
