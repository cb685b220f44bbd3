import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isOpen, newQuestion } from '../../src/core/question/question.ts';
import { prepareAnswer } from '../../src/questions/answer.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { HOLD, rig, task } from '../support/rig.ts';

const blocked = { result: { status: 'Blocked', blocked_on: { kind: 'decision' }, questions: ['Which database?'] } };
const asksOnce = ({ number }) => (number === 1 ? blocked : {});

test("a task's question is open while the task waits for it, and any other until it is closed", () => {
  const waiting = { taskId: 'a', status: 'Blocked', progress: { status: 'Blocked', question: 'q' } };
  const question = { id: 'q', taskId: 'a', kind: 'blocked' };
  const openWith = (fields, ...tasks) =>
    isOpen({ ...question, ...fields }, new Map(tasks.map((one) => [one.taskId, one])));
  assert.equal(openWith({ closed: 'then git brought the task back' }, waiting), true);
  assert.equal(openWith({ id: 'earlier' }, waiting), false);
  assert.equal(openWith({}, { ...waiting, status: 'Cancelled' }), false);
  assert.deepEqual([openWith({}), openWith({ kind: 'proposal' })], [false, true]);
  assert.deepEqual(
    [openWith({ taskId: undefined }), openWith({ taskId: undefined, closed: 'answered' })],
    [true, false],
  );
});

test('`cancel` with a note cancels, from a command or in the file, and the note is kept but is no decision', async (t) => {
  const project = await rig(t, { tasks: [task('typed'), task('saved')], agent: asksOnce, config: { clarity: true } });
  await project.exits(3, 'run');
  const { questions } = await project.json('inbox');
  const saved = questions.find(({ taskId }) => taskId === 'saved');
  project.write({ [`.state/questions/${saved.id}.json`]: { ...saved, answer: 'Cancel: bought one instead' } });
  await project.exits(0, 'answer', 'typed', 'cancel: we no longer need this');
  await project.exits(0, 'run');
  assert.deepEqual(project.statuses(), { typed: 'Cancelled', saved: 'Cancelled' });
  assert.doesNotMatch((await project.exits(0, 'knowledge')).stdout, /no longer need|bought/);
  assert.match((await project.exits(0, 'log', 'typed')).stdout, /we no longer need this/);
});

test('an attempt can neither answer nor dismiss a question', async (t) => {
  const project = await rig(t, { tasks: [task('a')], agent: ({ number }) => (number === 1 ? blocked : HOLD) });
  await project.exits(3, 'run');
  const before = await project.json('inbox');
  project.env.TASKBUS_PROJECT = project.root;
  for (const command of [
    ['dismiss', 'a'],
    ['answer', 'a', 'Postgres'],
    ['answer', 'a', 'continue'],
    ['approve', '--all'],
  ])
    assert.match((await project.exits(2, ...command)).stderr, /Only a person may answer or dismiss/);
  assert.deepEqual(await project.json('inbox'), before);
});

test('proposals that are answered together add their tasks in the order of the answers', async (t) => {
  const project = await rig(t, { tasks: [] });
  const context = { layout: layoutOf(project.root), emit() {} };
  const names = ['one', 'two', 'three', 'four', 'five', 'six'];
  const approved = (description) => {
    const options = [{ label: 'approve', change: { add_tasks: [{ description }] } }];
    return newQuestion({ kind: 'proposal', question: `Add ${description}?`, options, answer: 'approve' }, 0);
  };
  await Promise.all(names.map((name) => prepareAnswer(context, approved(name), {})));
  assert.deepEqual(
    (await project.json('status')).tasks.map(({ description }) => description),
    names,
  );
});
