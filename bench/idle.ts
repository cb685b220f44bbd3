import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Row } from './rows.ts';
import { CLEAN_ENV, projectOf, TASKBUS, taskOf } from './scratch.ts';

const SETTLE_SECONDS = 10;
const WATCH_SECONDS = 30;
const TICKS_A_SECOND = 100;

export async function idle(): Promise<Row[]> {
  const tasks = Array.from({ length: 10_000 }, (_, index) => taskOf(index, [], 'Done'));
  const results = tasks.map(({ taskId }) => [
    `.state/tasks/${taskId.replaceAll(':', '#')}.json`,
    JSON.stringify({ taskId, status: 'Done' }),
  ]);
  const [node = '', ...args] = [...TASKBUS, 'run', '--watch'];
  const cwd = projectOf(tasks, undefined, Object.fromEntries(results));
  const child = spawn(node, args, { cwd, env: CLEAN_ENV, stdio: 'ignore' });
  const exited = once(child, 'exit');
  const cpuSeconds = (): number => {
    const [user, system] = readFileSync(`/proc/${child.pid}/stat`, 'utf8')
      .replace(/^.*\) /, '')
      .split(' ')
      .slice(11);
    return (Number(user) + Number(system)) / TICKS_A_SECOND;
  };
  try {
    await sleep(SETTLE_SECONDS * 1000);
    const before = cpuSeconds();
    await sleep(WATCH_SECONDS * 1000);
    const percent = ((cpuSeconds() - before) / WATCH_SECONDS) * 100;
    const what = 'An idle `run --watch` on 10,000 tasks';
    return [{ what, measured: `${percent.toFixed(2)}% of a core`, target: '< 1%', met: percent < 1 }];
  } finally {
    child.kill();
    await exited;
  }
}
