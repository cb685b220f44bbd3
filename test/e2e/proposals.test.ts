import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { digestOf } from '../../src/base/digest.ts';
import { applyProposal, propose } from '../../src/questions/proposals.ts';
import { fileChange } from '../../src/store/file-changes.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { rig, task } from '../support/rig.ts';

const proposing = (project, change, matter = change) =>
  propose(layoutOf(project.root), {
    source: 'test',
    matter,
    question: 'Do it?',
    options: [{ label: 'approve', change }, { label: 'reject' }],
  });

test("a result's proposals hold its task, and only what is accepted becomes a subtask", async (t) => {
  const proposals = ['one', 'two', 'three'].map((name) => ({
    question: `Do ${name}?`,
    planned_subtasks: [{ description: `Do ${name}`, verify: 'true' }],
  }));
  const tasks = [task('a'), task('after', { dependencies: ['a'] })];
  const project = await rig(t, { tasks, agent: ({ taskId }) => (taskId === 'a' ? { result: { proposals } } : {}) });
  const { summary } = await project.exits(3, 'run', '--yes', '--json');
  assert.equal(summary.open[0].reason, 'Waits for you to answer 3 proposals.');
  assert.match((await project.exits(0, 'inbox')).stdout, /adds the task "Do one"\n +which runs: true/);

  const [first] = project.task('a').progress.proposals;
  await project.exits(0, 'reject', first);
  assert.equal((await project.json('approve', '--all')).questionIds.length, 2);
  await project.exits(0, 'run');
  assert.deepEqual(
    project.attempts.all.map(({ taskId }) => taskId),
    ['a', '010:task:do_two', '020:task:do_three', 'after'],
  );
  assert.equal(project.task('010').parentTaskId, 'a');
});

test('a proposal edits tasks and files once, keeps what it replaces, and is taken in by a running coordinator', async (t) => {
  const project = await rig(t, { tasks: [task('a', { status: 'Done' })], files: { 'notes.md': 'mine\n' } });
  const layout = layoutOf(project.root);
  const change = {
    edit_tasks: [{ taskId: 'a', status: 'Pending', description: 'Again', was: { description: digestOf('Do a') } }],
    add_tasks: [{ description: 'Follow up', dependencies: ['a'] }],
    write_files: [fileChange(layout, 'notes.md', 'new\n')],
  };
  const { question } = proposing(project, change);
  const run = project.start('run', '--watch', '--json');
  await run.events.until({ type: 'run_started' });
  project.write({ [`.state/questions/${question.id}.json`]: { ...question, answer: 'yes' } });
  await run.events.until({ type: 'status_changed', taskId: '010:task:follow_up', to: 'Done' });
  await run.kill('SIGINT');
  assert.equal(project.read('notes.md'), 'new\n');
  assert.equal(project.read(/is in (.*)\.$/.exec(run.events.where({ type: 'notice' }).at(-1).text)[1]), 'mine\n');

  assert.deepEqual(await applyProposal(layout, question, 'approve'), []);
  assert.deepEqual(project.statuses(), { a: 'Done', '010:task:follow_up': 'Done' });
  assert.equal(proposing(project, change).isNew, false);
});

test('a proposal that is out of date, or reaches outside the project, changes nothing', async (t) => {
  const project = await rig(t, { tasks: [task('a')], files: { 'notes.md': 'mine\n' } });
  const layout = layoutOf(project.root);
  const stale = proposing(project, {
    add_tasks: [{ description: 'More' }],
    write_files: [fileChange(layout, 'notes.md', 'new\n')],
  }).question;
  project.write({ 'notes.md': 'edited since\n' });
  assert.match((await project.exits(2, 'approve', stale.id)).stderr, /notes\.md has changed since/);

  symlinkSync(project.outside, project.path('link'));
  const refusals = [
    ...['../outside/x', 'link/x', '.git/hooks/x', 'project_overview.json'].map((path) => [
      { write_files: [{ path, content: 'x' }] },
      /may not write/,
    ]),
    [
      { edit_tasks: [{ taskId: 'a', description: 'x', was: { description: digestOf('Other') } }] },
      /description of a has changed/,
    ],
    [{ edit_tasks: [{ taskId: 'a', dependencies: ['a'] }] }, /itself|cycle/],
    [{ add_tasks: [{ description: 'x', suggested_mode: 'nobody' }] }, /nobody/],
  ];
  for (const [change, message] of refusals)
    await assert.rejects(applyProposal(layout, proposing(project, change).question, 'approve'), message);
  assert.deepEqual(
    [project.overview().tasks.length, project.task('a').description, project.read('notes.md')],
    [1, 'Do a', 'edited since\n'],
  );
});

test('chores run at the end of a run that finished something, and when their timer is due', async (t) => {
  const flow = (name) => `steps:\n  look: { run: 'taskbus --version >> "$OUTSIDE/${name}"' }\n`;
  const project = await rig(t, {
    tasks: [task('a')],
    config: { chores: { last: 'end', hourly: '1h' } },
    files: { '.state/flows/last.yaml': flow('last'), '.state/flows/hourly.yaml': flow('hourly') },
  });
  await project.exits(0, 'run');
  assert.deepEqual(project.statuses(), { a: 'Done', '010:chore:last': 'Done' });
  project.write({ '.state/run/timers/chore-hourly.json': { not_before: '2020-01-01T00:00:00Z' } });
  await project.exits(0, 'run');
  assert.deepEqual(Object.keys(project.statuses()), ['a', '010:chore:last', '020:chore:hourly']);
  assert.match(project.read('../outside/hourly'), /^\d+\.\d+\.\d+\n$/);

  project.edit((_, tasks) => Object.assign(tasks['020:chore:hourly'], { status: 'Failed' }));
  project.write({ '.state/run/timers/chore-hourly.json': { not_before: '2020-01-01T00:00:00Z' } });
  await project.exits(0, 'run');
  assert.deepEqual(Object.values(project.statuses()).slice(2), ['Cancelled', 'Done']);
});

test('a dozen proposals of one result keep their order, in the inbox and in the plan', async (t) => {
  const descriptions = Array.from({ length: 12 }, (_, index) => `Do part ${index}`);
  const proposals = descriptions.map((description) => ({ question: description, planned_subtasks: [{ description }] }));
  const project = await rig(t, { tasks: [task('a')], agent: () => ({ result: { proposals } }) });
  await project.exits(3, 'run');
  const { questions } = await project.json('inbox');
  assert.deepEqual(
    questions.map(({ question }) => question),
    descriptions,
  );
  await project.exits(0, 'approve', '--all');
  assert.deepEqual(
    project
      .overview()
      .tasks.slice(1)
      .map(({ description }) => description),
    descriptions,
  );
});
