import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulate, task } from '../support/simulator.ts';

const blockedOn = (kind, rest) => ({ status: 'Blocked', blocked_on: { kind, detail: 'It is in the way.' }, ...rest });
const who = ({ begun }) => begun.map(({ mode, which, kind }) => mode ?? (which ? `check:${which}` : kind)).join(' ');

/** The first attempt at the task gives `result`, and all others go well. */
function first(result, { details, ...options } = {}) {
  const tasks = [task('t', { suggested_mode: 'backend', ...details })];
  return simulate({ tasks, agent: ({ number }) => (number === 1 ? result : {}), ...options }).run();
}

test('a block goes to the mode for its kind, and the step resumes at no cost in retries', () => {
  const routes = {
    tests: 'coder-monk',
    import: 'coder-monk',
    design: 'options-analyst',
    Spec: 'clarifier',
    coverage: 'test-author',
    lint: 'check:lint',
  };
  for (const [kind, mode] of Object.entries(routes)) {
    const world = first(blockedOn(kind));
    assert.equal(who(world), `backend-specialist ${mode} backend-specialist landing`);
    assert.deepEqual([world.task('t').status, world.task('t').progress.failures], ['Done', undefined]);
  }
  assert.match(who(first(blockedOn('lint'), { checks: () => 'fail' })), / check:lint fixer backend/);
  assert.match(who(first(blockedOn('schema'), { config: { blocked: { schema: 'database' } } })), / database-spec/);
});

test('a recommended mode goes before the table, unless there is none of that name', () => {
  assert.match(who(first(blockedOn('tests', { recommended_mode: 'tester' }))), / test-author /);
  assert.match(who(first({ status: 'Failed', recommended_mode: 'tester' })), / test-author /);
  assert.match(who(first(blockedOn('tests', { recommended_mode: 'wizard' }))), / coder-monk /);
});

for (const kind of ['environment', 'decision', 'unsafe']) {
  test(`${kind} halts at once, other tasks go on, and the answer resumes it`, () => {
    const halting = blockedOn(kind, { recommended_mode: 'fixer', questions: ['May I?'] });
    const agent = ({ taskId, number }) => (taskId === 'a' && number === 1 ? halting : {});
    const world = simulate({ tasks: [task('a'), task('b')], agent }).run();
    assert.deepEqual([world.statuses(), world.attempts.length], [{ a: 'Blocked', b: 'Done' }, 2]);
    const [{ priority, question, details }] = world.questions;
    assert.deepEqual([priority, question, details], ['P1', 'May I?', 'It is in the way.']);
    assert.equal(world.restart().answer('a', 'Yes, on staging.').run().task('a').status, 'Done');
    assert.ok(world.notes.some((note) => note.kind === 'answer' && note.text === 'Yes, on staging.'));
  });
}

test('any other kind halts nothing: the agent is told to assume, and its assumption is recorded', () => {
  const agent = ({ number }) => (number === 1 ? blockedOn('naming') : { assumptions: ['Names are in camelCase.'] });
  const world = simulate({ tasks: [task('t')], agent }).run();
  assert.match(world.notes.find(({ kind }) => kind === 'setback').details, /State an assumption/);
  assert.deepEqual([world.questions, world.task('t').progress.assumptions], [[], ['Names are in camelCase.']]);
});

test('a block that keeps coming gets three detours, and then the ladder', () => {
  const agent = ({ mode }) => (mode === 'coder-monk' ? blockedOn('spec') : {});
  const world = simulate({ tasks: [task('t')], agent, config: { retry: { times: 1, escalate: false } } }).run();
  assert.equal(who(world), `${'coder-monk clarifier '.repeat(3)}coder-monk coder-monk`);
  assert.equal(world.task('t').status, 'Failed');
});

test('no block brings a writer into a flow that only reads', () => {
  const details = { flow: 'consensus' };
  for (const block of [blockedOn('tests'), blockedOn('lint'), blockedOn('spec', { recommended_mode: 'coder' })])
    assert.doesNotMatch(who(first(block, { details })), /coder|fixer|check/);
  assert.match(who(first(blockedOn('spec'), { details })), / clarifier /);
});
