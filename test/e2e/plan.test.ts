import assert from 'node:assert/strict';
import { watch } from 'node:fs';
import { test } from 'node:test';
import { HOLD, rig, task } from '../support/rig.ts';

test('a diamond runs in dependency order, its sides at once', async (t) => {
  const tasks = [
    task('a'),
    task('b', { dependencies: ['a'] }),
    task('c', { dependencies: ['a'] }),
    task('d', { dependencies: ['b', 'c'] }),
  ];
  const agent = ({ taskId }) => ('bc'.includes(taskId) ? HOLD : { result: { summary: `${taskId} made the base` } });
  const project = await rig(t, { tasks, agent });
  const run = project.start('run', '--jobs', '2', '--json');
  const [b, c] = await Promise.all(['b', 'c'].map((taskId) => project.attempts.until({ taskId })));
  assert.match(b.brief, /a made the base/);
  await b.finish();
  await run.events.until({ type: 'status_changed', taskId: 'b', to: 'Done' });
  assert.deepEqual(run.events.where({ type: 'attempt_started', taskId: 'd' }), []);
  await c.finish();
  assert.equal((await run.exited).code, 0);
  assert.deepEqual(project.statuses(), { a: 'Done', b: 'Done', c: 'Done', d: 'Done' });
  assert.deepEqual(
    project.attempts.all.map(({ mode }) => mode),
    Array(4).fill('coder-monk'),
  );
});

test('200 instant tasks make fewer than 50 overview writes, and no model call', async (t) => {
  const command = ['sh', '-c', 'printf \'{"taskId":"%s","status":"Done"}\' "$TASKBUS_TASK_ID" > "$TASKBUS_RESULT"'];
  const tasks = Array.from({ length: 200 }, (_, index) => task(`t${index}`));
  const config = { runners: { instant: { command } }, modes: { 'coder-monk': { runner: 'instant' } } };
  const project = await rig(t, { tasks, config, model: () => ({ status: 400 }) });
  let writes = 0;
  const watcher = watch(project.root, (_event, name) => {
    if (name === 'project_overview.json') writes++;
  });
  t.after(() => watcher.close());
  const { summary } = await project.exits(0, 'run', '--jobs', '8', '--json');
  assert.equal(summary.counts.Done, 200);
  assert.ok(writes > 0 && writes < 50, `${writes} writes`);
  assert.deepEqual(project.server.requests, []);
});
