const TICK_MS = 1000;
// A busy machine delays a tick a little. A longer gap means that it slept, or that this process was stopped.
const LONGEST_TICK_MS = 5000;

/** Calls `expire` once the machine has been awake for `ms`. Returns the function that cancels it. */
export function awakeTimeout(ms: number, expire: () => void): () => void {
  let left = ms;
  let last = Date.now();
  let timer = setTimeout(tick, Math.min(left, TICK_MS));

  function tick(): void {
    const passed = Date.now() - last;
    last += passed;
    if (passed > 0 && passed <= LONGEST_TICK_MS) left -= passed;
    if (left <= 0) expire();
    else timer = setTimeout(tick, Math.min(left, TICK_MS));
  }

  return () => clearTimeout(timer);
}
