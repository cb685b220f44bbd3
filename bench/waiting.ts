import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startModelServer } from '../src/demo/model-server.ts';
import { type Row, ratioRow, timeText } from './rows.ts';
import { CLEAN_ENV, committed, folderWith, idOf, run, TASKBUS, taskOf } from './scratch.ts';

const PARTS = ['cart', 'login', 'help'].map((part) => ({ description: `Build the ${part} page` }));

/** Triage takes 1 s, planning 5 s and validation 4 s. A coder writes a file, and in the task $BROKEN first one that the check refuses. */
function agent(route: string, coderSeconds: number): string {
  const says = (fields: object): string =>
    `printf '{"taskId":"%s",%s' "$TASKBUS_TASK_ID" '${JSON.stringify({ status: 'Done', ...fields }).slice(1)}' > "$TASKBUS_RESULT"`;
  return `case $TASKBUS_MODE in
workflow-coordinator) sleep 1; ${says({ outcome: route, summary: 'Build it' })};;
strategic-planner) sleep 5; ${says({ planned_subtasks: PARTS })};;
coder-monk) sleep ${coderSeconds}; echo made > "made-\${TASKBUS_TASK_ID%%:*}"
  if [ -e broken ]; then rm broken; elif [ "$TASKBUS_TASK_ID" = "$BROKEN" ]; then touch broken; fi; ${says({})};;
guardian-validator) if [ "$TASKBUS_STEP" = validate ]; then sleep 4; ${says({ outcome: 'validated' })}
  else ${says({ outcome: 'approved' })}; fi;;
*) ${says({ outcome: 'approved' })};;
esac`;
}

function projectWith(config: object, script?: string, tasks: object[] = []): string {
  const runner = script && { runner: 'sh', runners: { sh: { command: ['sh', '-c', script] } } };
  return committed(
    folderWith({ 'project_overview.json': { tasks }, '.state/config.yaml': { ...runner, sandbox: 'off', ...config } }),
  );
}

/** How long a run takes, and how long until it first says what it is doing. */
async function timedRun(cwd: string, words: string[], env: object = {}): Promise<{ ms: number; firstMs: number }> {
  const [node = '', ...args] = [...TASKBUS, 'run', '--json', '--yes', ...words];
  const start = performance.now();
  const child = spawn(node, args, { cwd, env: { ...CLEAN_ENV, ...env }, stdio: ['ignore', 'pipe', 'inherit'] });
  let firstMs = 0;
  child.stdout.on('data', (lines) => {
    if (/"type":"(phase|attempt_started)"/.test(String(lines))) firstMs ||= performance.now() - start;
  });
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`taskbus run exited with ${code}.`);
  return { ms: performance.now() - start, firstMs };
}

export async function waiting(): Promise<Row[]> {
  const planned = await timedRun(projectWith({ setup: 'sleep 6', checks: { test: 'sleep 5' } }, agent('plan', 5)), [
    'Build three pages',
  ]);

  const runs = join(folderWith({}), 'runs');
  const used = projectWith(
    { setup: 'sleep 2', checks: { test: `sleep 4; [ ! -e made-020 ] || echo >> ${runs}` } },
    agent('code', 4),
  );
  await timedRun(used, ['Build the cart page']);
  run(used, ['sh', '-c', 'echo mine > mine && git add mine && git commit -qm Mine']);
  const small = await timedRun(used, ['Build the login page']);
  const suiteRuns = readFileSync(runs).length;
  run(used, [...TASKBUS, 'add', 'Build the help page', '--flow', 'validated']);
  const validated = await timedRun(used, []);

  const path = (seconds: number) => ({ name: 'its longest unavoidable path', ms: seconds * 1000 });
  return [
    ratioRow(
      'A planned request of three parallel tasks, first run, with slow setup and checks',
      planned.ms,
      path(16),
      1.25,
    ),
    ratioRow("A small change, after a commit of the user's", small.ms, path(9), 1.25),
    ratioRow('A task that is checked and validated', validated.ms, path(8), 1.25),
    {
      what: 'Suite runs on the change of a task that passes and edits no harness',
      measured: String(suiteRuns),
      target: '1',
      met: suiteRuns === 1,
    },
    {
      what: 'From `run` to the first line that says what is happening',
      measured: timeText(planned.firstMs),
      target: '≤ 1 s',
      met: planned.firstMs <= 1000,
    },
    ...(await requestSizes()),
  ];
}

async function requestSizes(): Promise<Row[]> {
  const finish = (input: object) => ({ calls: [{ name: 'finish', input: { status: 'Done', ...input } }] });
  const server = await startModelServer(({ tools, turn }) => {
    if (!tools.includes('write')) return finish({ outcome: 'code', summary: 'Add a line' });
    return turn === 0 ? { calls: [{ name: 'write', input: { path: 'README.md', content: 'A line\n' } }] } : finish({});
  });
  const env = { ANTHROPIC_BASE_URL: server.url, ANTHROPIC_API_KEY: 'dummy-key' };
  await timedRun(projectWith({}), ['Add a line to the README'], env).finally(server.close);
  return Object.entries({ "Triage's request": 6000, "A coder's first request, in an empty project": 11_000 }).map(
    ([what, most], index) => {
      const { length } = JSON.stringify(server.requests[index]?.body);
      return {
        what,
        measured: `${length.toLocaleString('en')} characters`,
        target: `≤ ${most.toLocaleString('en')}`,
        met: length <= most,
      };
    },
  );
}

/** The broken task passes at its second attempt. */
export async function broken(): Promise<Row[]> {
  const tasks = Array.from({ length: 30 }, (_, index) => taskOf(index));
  const timeWith = async (BROKEN: string): Promise<number> => {
    const project = projectWith(
      { checks: { test: 'sleep 5; test ! -e broken' }, retry: { backoff_seconds: 0 } },
      agent('code', 3),
      tasks,
    );
    return (await timedRun(project, ['--jobs', '8'], { BROKEN })).ms;
  };
  const baseline = { name: 'the same, none broken', ms: await timeWith('') };
  return [
    ratioRow(
      '30 tasks at `--jobs 8`, with 3 s agents and a 5 s check, one of them broken',
      await timeWith(idOf(12)),
      baseline,
      1.5,
    ),
  ];
}
