import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulate, task } from '../support/simulator.ts';

const newFailure = ({ number }) => ({ status: 'Failed', error_message: `Slip ${number}.`, logs: `output ${number}` });
const sameFailure = () => ({ status: 'Failed', error_message: 'The same slip.' });

/** One task whose worker does as `worker` says, under a supervisor that gives `verdict`. */
function failing(worker, { verdict = { outcome: 'minor' }, details, ...options } = {}) {
  const agent = (job) => (job.mode === 'supervisor' ? verdict : worker(job));
  return simulate({ tasks: [task('t', details)], agent, ...options });
}

const rungs = ({ attempts }) => attempts.map(({ mode, tier }) => (mode === 'supervisor' ? 'S' : tier)).join(' ');
const WHOLE_LADDER = `standard standard standard standard smart${' S smart'.repeat(5)}`;

test('three retries, a stronger tier, five supervised tries, then a P1 question with the last output', () => {
  const world = failing(newFailure).run();
  assert.equal(rungs(world), WHOLE_LADDER);
  assert.deepEqual(
    world.attempts.slice(0, 5).map(({ at }) => at / 1000),
    [0, 5, 15, 35, 35],
  );
  const [{ kind, priority, question, details }, ...others] = world.questions;
  assert.deepEqual([kind, priority, others], ['stuck', 'P1', []]);
  assert.match(question, /^"Do t" is still not done after 15 attempts/);
  assert.match(details, /Slip 15\..*output 15/s);
});

test('a kill after every event buys no attempt', () => {
  const world = failing(newFailure);
  while (world.step()) world.restart();
  assert.equal(rungs(world), WHOLE_LADDER);
});

test("the supervisor's five tries are for the whole task, whatever its verdicts and whichever step fails", () => {
  const flow = { steps: { one: { mode: 'coder-monk', next: 'two' }, two: { mode: 'fixer' } } };
  const agent = (job) => {
    if (job.mode === 'supervisor') return { outcome: job.step === 'judge' && job.number > 9 ? 'sharpen' : 'minor' };
    return job.number === 9 ? {} : newFailure(job);
  };
  const world = simulate({ tasks: [task('t', { flow })], agent }).run();
  assert.equal(world.attempts.filter(({ mode }) => mode === 'supervisor').length, 5);
  assert.deepEqual([world.attempts.at(-1).step, world.task('t').status], ['two', 'Blocked']);
});

test('a fallback runner takes the place of the stronger tier, and the top tier has neither', () => {
  const world = failing(newFailure, { config: { fallback: 'spare', retry: { times: 0, supervised_tries: 0 } } }).run();
  assert.deepEqual(
    world.attempts.map(({ runner, tier }) => `${runner} ${tier}`),
    ['anthropic standard', 'spare standard'],
  );
  const config = { retry: { times: 0, supervised_tries: 1 } };
  assert.equal(rungs(failing(newFailure, { config, details: { tier: 'smart' } }).run()), 'smart S smart');
});

test('the same failure twice on the same input skips a rung', () => {
  assert.equal(rungs(failing(sameFailure).run()), 'standard standard smart S smart');
  assert.equal(rungs(failing(({ number }) => ({ ...sameFailure(), input: `tree ${number}` })).run()), WHOLE_LADDER);
  const land = ({ id }) => ({ kind: 'refused', reason: 'test failed.', details: `1 failed in ${id.split('-')[1]} ms` });
  assert.equal(rungs(failing(() => ({}), { land }).run()), 'standard standard smart S smart');
});

test('without escalation a task fails after its retries, as Error if it gave no valid result', () => {
  const config = { retry: { escalate: false } };
  const stalled = () => ({ ending: { kind: 'invalid', reason: 'It was idle for 300 s, and was stopped.' } });
  for (const [worker, status] of [
    [sameFailure, 'Failed'],
    [stalled, 'Error'],
  ]) {
    const world = failing(worker, { config }).run();
    assert.deepEqual([world.attempts.length, world.task('t').status, world.questions], [4, status, []]);
  }
});

test('the supervisor may sharpen the task or give it to another mode', () => {
  const verdict = { outcome: 'reroute', recommended_mode: 'database', summary: 'It needs a migration.' };
  const world = failing(({ mode }) => (mode === 'coder-monk' ? sameFailure() : {}), { verdict }).run();
  assert.deepEqual([world.attempts.at(-1).mode, world.task('t').status], ['database-specialist', 'Done']);
  assert.ok(world.notes.some(({ text }) => text === verdict.summary));
  assert.equal(world.task('t').progress.last_failure, undefined);
});

