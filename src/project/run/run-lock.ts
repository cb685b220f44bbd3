import { join } from 'node:path';
import type { Layout } from '../../store/layout.ts';
import { lockOwner } from '../../store/lock.ts';

/** Held by the one coordinator of a project. */
export function runLockOf({ run }: Layout): string {
  return join(run, 'coordinator.lock');
}

export function isRunUnderWay(layout: Layout): boolean {
  return lockOwner(runLockOf(layout))?.purpose === 'run';
}
