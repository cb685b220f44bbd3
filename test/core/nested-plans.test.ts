import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulate, task } from '../support/simulator.ts';

const part = (taskId, parentTaskId, fields) => ({ taskId, description: taskId, parentTaskId, ...fields });
const request = {
  ...task('t', { suggested_mode: 'planner' }),
  progress: { revision: 1, status: 'Pending', origin: 'request' },
};
const planning = (plans, options) =>
  simulate({
    tasks: [request],
    agent: ({ taskId, number }) => (taskId === 't' ? { planned_subtasks: plans[number - 1] } : {}),
    ...options,
  }).run();

test('a subtask with parts is only their sum, whatever mode it names, and they take its priority', () => {
  const epic = part('epic', undefined, { suggested_mode: 'coder-monk', flow: 'build', priority: 'P1' });
  const world = planning([[part('leaf', 'story', { dependencies: ['epic'] }), part('story', 'epic'), epic]]);
  assert.deepEqual(
    world.attempts.map(({ taskId }) => taskId),
    ['t', '010:task:leaf'],
  );
  assert.deepEqual([world.task('010:task:leaf').priority, world.task('t').status], ['P1', 'Done']);
});

test('an unknown parent, a loop of parents and too many levels go back to the planner', () => {
  const deep = ['a', 'b', 'c', 'd', 'e'].map((id, index, ids) => part(id, ids[index - 1]));
  for (const [plan, said] of [
    [[part('epic'), part('leaf', 'epik')], /leaf has the parent "epik".*Did you mean epic/],
    [[part('hen', 'egg'), part('egg', 'hen')], /hen.*egg|egg.*hen/],
    [deep, /e is a subtask 5 deep/],
  ]) {
    const world = planning([plan]);
    assert.match(world.notes.find(({ kind }) => kind === 'setback').details, said);
    assert.equal(world.tasks.length, 1);
  }
});

test('a plan that is made again takes the parts of its parts with it', () => {
  const world = planning([[part('epic'), part('leaf', 'epic')], [part('less')]], { approvePlans: false });
  world.answer('t', 'Do less').run();
  assert.deepEqual(Object.values(world.statuses()), ['Blocked', 'Cancelled', 'Cancelled', 'Pending']);
});
