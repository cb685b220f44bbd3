import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { HOLD, rig, task } from '../support/rig.ts';

const OVERVIEW = 'project_overview.json';
const done = (taskId) => ({ type: 'status_changed', taskId, to: 'Done' });
const started = (project) => project.attempts.all.map(({ taskId }) => taskId);

test('a watching run obeys each kind of edit', async (t) => {
  const tasks = ['cancelled', 'removed', 'by-hand', 'later', 'sooner'].map((id) => task(id));
  const agent = ({ taskId }) => (['cancelled', 'removed', 'by-hand', 'later'].includes(taskId) ? HOLD : {});
  const project = await rig(t, { tasks, agent });
  const run = project.start('run', '--watch', '--jobs', '3', '--json');
  const [cancelled, removed, byHand] = await Promise.all(
    tasks.slice(0, 3).map(({ taskId }) => project.attempts.until({ taskId })),
  );
  await project.saved((byId) => byId['by-hand'].status === 'In Progress');

  project.edit((_, byId) => {
    byId.cancelled.status = 'cancelled';
    byId.sooner.priority = 'P1';
  });
  await cancelled.ended;
  const later = await project.attempts.until({ taskId: 'later' });
  assert.deepEqual(started(project).slice(3), ['sooner', 'later']);

  project.edit((overview) => overview.tasks.splice(1, 1));
  await removed.ended;
  await run.events.until({ type: 'task_removed', taskId: 'removed' });

  await Promise.all([byHand.finish(), later.finish()]);
  await project.saved((byId) => byId.later.status === 'Done' && byId['by-hand'].status === 'Done');
  // An editor that saves in place, and a result that is there before its task is.
  project.write({ '.state/tasks/mine.json': { task_id: 'mine', status: 'completed' } });
  await run.events.until(({ text }) => /no task in the plan, kept: .state\/tasks\/mine.json/.test(text));
  const overview = project.overview();
  overview.tasks.push(task('mine'), task('added', { dependencies: ['mine'] }));
  overview.tasks.find(({ taskId }) => taskId === 'sooner').status = 'Pending';
  writeFileSync(project.path(OVERVIEW), JSON.stringify(overview, null, 2));
  await run.events.until(done('added'));
  await run.events.until({ type: 'attempt_ended', taskId: 'sooner', attempt: 2 });

  assert.deepEqual(await project.json('stop'), { coordinator: run.pid, attempts: [] });
  assert.equal((await run.exited).code, 0);
  assert.deepEqual(started(project).slice(5).sort(), ['added', 'sooner']);
  assert.deepEqual(
    (await project.json('status')).tasks.map(({ taskId, status }) => `${taskId} ${status}`),
    ['cancelled Cancelled', 'by-hand Done', 'later Done', 'sooner Done', 'mine Done', 'added Done'],
  );
});

test('a result written by hand stops the attempt, and a broken one is announced and holds only its task', async (t) => {
  const tasks = [task('a'), task('b', { dependencies: ['a'] }), task('c', { dependencies: ['a'] })];
  const project = await rig(t, { tasks, git: true, agent: ({ taskId }) => (taskId === 'a' ? HOLD : {}) });
  project.edit((_, { c }) => Object.assign(c.delegation_details, { suggested_mode: 'researcher' }));
  const run = project.start('run', '--json');
  const attempt = await project.attempts.until({ taskId: 'a' });
  const broken = '{\n  "taskId": "b"\n  "status": "Done"\n}';
  project.write({ '.state/tasks/b.json': broken });
  assert.match((await run.events.until({ type: 'notice', taskId: 'b' })).text, /^\.state\/tasks\/b\.json:3:3 /);
  project.write({ '.state/tasks/a.json': { taskId: 'a', status: 'Done' } });
  await attempt.ended;
  assert.equal((await run.exited).code, 1);
  assert.deepEqual(project.statuses(), { a: 'Done', b: 'Pending', c: 'Done' });
  assert.equal(project.read('.state/tasks/b.json'), broken);
});

test('a broken save pauses the run until it is mended, and with nothing to wait for ends it with 2', async (t) => {
  const project = await rig(t, { tasks: ['a', 'b', 'c', 'd'].map((id) => task(id)), agent: () => HOLD });
  const run = project.start('run', '--jobs', '2', '--json');
  const [a, b] = await Promise.all(['a', 'b'].map((taskId) => project.attempts.until({ taskId })));
  const breakIt = () => {
    const whole = project.read(OVERVIEW);
    project.write({ [OVERVIEW]: whole.replace('"test",', '"test"') });
    return whole;
  };
  await project.saved(({ b }) => b.status === 'In Progress');
  const whole = breakIt();
  assert.match((await run.events.until({ type: 'paused', cause: 'broken_file' })).reason, /overview\.json:3:3 /);
  await a.finish();
  await run.events.until({ type: 'attempt_ended', taskId: 'a' });
  await project.exits(2, 'set', 'd', 'Done');
  assert.deepEqual(started(project).sort(), ['a', 'b']);
  assert.equal(project.read(OVERVIEW), whole.replace('"test",', '"test"'));

  project.write({ [OVERVIEW]: whole });
  await run.events.until({ type: 'resumed' });
  const c = await project.attempts.until({ taskId: 'c' });
  await project.saved(({ c }) => c.status === 'In Progress');
  const again = breakIt();
  await run.events.until(() => run.events.where({ type: 'paused' }).length === 2);
  await Promise.all([b.finish(), c.finish()]);
  assert.equal((await run.exited).code, 2);

  project.write({ [OVERVIEW]: again });
  await project.exits(0, 'sync');
  assert.deepEqual(project.statuses(), { a: 'Done', b: 'Done', c: 'Done', d: 'Pending' });
});

