import { join } from 'node:path';
import type { Layout } from '../store/layout.ts';

/** Held by the one coordinator of a project. */
export function runLockOf({ run }: Layout): string {
  return join(run, 'coordinator.lock');
}
