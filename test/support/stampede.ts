import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { packageFile } from '../../src/platform/package-files.ts';
import { HOLD, rig, task } from './rig.ts';

const EACH = 25;

/** 50 `set` and `add` processes at once, all of which find the lock of a killed writer. */
export async function stampede(t, { besideRun }) {
  const ids = Array.from({ length: EACH }, (_, index) => `old-${String(index).padStart(2, '0')}`);
  const tasks = [task('gate'), ...ids.map((id) => task(id, { dependencies: ['gate'] }))];
  const report = 'printf \'{"taskId":"%s","status":"Done"}\' "$TASKBUS_TASK_ID" > "$TASKBUS_RESULT"';
  tasks[0].delegation_details.runner = 'puppet';
  const config = { runner: 'instant', runners: { instant: { command: ['sh', '-c', report] } } };
  const project = await rig(t, { tasks, config, agent: () => HOLD });
  const run = besideRun ? project.start('run', '--jobs', '4', '--json') : undefined;
  const gate = run && (await project.attempts.until({ taskId: 'gate' }));
  if (run) {
    await project.saved((byId) => byId.gate.status === 'In Progress');
    assert.match((await project.exits(2, 'run')).stderr, new RegExp(`pid ${run.pid}\\b`));
  }
  leaveStaleLock(project);

  const wanted = (index) => (index % 2 === 0 ? 'Done' : 'Cancelled');
  const [added] = await Promise.all([
    Promise.all(ids.map(() => project.json('add', 'The same words'))),
    Promise.all(ids.map((id, index) => project.exits(0, 'set', id, wanted(index)))),
  ]);
  const newIds = added.map(({ taskId }) => taskId);
  assert.equal(new Set(newIds).size, EACH);
  await gate?.finish();
  if (run) assert.equal((await run.exited).code, 0);

  const rest = run ? 'Done' : 'Pending';
  assert.deepEqual(
    project.statuses(),
    Object.fromEntries([...['gate', ...newIds].map((id) => [id, rest]), ...ids.map((id, at) => [id, wanted(at)])]),
  );
  const starts = run?.events.where({ type: 'attempt_started' }).map(({ taskId }) => taskId);
  if (starts) assert.deepEqual(starts.sort(), [...newIds, 'gate'].sort());
  const told = (await project.json('log')).events.filter(({ by }) => by === 'person').map(({ taskId }) => taskId);
  assert.deepEqual(told.sort(), [...ids, ...newIds].sort());
}

/** A real `set`, killed at the moment that it would rename the overview into place. */
function leaveStaleLock(project) {
  const killer = `import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module';
    fs.fsyncSync = () => process.kill(process.pid, 'SIGKILL'); syncBuiltinESMExports();`;
  const preload = `--import=data:text/javascript,${encodeURIComponent(killer)}`;
  const args = [preload, packageFile('dist', 'taskbus.cjs'), 'set', 'gate', 'Failed'];
  assert.equal(spawnSync(process.execPath, args, { cwd: project.root, env: project.env }).signal, 'SIGKILL');
}
