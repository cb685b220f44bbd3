import { statSync } from 'node:fs';
import type { Layout } from '../store/layout.ts';

// Changing V8's flags invalidates the cached bytecode of chunks that load later, so it is done only where it pays.
const LARGE_PLAN_BYTES = 1_000_000;
const START_UP_MS = 2000;

/**
 * Turns off optimisation for a single pass over a large plan, which ends before optimised code would pay off.
 * That takes 16% off `status` on 10,000 tasks (`npm run bench -- tuning`).
 */
export function forOnePass(layout: Layout): Layout {
  const bytes = statSync(layout.overview, { throwIfNoEntry: false })?.size ?? 0;
  if (bytes > LARGE_PLAN_BYTES) setFlags('--no-opt --no-incremental-marking --no-parallel-scavenge');
  return layout;
}

/**
 * V8 would let the heap grow to four times what is live, and that memory is better left to the agents.
 * A run of 10,000 tasks peaks at 242 MB, and at 326 MB without this (`npm run bench -- tuning`).
 */
export function forLongRun(): void {
  setTimeout(() => setFlags('--heap-growing-percent=100'), START_UP_MS).unref();
}

function setFlags(flags: string): void {
  process.getBuiltinModule('node:v8').setFlagsFromString(flags);
}