test('a stale save keeps its own change, and undoes neither progress, commands nor added tasks', async (t) => {
  const tasks = [task('a'), task('b', { dependencies: ['a'] }), task('c', { dependencies: ['b'] })];
  tasks.push(task('d', { dependencies: ['b'] }));
  const project = await rig(t, { tasks, agent: ({ taskId }) => (taskId === 'b' ? HOLD : {}) });
  const buffer = project.overview();
  const run = project.start('run', '--json');
  const b = await project.attempts.until({ taskId: 'b' });
  const { taskId: added } = await project.json('add', 'Write the notes', '--after', 'b');
  await project.exits(0, 'cancel', 'd');
  await project.saved(({ a, d }) => a.status === 'Done' && d.progress.status === 'Cancelled');

  buffer.tasks[2].description = 'Use the new wording';
  project.write({ [OVERVIEW]: buffer });
  await run.events.until(({ text }) => /saved from an older copy/.test(text));
  await b.finish();
  assert.equal((await run.exited).code, 0);
  const statuses = { a: 'Done', b: 'Done', c: 'Done', d: 'Cancelled', [added]: 'Done' };
  assert.deepEqual(project.statuses(), statuses);
  assert.match(project.attempts.where({ taskId: 'c' })[0].brief, /Use the new wording/);
  assert.equal(readdirSync(project.path('.state/run/backups')).length, 1);

  // The same buffer once more, now that nothing runs.
  buffer.goal = 'A newer goal';
  project.write({ [OVERVIEW]: buffer });
  await project.exits(0, 'run');
  assert.deepEqual([project.statuses(), project.overview().goal], [statuses, 'A newer goal']);
  assert.deepEqual(started(project).sort(), [added, 'a', 'b', 'c']);
});

test('a branch switch pauses the run, and nothing is written on the other branch', async (t) => {
  const project = await rig(t, { tasks: [task('a')], git: true, agent: () => HOLD });
  project.git('branch', 'other');
  const run = project.start('run', '--json');
  const a = await project.attempts.until({ taskId: 'a' });
  await project.saved(({ a }) => a.status === 'In Progress');
  project.git('add', '-A');
  project.git('commit', '-qm', 'Keep the state');
  // Git changes the files first and HEAD last. This hook runs in between.
  project.write({ '../hooks/post-index-change': '#!/bin/sh\nsleep 0.1\n' });
  project.git('-c', `core.hooksPath=${project.path('../hooks')}`, 'switch', '-q', 'other');
  assert.match((await run.events.until({ type: 'paused', cause: 'branch' })).reason, /other.*belongs to work/);
  await a.finish({ files: { 'a.txt': 'a' } });
  assert.equal((await run.exited).code, 3);
  assert.equal(project.git('status', '--porcelain'), '');
  assert.equal(project.git('log', '--format=%s'), 'Start');

  project.git('switch', '-q', 'work');
  await project.exits(0, 'run');
  assert.deepEqual([project.statuses(), project.read('a.txt'), started(project)], [{ a: 'Done' }, 'a', ['a']]);
  assert.match((await project.exits(0, 'log')).stdout, /Paused\. Git has switched.*exit code 3.*exit code 0/s);
});

test('a journal that git has removed on its way to another branch is not written again', async (t) => {
  const project = await rig(t, { tasks: [task('a')], git: true, agent: () => HOLD });
  const run = project.start('run', '--json');
  await project.attempts.until({ taskId: 'a' });
  await project.saved(({ a }) => a.status === 'In Progress');
  // A long checkout, stopped after its removals.
  project.write({ '.git/index.lock': '' });
  rmSync(project.path('.state/journal'), { recursive: true });
  for (const name of ['first', 'second']) {
    project.write({ [`.state/tasks/${name}.json`]: {} });
    await run.events.until(({ text }) => text?.includes(`${name}.json`));
  }
  assert.equal(existsSync(project.path('.state/journal')), false);
});

test('a watching run goes on when git is back on its branch, and takes in a plan that git checks out', async (t) => {
  const project = await rig(t, { git: true, agent: ({ taskId }) => ({ files: { [`${taskId}.txt`]: 'x' } }) });
  project.git('switch', '-qc', 'other');
  project.edit(({ tasks }) => tasks.push(task('theirs')));
  project.git('commit', '-qam', 'Plan');
  project.git('switch', '-q', 'work');
  const run = project.start('run', '--watch', '--json');
  await run.events.until({ type: 'progress' });
  project.git('switch', '-q', 'other');
  await run.events.until({ type: 'paused', cause: 'branch' });
  project.git('switch', '-q', 'work');
  await run.events.until({ type: 'resumed' });
  assert.deepEqual(started(project), []);
  project.git('checkout', 'other', '--', OVERVIEW);
  await run.events.until(done('theirs'));
  assert.equal(project.read('theirs.txt'), 'x');
});
