import { statSync } from 'node:fs';
import type { Layout } from '../store/layout.ts';

// A change of V8's flags voids the bytecode kept for what is loaded later, so each waits until it is worth that.
const LARGE_PLAN_BYTES = 1_000_000;
const SETTLED_MS = 2000;

/** A command that passes over a large plan once has ended before optimised code or a full collection would pay. */
export function forOnePass(layout: Layout): Layout {
  const bytes = statSync(layout.overview, { throwIfNoEntry: false })?.size ?? 0;
  if (bytes > LARGE_PLAN_BYTES) setFlags('--no-opt --no-incremental-marking --no-parallel-scavenge');
  return layout;
}

/** V8 would let the heap grow to four times what is live, and that memory is better left to the agents. */
export function forLongRun(): void {
  setTimeout(() => setFlags('--heap-growing-percent=100'), SETTLED_MS).unref();
}

function setFlags(flags: string): void {
  process.getBuiltinModule('node:v8').setFlagsFromString(flags);
}
