import { setTimeout as delay } from 'node:timers/promises';

export const STILL_WORKING = Symbol('still working');

/**
 * Clients time out after about a minute, and checks may take much longer. So a call waits only for a while, its work
 * continues, and the next call with the same key resumes the wait.
 */
export class SlowCalls {
  readonly #waitMs: number;
  readonly #pending = new Map<string, Promise<unknown>>();

  constructor(waitMs: number) {
    this.#waitMs = waitMs;
  }

  /** If the client cancels the call, the answer is kept for its next one. */
  async wait<T>(key: string, start: () => Promise<T>, cancelled: AbortSignal): Promise<T | typeof STILL_WORKING> {
    const work = (this.#pending.get(key) as Promise<T> | undefined) ?? start();
    this.#pending.delete(key);
    const answered = new AbortController();
    const stopWaiting = (): void => answered.abort();
    cancelled.addEventListener('abort', stopWaiting);
    const timeout = delay(this.#waitMs, undefined, { signal: answered.signal }).catch(() => {});
    try {
      const first = await Promise.race([work, timeout.then((): typeof STILL_WORKING => STILL_WORKING)]);
      if (first === STILL_WORKING || cancelled.aborted) this.#pending.set(key, work);
      return first;
    } finally {
      stopWaiting();
    }
  }

  /** Drops an answer that nobody came back for, once it no longer fits the next call. */
  forget(key: string): void {
    this.#pending.delete(key);
  }
}
