import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { inTurns, median, memoryRow, type Row, ratioRow } from './rows.ts';
import { cost, folderWith, projectOf, quoted, REPORT, run, TASKBUS, taskOf } from './scratch.ts';

const JOBS = 8;
const RUN = [...TASKBUS, 'run', '--in-place', '--jobs', String(JOBS)];
const BARE_LOOP = [process.execPath, fileURLToPath(new URL('bare-loop.mjs', import.meta.url))];

const range = (size: number): number[] => [...Array(size).keys()];

export async function throughput(): Promise<Row[]> {
  const instant = (size: number) => cost(projectOf(range(size).map((index) => taskOf(index))), quoted(RUN));
  const recipe = `TASKBUS_TASK_ID=$@ TASKBUS_RESULT=$@.json; ${REPORT.replaceAll('$', '$$$$')}`;
  const Makefile = `all: ${range(1000).join(' ')}\n${range(1000).join(' ')}:\n\t@${recipe}\n`;
  const [ours = 0, bare = 0, make = 0] = await inTurns(3, [
    () => instant(1000).ms,
    () => cost(folderWith({}), quoted([...BARE_LOOP, '1000', String(JOBS), REPORT])).ms,
    () => cost(folderWith({ Makefile }), `make -j${JOBS}`).ms,
  ]);
  const large = instant(10_000);
  const what = '1,000 instant `sh` tasks, in place, `--jobs 8`';
  return [
    ratioRow(what, ours, { name: 'a bare execa loop', ms: bare }, 2),
    ratioRow('The same', ours, { name: '`make -j8`', ms: make }),
    ratioRow('10,000 such tasks', large.ms, { name: 'the 1,000', ms: ours }, 12),
    memoryRow('Their memory', large.mb, 300),
  ];
}

export async function schedule(): Promise<Row[]> {
  const dice = fc.sample(fc.nat(), { seed: 9, numRuns: 1000, unbiased: true });
  const roll = (sides: number): number => (dice.pop() ?? 0) % sides;
  const nodes = range(200).map((index) => ({
    ms: 200 + roll(1801),
    after: [...new Set(range(index === 0 ? 0 : roll(4)).map(() => roll(index)))],
  }));
  const finishes: number[] = [];
  for (const { ms, after } of nodes) finishes.push(ms + Math.max(0, ...after.map((other) => finishes[other] ?? 0)));
  const bound = Math.max(...finishes, nodes.reduce((sum, { ms }) => sum + ms, 0) / JOBS);
  const tasks = nodes.map(({ ms, after }, index) => {
    const task = taskOf(index, after);
    return { ...task, delegation_details: { ...task.delegation_details, estimated_minutes: Math.ceil(ms / 100) } };
  });
  const seconds = Object.fromEntries(nodes.map(({ ms }, index) => [`seconds/${index}`, `${ms / 1000}\n`]));
  const project = projectOf(tasks, `read s < seconds/\${TASKBUS_TASK_ID##*_}; sleep $s; ${REPORT}`, seconds);
  const what = '200 tasks of 0.2 to 2 s in a random graph, `--jobs 8`';
  return [
    ratioRow(what, cost(project, quoted(RUN)).ms, { name: 'the larger of longest path and work ÷ 8', ms: bound }, 1.1),
  ];
}

/** Each agent of a chain notes the time as its first and its last act. */
export async function handOver(): Promise<Row[]> {
  const [size, script] = [200, `date +%s%N >> times; ${REPORT}; date +%s%N >> times`];
  const gapIn = (folder: string, command: string[]): number => {
    run(folder, command);
    const times = readFileSync(join(folder, 'times'), 'utf8').trim().split('\n').map(BigInt);
    return median(
      range(size - 1).map((index) => Number((times[2 * index + 2] ?? 0n) - (times[2 * index + 1] ?? 0n)) / 1e6),
    );
  };
  const chain = range(size).map((index) => taskOf(index, index === 0 ? [] : [index - 1]));
  const [ours = 0, bare = 0] = await inTurns(3, [
    () => gapIn(projectOf(chain, script), RUN),
    () => gapIn(folderWith({}), [...BARE_LOOP, String(size), '1', script]),
  ]);
  return [
    ratioRow("From an agent's exit to its dependent's start (median)", ours, { name: 'the execa loop', ms: bare }, 3),
  ];
}
