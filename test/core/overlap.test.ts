import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shippedCatalog, simulate, task } from '../support/simulator.ts';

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

test('checks that fail stop the validator, go on alone once it has ended, and are waited for the next time', () => {
  const { world, at, running } = checking();
  world.end(at('check'), 'fail');
  assert.deepEqual(running(), ['validate (stopped)']);
  world.step();
  assert.deepEqual(running(), ['check']);
  world.end(at('check'), 'fail').step();
  assert.deepEqual([running(), world.task('a').progress.failures], [['check'], undefined]);
  assert.equal(world.run().task('a').status, 'Validated');
  assert.equal(path(world), 'write check validate check write check validate landing');
});

test('a verdict on code that fails, or that a fix then changes, counts for nothing', () => {
  for (const outcome of ['validated', 'failed'])
    for (const verdict of [{ outcome: 'fail' }, { outcome: 'pass', fixed: true }]) {
      const { world, at, running } = checking();
      world.end(at('validate'), { outcome }).end(at('check'), { reason: 'test', ...verdict });
      world.end(at('check'), { outcome: 'pass', reason: 'test', fixed: true });
      const { validated, visits } = world.task('a').progress;
      assert.deepEqual([running(), validated, visits], [['validate'], undefined, undefined]);
    }
});

test('a coder whom the validator sends back starts once the checks have passed', () => {
  const { world, at, running } = checking();
  world.end(at('validate'), { outcome: 'failed' });
  assert.deepEqual(running(), ['check']);
  world.end(at('check'));
  assert.deepEqual([running(), world.task('a').progress.visits], [['write'], { 'criteria-unmet': 1 }]);
});

test('a validator that has a question, or no result, is asked again after the checks', () => {
  for (const deed of [
    { status: 'Blocked', blocked_on: { kind: 'decision', detail: 'Which label?' } },
    { ending: { kind: 'invalid', reason: 'It left no result.' } },
  ]) {
    const { world, at, running } = checking();
    world.end(at('validate'), deed);
    assert.deepEqual([running(), world.questions], [['check'], []]);
    world.end(at('check'));
    assert.deepEqual([running(), world.task('a').progress.failures], [['validate'], undefined]);
  }
});

test('after a kill at any moment, the checks are still owed and the validator is not paid again', () => {
  for (const validatorHasEnded of [false, true]) {
    const { world, at } = checking();
    if (validatorHasEnded) world.end(at('validate'));
    assert.equal(world.restart().run().task('a').status, 'Validated');
    assert.equal(path(world), 'write check validate check landing');
  }
});

test('no later step is reached before the checks have passed, whatever ends first or is stopped', () => {
  const steps = {
    write: { mode: 'coder-monk', next: 'check' },
    check: { checks: 'all', overlap: true, outcomes: { pass: 'validate', fail: 'fail' } },
    validate: { mode: 'guardian-validator', outcomes: { validated: 'confirm' } },
    confirm: { ask: 'Publish?', outcomes: { yes: 'end' } },
  };
  const approve = ({ world, at }) => world.end(at('validate'), { outcome: 'validated', summary: 'All met.' });
  const stop = ({ world }) => world.send({ type: 'stop' }).run().restart();
  for (const deeds of [[], [approve], [stop], [approve, stop]])
    for (const verdict of ['pass', 'fail']) {
      const scene = checking({ flows: { validated: { steps } }, checks: () => verdict });
      for (const deed of deeds) deed(scene);
      const { questions } = scene.world.run();
      assert.equal(scene.world.task('a').status, verdict === 'pass' ? 'Blocked' : 'Failed');
      assert.equal(questions.length, verdict === 'pass' ? 1 : 0);
      if (verdict === 'pass' && deeds.includes(approve)) assert.equal(questions[0].details, 'All met.');
    }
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

test('nor does the judge of a change that a command made, as a message would send it back past the checks', () => {
  const steps = { ...shippedCatalog.flows.get('validated').steps, write: { run: 'make', next: 'check' } };
  assert.deepEqual(checking({ flows: { validated: { steps } } }).running(), ['check']);
});

test("the checks stay owed when the judge's step is edited to write while the run is stopped", () => {
  const steps = structuredClone(shippedCatalog.flows.get('validated').steps);
  const { world } = checking({ flows: { validated: { steps } } });
  world.send({ type: 'stop' }).run();
  steps.validate.mode = 'fixer';
  assert.equal(path(world.restart().run()), 'write check validate validate check landing');
});
