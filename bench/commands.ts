import { inTurns, memoryRow, type Row, ratioRow } from './rows.ts';
import { cost, halfDone, idOf, projectOf, quoted, TASKBUS } from './scratch.ts';

const TIMES = 10;

export async function commands(): Promise<Row[]> {
  return [...(await onPlanOf(1000, 3)), ...(await onPlanOf(10_000, 8, 150))];
}

async function onPlanOf(size: number, most: number, mostMegabytes?: number): Promise<Row[]> {
  const project = projectOf(halfDone(size));
  const taskbus = quoted(TASKBUS);
  const lines = {
    'node -e 0': quoted([process.execPath, '-e', '0']),
    'status --json': `${taskbus} status --json`,
    next: `${taskbus} next`,
    // By turns, so that each one writes.
    set: `${taskbus} set ${idOf(size - 1)} $([ $((i % 2)) = 0 ] && echo Blocked || echo Pending)`,
  };
  let peak = 0;
  const [node = 0, ...times] = await inTurns(
    5,
    Object.values(lines).map((line) => () => {
      const { cpuMs, mb } = cost(project, line, { times: TIMES });
      peak = Math.max(peak, mb);
      return cpuMs;
    }),
  );
  const tasks = `${size.toLocaleString('en')} tasks`;
  return [
    ...Object.keys(lines)
      .slice(1)
      .map((name, index) =>
        ratioRow(`\`${name}\`, ${tasks} (CPU)`, times[index] ?? 0, { name: '`node -e 0`', ms: node }, most),
      ),
    ...(mostMegabytes ? [memoryRow(`The most memory of those, ${tasks}`, peak, mostMegabytes)] : []),
  ];
}
