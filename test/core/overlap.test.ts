import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulate, task } from '../support/simulator.ts';

/** A task of the flow `validated`, whose coder has finished and whose slow checks run. */
function checking(options = {}) {
  const agent = ({ step }) => (step === 'validate' ? { outcome: 'validated' } : {});
  const world = simulate({ tasks: [task('a', { flow: 'validated' })], jobs: 2, slow: true, agent, ...options });
  world.step();
  const at = (step) => world.running.find((job) => job.step === step);
  const running = () => world.running.map(({ step = 'landing', stopped }) => `${step}${stopped ? ' (stopped)' : ''}`);
  return { world, at, running };
}

const path = (world) => world.begun.map(({ step = 'landing' }) => step).join(' ');

test('the validator starts beside slow checks, and the landing waits for both', () => {
  for (const [first, second] of [
    ['check', 'validate'],
    ['validate', 'check'],
  ]) {
    const { world, at, running } = checking();
    assert.deepEqual(running(), ['check', 'validate']);
    world.end(at(first));
    assert.deepEqual(running(), [second]);
    assert.equal(world.run().task('a').status, 'Validated');
    assert.equal(path(world), 'write check validate landing');
  }
});

test('checks that fail stop the validator, cost no retry, and are waited for the next time', () => {
  const { world, at, running } = checking();
  world.end(at('check'), 'fail');
  assert.deepEqual(running(), ['validate (stopped)']);
  world.step();
  assert.deepEqual(running(), ['write']);
  assert.equal(world.task('a').progress.failures, undefined);
  world.step();
  assert.deepEqual(running(), ['check']);
  assert.equal(world.run().task('a').status, 'Validated');
});

test('a validator that approved before the checks failed has not validated the code that follows', () => {
  const { world, at, running } = checking();
  world.end(at('validate')).end(at('check'), 'fail');
  assert.deepEqual(running(), ['write']);
  const { status, progress } = world.task('a');
  assert.deepEqual([status, progress.validated, progress.landing], ['In Progress', undefined, undefined]);
  assert.equal(path(world.run()), 'write check validate write check validate landing');
});

test('a coder whom the validator sends back waits for the checks, and hears of both', () => {
  const { world, at, running } = checking();
  world.end(at('validate'), { outcome: 'failed', summary: 'No label.' });
  assert.deepEqual(running(), ['check']);
  world.end(at('check'), 'fail');
  assert.deepEqual(running(), ['write']);
  assert.deepEqual(
    world.notes.slice(-2).map(({ text }) => text),
    ['No label.', 'test: fail'],
  );
});

test("a validator's question stays open when the checks fail", () => {
  const { world, at } = checking();
  world.end(at('validate'), { status: 'Blocked', blocked_on: { kind: 'decision', detail: 'Which label?' } });
  world.end(at('check'), 'fail');
  assert.deepEqual([world.task('a').status, world.openQuestions.length], ['Blocked', 1]);
});

test('after a kill the validator is not paid again, and the landing checks the change', () => {
  const { world, running } = checking();
  world.restart();
  assert.deepEqual(running(), ['validate']);
  assert.equal(path(world.run()), 'write check validate landing');
});

test('the validator waits for quick checks, with one job, in place, and where someone must claim it', () => {
  const byClaim = { modes: { 'guardian-validator': { runner: 'external', edit: [] } } };
  for (const options of [{ slow: false }, { jobs: 1 }, { inPlace: true }, byClaim]) {
    const { world, running } = checking(options);
    assert.deepEqual([running(), world.task('a').progress.step], [['check'], 'check'], JSON.stringify(options));
  }
});

test('a step that can change the code never starts beside the checks', () => {
  const steps = {
    write: { mode: 'coder-monk', next: 'check' },
    check: { checks: 'all', overlap: true, outcomes: { pass: 'polish' } },
    polish: { mode: 'fixer' },
  };
  assert.deepEqual(checking({ flows: { validated: { steps } } }).running(), ['check']);
});
