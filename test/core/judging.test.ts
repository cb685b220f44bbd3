import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulate, task } from '../support/simulator.ts';

const planned_subtasks = [{ description: 'Close the handle', suggested_mode: 'fixer' }];
const PANEL = {
  steps: {
    write: { mode: 'coder-monk', max_visits: 2, next: 'panel' },
    panel: { parallel: ['security-critic', 'test-critic'], outcomes: { approved: 'end', changes: 'write' } },
  },
};

/** A task whose two critics are at work. */
function atPanel(options) {
  const world = simulate({ tasks: [task('t', { flow: PANEL })], jobs: 2, ...options });
  return world.end(world.running[0], {});
}

const modesOf = (jobs) => jobs.map(({ mode, kind }) => mode ?? kind).join(' ');

test('in review, build and consensus no step lands work or starts any by planning subtasks', () => {
  for (const flow of ['review', 'build', 'consensus']) {
    const agent = ({ mode, outcomes, number }) => {
      if (number === 3) return { status: 'Blocked', blocked_on: { kind: 'spec' } };
      return { outcome: mode === 'code-critic' ? 'critical' : outcomes[0], planned_subtasks };
    };
    const world = simulate({ tasks: [task('t', { flow })], agent }).run();
    const isAnswer = flow === 'consensus';
    assert.deepEqual([world.landings.length, world.statuses()], isAnswer ? [1, { t: 'Done' }] : [0, { t: 'Blocked' }]);
    assert.deepEqual(world.task('t').progress.findings, [{ severity: 'minor', detail: 'Proposed: Close the handle' }]);
    assert.ok(world.attempts.every(({ maySplit }) => !maySplit));
  }
});

test("elsewhere a critic's subtasks land the change only where the flow would have ended", () => {
  const steps = {
    write: { mode: 'coder', max_visits: 2, next: 'review' },
    review: { mode: 'code-critic', outcomes: { approved: 'end', changes: 'write' } },
  };
  const run = (outcome) => {
    const agent = ({ step }) => (step === 'review' ? { outcome, planned_subtasks } : {});
    return simulate({ tasks: [task('t', { flow: { steps } })], agent }).run();
  };
  assert.deepEqual(Object.values(run('approved').statuses()), ['Done', 'Done']);
  const refused = run('changes');
  assert.deepEqual([refused.landings, refused.statuses()], [[], { t: 'Failed' }]);
});

test('an author lands nothing past a later judge by planning a subtask, unless the flow allows it', () => {
  const judges = [
    { mode: 'architect', outcomes: { approved: 'end', changes: 'write' } },
    { parallel: ['code-critic'], outcomes: { approved: 'end', changes: 'write' } },
    { ask: 'Land it?', outcomes: { approved: 'end', changes: 'write' } },
    { flow: 'review-round' },
    { run: 'false' },
  ];
  const agent = ({ taskId, step, command }) => {
    if (command) return { passed: false };
    return taskId === 't' ? { planned_subtasks, ...(/judge$|review$/.test(step) && { outcome: 'changes' }) } : {};
  };
  for (const judge of judges) {
    const steps = {
      write: { mode: 'coder', max_visits: 2, next: 'docs' },
      docs: { mode: 'ask', next: 'judge' },
      judge,
    };
    const run = (subtasks) =>
      simulate({ tasks: [task('t', { flow: { subtasks, steps } })], agent, person: () => 'changes' }).run();
    const held = run(undefined);
    assert.deepEqual([held.landings, held.statuses(), held.attempts[0].maySplit], [[], { t: 'Failed' }, false]);
    assert.match(modesOf(run(true).begun), /^coder-monk landing fixer /);
  }
});

test("subtasks inherit their task's bounds and its proof", () => {
  const parts = [
    { description: 'Code', suggested_mode: 'fixer', must_not_modify: ['b'], files: ['**'], prove: false },
    { description: 'Words', suggested_mode: 'docs' },
  ];
  const agent = ({ taskId }) => (taskId === 't' ? { planned_subtasks: parts } : {});
  const boundsUnder = (suggested_mode) =>
    simulate({ tasks: [task('t', { suggested_mode, must_not_modify: ['a'], files: ['c'], prove: true })], agent })
      .run()
      .tasks.slice(1)
      .map(({ delegation_details: { must_not_modify, files, prove } }) => `${must_not_modify} ${files} ${prove}`);
  assert.deepEqual(boundsUnder('coder'), ['a,b c true', 'a c undefined']);
  assert.deepEqual(boundsUnder('planner'), ['a,b c true', 'a c undefined']);
});

