import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withStatus } from '../../src/core/plan/commands.ts';
import { simulate, task } from '../support/simulator.ts';

const PLAN = { planned_subtasks: [{ description: 'One' }, { description: 'Two' }] };
const request = (fields) => ({
  ...task('request', fields),
  progress: { revision: 1, status: 'Pending', origin: 'request' },
});
const planner = { suggested_mode: 'strategic-planner' };
const plans = ({ mode }) => (mode === 'strategic-planner' ? PLAN : {});

/** Sets a status as `taskbus set` does. */
function command(world, taskId, status) {
  const { tasks } = withStatus({ tasks: world.tasks }, world.task(taskId), status);
  return world.send({ type: 'planChanged', tasks, revision: world.state.revision, archived: new Set() });
}

for (const end of ['Done', 'Failed', 'Cancelled']) {
  test(`a request that was ${end} and is reopened for the planner waits for approval`, () => {
    const world = simulate({ tasks: [request({ suggested_mode: 'coder-monk' })], agent: plans, approvePlans: false });
    if (end !== 'Done') world.edit('request', { status: end });
    world.run().edit('request', { status: 'Pending', delegation_details: planner }).run();
    assert.deepEqual(
      world.openQuestions.map(({ kind }) => kind),
      ['plan'],
    );
    assert.deepEqual(
      world.attempts.map(({ mode }) => mode),
      ['coder-monk', 'strategic-planner'],
    );
  });
}

test('kept work still needs approval when the new round only reads', () => {
  const world = simulate({ tasks: [task('a', { suggested_mode: 'coder-monk' })], config: { autonomy: 'suggest' } });
  world.edit('a', { status: 'Failed' }).run();
  world.edit('a', { status: 'Pending', delegation_details: { suggested_mode: 'code-critic' } }).run();
  assert.deepEqual(
    world.openQuestions.map(({ kind }) => kind),
    ['change'],
  );
});

test('a hand edit, a command and an answer cancel a plan in the same way, and a retry brings it back', () => {
  const agent = ({ taskId }) => (taskId === 'request' ? { ...PLAN, proposals: [{ question: 'Also this?' }] } : {});
  const ways = [
    (world) => world.edit('request', { status: 'Cancelled' }),
    (world) => command(world, 'request', 'Cancelled'),
    (world) => world.send({ type: 'answered', question: { ...world.questions.at(-1), answer: 'reject' } }),
  ];
  for (const cancel of ways) {
    const world = simulate({ tasks: [request(planner)], agent, approvePlans: false }).run();
    assert.deepEqual(
      world.openQuestions.map(({ kind }) => kind),
      ['proposal', 'plan'],
    );
    cancel(world).run();
    assert.deepEqual(world.openQuestions, []);
    assert.deepEqual(
      world.tasks.map(({ status, progress }) => [status, progress.cancelled_with]),
      [
        ['Cancelled', undefined],
        ['Cancelled', 'request'],
        ['Cancelled', 'request'],
      ],
    );
    command(world, 'request', 'Pending').run().answer('request', 'approve').run();
    assert.deepEqual(Object.values(world.statuses()), ['Done', 'Done', 'Done']);
    assert.equal(world.attempts.length, 3, 'the plan was not paid for again');
  }
});

test('a retry names the failed subtasks that come back, and leaves those that were cancelled by themselves', () => {
  const subtask = (taskId, status) => ({ taskId, status, parentTaskId: 'parent' });
  const tasks = [
    { taskId: 'parent', status: 'Failed' },
    subtask('failed', 'Failed'),
    subtask('dropped', 'Cancelled'),
    subtask('done', 'Done'),
  ];
  assert.deepEqual(withStatus({ tasks }, tasks[0], 'Pending').changed, tasks.slice(0, 2));
});

test("answering cancel stops a parallel step's other agent", () => {
  const flow = { steps: { look: { parallel: ['code-critic', 'security-critic'], outcomes: { ok: 'end' } } } };
  const world = simulate({ tasks: [task('a', { flow })], jobs: 2 });
  const [asker, other] = world.running;
  world.end(asker, { status: 'Blocked', blocked_on: { kind: 'decision' } }).answer('a', 'cancel: not needed');
  assert.deepEqual([world.task('a').status, other.stopped], ['Cancelled', true]);
});

test('a note does not change a choice: `continue` tries a halted landing again, and own words go to the agent', () => {
  const attemptsAfter = (answer) => {
    let halts = 1;
    const land = () => (halts-- > 0 ? { kind: 'halted', reason: 'The hook cannot run.' } : undefined);
    const world = simulate({ tasks: [task('a')], land })
      .run()
      .answer('a', answer)
      .run();
    assert.equal(world.task('a').status, 'Done');
    assert.equal(world.notes.find(({ kind }) => kind === 'answer').text, answer);
    return world.attempts.length;
  };
  assert.deepEqual(['continue', 'continue: I installed it', 'Use another hook.'].map(attemptsAfter), [1, 1, 2]);
});

for (const answer of ['cancel', 'cancel: we no longer need it']) {
  test(`"${answer}" cancels a plan or a change that waits for approval, and pays for nothing more`, () => {
    for (const options of [
      { tasks: [request(planner)], agent: plans, approvePlans: false },
      { tasks: [request({ suggested_mode: 'coder-monk' })], config: { autonomy: 'suggest' } },
    ]) {
      const world = simulate(options).run().answer('request', answer).run();
      assert.deepEqual([...new Set(Object.values(world.statuses()))], ['Cancelled']);
      assert.equal(world.attempts.length, 1);
    }
  });
}
