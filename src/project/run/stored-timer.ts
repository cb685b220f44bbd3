import { join } from 'node:path';
import { makeFolder } from '../../platform/files.ts';
import { readScratch, writeScratch } from '../../store/attempt-files.ts';
import type { Layout } from '../../store/layout.ts';

/** This timer is kept on disk, so it outlives the run. A new timer is first due after `firstMs`. */
export function storedTimer(
  layout: Layout,
  name: string,
  periodMs: number,
  firstMs = 0,
): { dueAt(): number; reset(ms?: number): void } {
  const folder = join(layout.run, 'timers');
  const path = join(folder, `${name.replace(/[^\w-]/g, '_')}.json`);
  // The period may have been shortened since.
  let due = Math.min(Date.parse(readScratch<{ not_before: string }>(path)?.not_before ?? ''), Date.now() + periodMs);
  const reset = (ms = periodMs): void => {
    due = Date.now() + ms;
    makeFolder(folder);
    writeScratch(path, JSON.stringify({ not_before: new Date(due).toISOString() }));
  };
  if (Number.isNaN(due)) reset(firstMs);
  return { dueAt: () => due, reset };
}
