import { TaskbusError } from '../../base/problem.ts';
import type { PeriodicJob } from '../../coordinator/background-tasks.ts';
import type { ActiveRun } from '../../project/features.ts';
import { storedTimer } from '../../project/run/stored-timer.ts';
import { syncGitHub, syncNotes } from './sync.ts';

const PERIOD_MS = 5 * 60 * 1000;

/** Syncs with GitHub under `--watch`. A failure is reported once, and never ends the run. */
export function watchGitHub({ context, signal }: ActiveRun): PeriodicJob {
  const { layout, catalog, emit, notice } = context;
  const timer = storedTimer(layout, 'github', PERIOD_MS);
  let said: string[] = [];
  const say = (texts: string[]): void => {
    for (const text of texts) if (!said.includes(text) && !signal.aborted) notice(text);
    said = texts;
  };
  return {
    dueAt: timer.dueAt,
    async run() {
      timer.reset();
      try {
        const sync = await syncGitHub(layout, catalog, { emit, signal });
        say([...syncNotes(sync), ...sync.notes]);
        return sync.added.map(({ taskId }) => taskId);
      } catch (error) {
        if (!(error instanceof TaskbusError)) throw error;
        say([error.message]);
        return [];
      }
    },
  };
}