test('work left to subtasks that may not be planned is not done, and the supervisor may still split it', () => {
  const flow = { subtasks: false, steps: { write: { mode: 'coder' } } };
  const agent = ({ taskId, mode, number }) => {
    if (mode === 'supervisor') return { outcome: 'split', planned_subtasks };
    return taskId === 't' && number === 1 ? { planned_subtasks, remaining: ['the handle'] } : {};
  };
  const world = simulate({ tasks: [task('t', { flow, tier: 'smart' })], agent, config: { retry: { times: 0 } } }).run();
  assert.equal(modesOf(world.begun), 'coder-monk supervisor fixer landing coder-monk landing');
});

test('a planning step after a writer lands the change for its subtasks to see', () => {
  const steps = {
    write: { mode: 'coder', next: 'plan' },
    plan: { mode: 'planner', next: 'sum' },
    sum: { mode: 'ask' },
  };
  const agent = ({ step }) => (step === 'plan' ? { planned_subtasks } : {});
  const world = simulate({ tasks: [task('t', { flow: { steps } })], agent }).run();
  assert.equal(modesOf(world.begun), 'coder-monk strategic-planner landing fixer landing researcher landing');
});

test('branches are read-only and side by side, and the worst outcome counts', () => {
  const world = atPanel();
  const [security, tests] = world.running;
  assert.deepEqual([security.edit, tests.edit], [[], []]);
  world.end(security, { outcome: 'changes', planned_subtasks }).end(tests, { outcome: 'approved' });
  assert.deepEqual([modesOf(world.running), world.tasks.length], ['coder-monk', 1]);
});

test('a branch that ends while another has halted the task is not paid for again', () => {
  const world = atPanel();
  const [security, tests] = world.running;
  world.end(security, { status: 'Blocked', blocked_on: { kind: 'decision' } }).end(tests, { outcome: 'approved' });
  world.restart().answer('t', 'continue');
  assert.equal(modesOf(world.running), 'security-critic');
  assert.equal(modesOf(world.end(world.running[0], { outcome: 'approved' }).running), 'landing');
});

test("a branch's approval does not outlast a detour that changes the code", () => {
  const world = atPanel();
  const [security, tests] = world.running;
  world.end(security, { outcome: 'approved' }).end(tests, { status: 'Blocked', blocked_on: { kind: 'coverage' } });
  assert.equal(modesOf(world.end(world.running[0], {}).running), 'security-critic test-critic');
});

test('two branches that crash alike are not one failure twice, and a branch climbs like any step', () => {
  const crash = { ending: { kind: 'invalid', reason: 'It wrote no result.' } };
  const world = atPanel({ config: { retry: { backoff_seconds: 0 } } });
  for (const job of world.running) world.end(job, crash);
  assert.equal(modesOf(world.running), 'security-critic test-critic');
  world.end(world.running[0], { outcome: 'approved' }).end(world.running[0], crash);
  assert.deepEqual([modesOf(world.running), world.running[0].tier], ['test-critic', 'smart']);
});

test('under suggest, whatever may have changed the project waits for approval', () => {
  const tasks = [
    task('code'),
    task('command', { flow: { steps: { generate: { run: 'make types' } } } }),
    task('read', { suggested_mode: 'researcher' }),
  ];
  const world = simulate({ tasks, config: { autonomy: 'suggest' } }).run();
  assert.deepEqual(world.statuses(), { code: 'Blocked', command: 'Blocked', read: 'Done' });
  assert.equal(world.answer('code', 'reject: Use a map.').run().task('code').status, 'Blocked');
  world.answer('code', 'approve').answer('command', 'reject').run();
  assert.deepEqual(world.statuses(), { code: 'Done', command: 'Cancelled', read: 'Done' });
  assert.equal(world.task('code').progress.attempts, 2);
});
