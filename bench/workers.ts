import assert from 'node:assert/strict';
import { farm } from '../test/support/farm.ts';
import { task } from '../test/support/rig.ts';
import { type Row, timeText } from './rows.ts';

const JOBS_PER_WORKER = 2;
/** Twice the slots of three workers, so that a job is waiting whenever one comes free. */
const COORDINATOR_JOBS = 12;
const AGENT = `sleep 1; echo done > "$TASKBUS_TASK_ID.txt"; printf '{"taskId":"%s","status":"Done"}' "$TASKBUS_TASK_ID" > "$TASKBUS_RESULT"`;

const TASKS = 90;

/** Redis, the remote and the workers all share this machine. */
export async function workers(): Promise<Row[]> {
  const [one, three] = [await secondsWith(1, TASKS), await secondsWith(3, TASKS)];
  return [
    {
      what: `${TASKS} tasks of 1 s, landed through three workers of 2 jobs`,
      measured: timeText(three * 1000),
      baseline: `one worker: ${timeText(one * 1000)}`,
      result: `${(one / three).toFixed(2)}× as fast`,
      target: '≥ 2.5×',
      met: one / three >= 2.5,
    },
  ];
}

async function secondsWith(workerCount: number, count: number): Promise<number> {
  const ids = Array.from({ length: count }, (_, index) => `task-${String(index).padStart(3, '0')}`);
  const description = 'Wait for a second, and write one file. '.repeat(6);
  const cleanUps: (() => unknown)[] = [];
  try {
    const { project, startWorker, landed } = await farm(
      { after: (cleanUp: () => unknown) => cleanUps.push(cleanUp) },
      {
        tasks: ids.map((id) => task(id, { description })),
        config: { jobs: COORDINATOR_JOBS, runners: { sleeper: { command: AGENT } } },
      },
    );
    for (let number = 1; number <= workerCount; number++)
      await startWorker(`worker-${number}`, { jobs: JOBS_PER_WORKER, runner: 'sleeper' });
    const start = performance.now();
    await project.exits(0, 'run');
    const seconds = (performance.now() - start) / 1000;
    assert.deepEqual(landed(), ids);
    return seconds;
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