test('a split lands none of the failed work, and the task resumes after its parts', () => {
  const verdict = { outcome: 'split', planned_subtasks: [{ description: 'Half', suggested_mode: 'fixer' }] };
  const world = failing(({ taskId, number }) => (taskId === 't' && number < 4 ? sameFailure() : {}), { verdict }).run();
  assert.deepEqual(
    world.begun.slice(3).map(({ taskId, mode }) => `${taskId === 't' ? 'task' : 'part'} ${mode ?? 'lands'}`),
    ['task supervisor', 'part fixer', 'part lands', 'task coder-monk', 'task lands'],
  );
});

test('however the ladder ends, the question shows the last failure below the reason', () => {
  for (const [options, reason] of [
    [{ verdict: { outcome: 'person', summary: 'The criteria clash.' } }, /^The criteria clash\..*output 5$/s],
    [{ verdict: { status: 'Failed' } }, /^The supervisor could not help.*output 5$/s],
    [{ config: { max_attempts: 2 } }, /^It has started 2 attempts.*output 2$/s],
  ])
    assert.match(failing(newFailure, options).run().questions[0].details, reason);

  const flood = () => ({ status: 'Failed', logs: `${'noise\n'.repeat(10_000)}the cause` });
  const { details } = failing(flood).run().questions[0];
  assert.ok(details.length < 2500 && details.endsWith('the cause'));
});

test("a flow's own question shows the check that keeps failing, and not one that has passed since", () => {
  const steps = {
    test: { checks: 'all', max_visits: 2, outcomes: { pass: 'confirm', fail: 'mend' }, exhausted: 'confirm' },
    mend: { mode: 'fixer', next: 'test' },
    confirm: { ask: 'Land it?', outcomes: { land: 'end' } },
  };
  const red = { outcome: 'fail', reason: 'test failed.', details: 'expected 2, got 3' };
  const asked = (...verdicts) =>
    simulate({ tasks: [task('t', { flow: { steps } })], checks: () => verdicts.shift() }).run().questions[0].details;
  assert.match(asked(red, red), /expected 2, got 3/);
  assert.equal(asked(red, 'pass'), undefined);
});

test('max_attempts also caps waits that cost no retry', () => {
  const limited = () => ({ ending: { kind: 'interrupted', reason: 'Rate limit.', limited: { seconds: 60 } } });
  const world = failing(limited, { config: { max_attempts: 7 } }).run();
  assert.deepEqual([world.begun.length, world.task('t').progress.failures], [7, undefined]);
  assert.equal(world.questions[0].kind, 'stuck');
});

test('steps that use no model do not count towards max_attempts, before the last attempt or after it', () => {
  const steps = {
    lint: { run: 'lint', next: 'write' },
    write: { mode: 'coder', next: 'check' },
    check: { checks: 'all', outcomes: { pass: 'pack' } },
    pack: { run: 'pack' },
  };
  const world = failing(() => ({}), { config: { max_attempts: 1 }, details: { flow: { steps } } }).run();
  assert.equal(world.task('t').status, 'Done');
});

test('a loop of steps that use no model is stopped, also across a restart', () => {
  for (const work of [{ checks: 'all' }, { run: 'true' }]) {
    const flow = { steps: { spin: { ...work, max_visits: 1000, outcomes: { pass: 'spin' } } } };
    const world = failing(() => ({}), { details: { flow } });
    world.run(() => world.begun.length === 50);
    world.restart().run();
    assert.equal(world.begun.length, 100);
    assert.match(world.questions[0].details, /100 commands and checks in a row/);
    assert.equal(world.answer('t', 'retry').run().begun.length, 200);
  }
});

test("a person's retry or answer starts the count again, and cancel ends it", () => {
  for (const order of [
    (world) => world.edit('t', { status: 'Pending' }),
    (world) => world.answer('t', 'retry'),
    (world) => world.answer('t', 'Use the other library.'),
  ]) {
    const world = failing(newFailure, { config: { max_attempts: 6 } }).run();
    order(world).run();
    assert.deepEqual([world.attempts.length, world.questions.length], [12, 2]);
    assert.equal(world.answer('t', 'cancel').run().task('t').status, 'Cancelled');
  }
});
