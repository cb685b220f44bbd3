import { setTimeout as delay } from 'node:timers/promises';

export const STILL_WORKING = Symbol('still working');

/**
 * Clients give a call up after about a minute, and checks may take much longer. So a call waits only so long, its work
 * goes on, and the next call with the same key takes up the wait.
 */
export class SlowCalls {
  readonly #patienceMs: number;
  readonly #left = new Map<string, Promise<unknown>>();

  constructor(patienceMs: number) {
    this.#patienceMs = patienceMs;
  }

  /** `givenUp`: the client no longer listens, so the answer is kept for its next call. */
  async wait<T>(key: string, start: () => Promise<T>, givenUp: AbortSignal): Promise<T | typeof STILL_WORKING> {
    const work = (this.#left.get(key) as Promise<T> | undefined) ?? start();
    this.#left.delete(key);
    const answered = new AbortController();
    const leave = (): void => answered.abort();
    givenUp.addEventListener('abort', leave);
    const patience = delay(this.#patienceMs, undefined, { signal: answered.signal }).catch(() => {});
    try {
      const first = await Promise.race([work, patience.then((): typeof STILL_WORKING => STILL_WORKING)]);
      if (first === STILL_WORKING || givenUp.aborted) this.#left.set(key, work);
      return first;
    } finally {
      leave();
    }
  }

  /** Drops an answer that nobody came back for, once it no longer fits the next call. */
  forget(key: string): void {
    this.#left.delete(key);
  }
}
