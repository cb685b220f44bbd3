const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Lets a loop sleep until something happens. A ring while it is awake is remembered. */
export class WakeSignal {
  #rung = false;
  #resolve: (() => void) | undefined;

  readonly ring = (): void => {
    this.#rung = true;
    this.#resolve?.();
  };

  /** Returns after what else is pending in this turn of the event loop, so that events come in batches. */
  async sleep(until: number | undefined): Promise<void> {
    if (!this.#rung) {
      const timer =
        until === undefined
          ? undefined
          : setTimeout(this.ring, Math.min(Math.max(0, until - Date.now()), LONGEST_TIMER_MS));
      await new Promise<void>((resolve) => {
        this.#resolve = resolve;
      });
      clearTimeout(timer);
    }
    await new Promise((resolve) => setImmediate(resolve));
    this.#rung = false;
  }
}
