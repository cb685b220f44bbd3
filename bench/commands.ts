import { inTurns, memoryRow, type Row, ratioRow } from './rows.ts';
import { cost, halfDone, idOf, projectOf, quoted, TASKBUS } from './scratch.ts';

const TIMES = 10;

export async function commands(): Promise<Row[]> {
  return [...(await onPlanOf(1000, 3)), ...(await onPlanOf(10_000, 7, 150))];
}

async function onPlanOf(size: number, most: number, mostMegabytes?: number): Promise<Row[]> {
  const project = projectOf(withHistory(halfDone(size)));
  const taskbus = quoted(TASKBUS);

  const lines = {
    'node -e 0': quoted([process.execPath, '-e', '0']),
    'status --json': `${taskbus} status --json`,
    next: `${taskbus} next`,
    // By turns, so that each one writes.
    set: `${taskbus} set ${idOf(size - 1)} $([ $((i % 2)) = 0 ] && echo Blocked || echo Pending)`,
  };
  const edited = projectOf(withHistory(halfDone(size)));
  cost(edited, `${lines.set}; sed -i s/Measure/Time/ project_overview.json`);
  let peak = 0;
  const measure = (folder: string, line: string) => (): number => {
    const { cpuMs, mb } = cost(folder, line, { times: TIMES });
    peak = Math.max(peak, mb);
    return cpuMs;
  };
  const [node = 0, ...times] = await inTurns(5, [
    ...Object.values(lines).map((line) => measure(project, line)),
    measure(edited, `rm -f .state/run/checked-plan; ${lines['status --json']}`),
  ]);
  const tasks = `${size.toLocaleString('en')} tasks`;
  return [
    ...Object.keys(lines)
      .slice(1)
      .map((name, index) =>
        ratioRow(
          `\`${name}\`, ${tasks} with history and subtasks (CPU)`,
          times[index] ?? 0,
          { name: '`node -e 0`', ms: node },
          most,
        ),
      ),
    ratioRow('The first `status --json` after an edit by hand', times.at(-1) ?? 0, { name: '`node -e 0`', ms: node }),
    ...(mostMegabytes ? [memoryRow(`The most memory of those, ${tasks}`, peak, mostMegabytes)] : []),
  ];
}

/** As runs leave a plan: each finished task has the coordinator's record, and some have a parent. */
export function withHistory(tasks: ReturnType<typeof halfDone>): object[] {
  const record = { attempts: 1, started: 1, last_attempt: 'on1msk-1', writer: 'work', wrote: true, cost_usd: 0.12 };
  const progress = { revision: 3, status: 'Done', ...record, basis: '52eda8cd9355', digests: ['b34fb7f32c69'] };
  return tasks.map((task, index) =>
    task.status === 'Done' ? { ...task, progress, parentTaskId: index % 10 === 9 ? idOf(index - 1) : undefined } : task,
  );
}
