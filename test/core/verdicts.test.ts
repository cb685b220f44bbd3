import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulate, task } from '../support/simulator.ts';

const PASS = { target_task_id: 'work', validation_result_for_target: 'Validated' };
const REFUSED = { kind: 'refused', reason: 'The check "test" failed.' };
const ONE_TRY = { retry: { times: 0, escalate: false } };

function judged({ status, ...options }) {
  const tasks = [task('work', { status: 'Done' }), task('judge', { suggested_mode: 'guardian-validator', status })];
  return simulate({ tasks, agent: () => PASS, config: ONE_TRY, ...options });
}

test("a pass marks its target only once the validator's own checks have passed", () => {
  const world = judged({});
  world.end(world.running[0]).restart();
  assert.equal(world.task('work').status, 'Done');
  assert.deepEqual(world.run().statuses(), { work: 'Validated', judge: 'Done' });
});

test('the verdict of a refused result does not stand, whoever wrote it', () => {
  const land = () => REFUSED;
  for (const world of [judged({ land }), judged({ land, status: 'In Progress' }).writeResult('judge', PASS)]) {
    assert.deepEqual(world.run().statuses(), { work: 'Done', judge: 'Failed' });
    assert.equal(world.task('work').validation_result, undefined);
  }
});

test('a refused pass does not come back with a later result that gives none', () => {
  for (const verdict of [PASS, { status: 'Validated' }]) {
    const landings = [REFUSED];
    const agent = ({ number }) => (number === 1 ? verdict : {});
    const world = judged({ agent, land: () => landings.shift(), config: {} });
    assert.deepEqual(world.run().statuses(), { work: 'Done', judge: 'Done' });
  }
});

test('a pass does not finish a target that was reopened meanwhile', () => {
  const world = judged({});
  world.end(world.running[0]).edit('work', { status: 'Failed' });
  assert.deepEqual(world.run().statuses(), { work: 'Failed', judge: 'Done' });
});

test('a result file that calls a finished task Validated is checked first', () => {
  const world = simulate({ tasks: [task('t')] }).run();
  assert.equal(world.writeResult('t', { status: 'Validated' }).task('t').status, 'Implemented');
  assert.deepEqual([world.run().task('t').status, world.landings.length], ['Validated', 2]);
});

test('a result file gives no outcome for a question, a check or a command', () => {
  for (const gate of [{ ask: 'Ship it?' }, { checks: 'all' }, { run: 'make audit' }]) {
    const steps = { gate: { ...gate, outcomes: { pass: 'ship', fail: 'fail' } }, ship: { run: 'make ship' } };
    const world = simulate({ tasks: [task('t', { flow: { steps } })] }).writeResult('t', { outcome: 'pass' });
    assert.equal(world.task('t').progress.step, 'gate');
    assert.match(world.events.at(-1).text, /cannot give the outcome of the step "gate"/);
  }
});
