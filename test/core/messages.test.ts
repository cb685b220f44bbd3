import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withMessage } from '../../src/core/plan/messages.ts';
import { reconcile } from '../../src/core/plan/reconcile.ts';
import { findingId } from '../../src/core/report/findings.ts';
import { simulate, task } from '../support/simulator.ts';

const message = (text) => ({ id: text, text, at: '2026-01-01T00:00:00.000Z' });
const tell = (world, taskId, text) =>
  world.send({
    type: 'planChanged',
    tasks: withMessage(world.tasks, taskId, message(text)),
    revision: world.state.revision,
    archived: new Set(),
  });
const told = (world) =>
  world.attempts.map(({ mode, messages = [] }) => [mode, ...messages.map(({ text }) => text)].join(': '));
const agent = ({ outcomes }) => ({ outcome: outcomes[0] });
const request = (fields = {}) => ({
  ...task('r', { suggested_mode: 'strategic-planner' }),
  progress: { revision: 1, status: 'Pending', origin: 'request' },
  ...fields,
});
const planner = (job) =>
  job.taskId === 'r' ? { planned_subtasks: [{ description: 'One' }, { description: 'Two' }] } : agent(job);

test('a message at any moment before the landing ends is heard by the author, at no cost in retries', () => {
  for (const steps of [0, 1, 2, 3]) {
    const world = simulate({ tasks: [task('a', { flow: 'validated' })], agent, config: { retry: { times: 0 } } });
    for (let step = 0; step < steps; step++) world.step();
    const [job] = world.running;
    tell(world, 'a', 'warn once');
    assert.equal(job.stopped === true, steps > 0, `${job.kind} ${job.mode}`);
    world.run();
    assert.deepEqual(told(world).slice(-2), ['coder-monk: warn once', 'guardian-validator']);
    assert.deepEqual([world.task('a').status, world.task('a').progress.failures], ['Validated', undefined]);
  }
});

test('an attempt that has heard a message as it ran is not repeated, and the message is sent to it once', () => {
  const world = simulate({ tasks: [task('a')] });
  tell(tell(world, 'a', 'one'), 'a', 'two');
  assert.deepEqual(world.sent, ['one', 'two']);
  world.end(world.running[0], { heard: ['one', 'two'] }).run();
  assert.deepEqual([told(world), world.task('a').status], [['coder-monk'], 'Done']);
});

test('a message that comes as the task finishes reopens it, but a status set by hand is obeyed and says so', () => {
  const late = tell(simulate({ tasks: [task('a')] }).run(), 'a', 'late').run();
  assert.deepEqual([told(late), late.task('a').status], [['coder-monk', 'coder-monk: late'], 'Done']);
  const world = tell(simulate({ tasks: [task('a')] }), 'a', 'unheard')
    .edit('a', { status: 'Done' })
    .run();
  assert.equal(world.attempts.length, 1);
  assert.match(world.events.find(({ type }) => type === 'notice').text, /No agent has heard your message "unheard"/);
});

test('an edit to a task under way is a message that holds what changed', () => {
  const world = simulate({ tasks: [task('a')] });
  world.edit('a', { delegation_details: { suggested_mode: 'coder-monk', acceptance_criteria: 'It is quiet.' } }).run();
  assert.equal(
    told(world)[1],
    'coder-monk: I have edited the task. Go by the new text.\n\nIts acceptance_criteria is now:\nIt is quiet.',
  );
  assert.equal(world.attempts.length, 2);
});

test("a note on a plan's approval reaches each subtask, and the plan is not made again", () => {
  const world = simulate({ tasks: [request()], agent: planner, approvePlans: false }).run();
  world.answer('r', 'approve: use tabs').run();
  assert.deepEqual(told(world), ['strategic-planner', 'coder-monk: use tabs', 'coder-monk: use tabs']);
});

test('neither a stale save nor newer progress loses a message', () => {
  const [old, newer] = [1, 5].map((revision) => ({ ...task('a'), progress: { revision, status: 'Pending' } }));
  const [withOne] = withMessage([old], 'a', message('one'));
  for (const [saved, known] of [
    [old, withOne],
    [withOne, newer],
  ]) {
    const memory = { tasks: new Map([['a', known]]), revision: 0, unwritten: new Set(), archived: new Set() };
    assert.deepEqual(reconcile({ tasks: [saved] }, memory).overview.tasks[0].progress.messages, [message('one')]);
  }
});

test('the closing review adds fix tasks once, and its findings go when they are done', () => {
  const findings = [{ severity: 'major', detail: 'The README shows the old flag.' }];
  const review = () => ({ outcome: 'changes', findings, planned_subtasks: [{ description: 'Fix the README' }] });
  const world = simulate({ tasks: [request()], agent: planner, review });
  world.run(() => world.tasks.length === 4);
  assert.equal(world.task('r').progress.findings.length, 1);
  world.restart().run();
  assert.deepEqual(Object.values(world.statuses()), ['Done', 'Done', 'Done', 'Done']);
  assert.equal(world.begun.filter(({ kind }) => kind === 'review').length, 1);
  assert.equal(world.task('r').progress.findings, undefined);
});

test('a finding is dropped when the work that resolves it has landed, and not before', () => {
  const finding = { severity: 'major', detail: 'The build is slow.' };
  const says = ({ taskId }) => (taskId === 'a' ? { findings: [finding] } : { resolves: [findingId(finding)] });
  const world = simulate({ tasks: [task('a'), task('b', { dependencies: ['a'] })], agent: says });
  world.run(() => world.task('b').status === 'Implemented');
  assert.equal(world.task('a').progress.findings.length, 1);
  assert.equal(world.run().task('a').progress.findings, undefined);
});

test('a flow that ends before any agent has run says that the message went unheard, and does not begin again', () => {
  const steps = {
    sure: { ask: 'Go on?', outcomes: { yes: 'write', no: 'end' }, max_visits: 1, exhausted: 'end' },
    write: { mode: 'coder-monk' },
  };
  const world = simulate({ tasks: [task('a', { flow: { steps } })] });
  tell(world, 'a', 'mind the cache').answer('a', 'no').run();
  assert.deepEqual([world.task('a').status, world.questions.length, world.attempts], ['Done', 1, []]);
  assert.ok(world.events.some(({ text }) => text?.startsWith('No agent has heard your message "mind the cache"')));
});
