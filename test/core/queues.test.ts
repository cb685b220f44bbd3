import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulate, task } from '../support/simulator.ts';

const MODES = { p: 'solution-architect', c: 'coder-monk', v: 'code-critic', g: 'researcher' };
/** Tasks whose ids begin with the letter of their queue. */
const queued = (ids, fields) => ids.split(' ').map((id) => task(id, { suggested_mode: MODES[id[0]], ...fields }));
const idsOf = (jobs) => jobs.map(({ taskId }) => taskId).join(' ');

test('slots go round the queues that have work, so a long queue starves none', () => {
  const tasks = [...queued('c1 c2 c3 c4', { priority: 'P2' }), ...queued('v1 v2 g1 p1')];
  assert.equal(idsOf(simulate({ tasks }).run().attempts), 'c1 v1 g1 p1 c2 v2 c3 c4');
});

test('a cap holds its queue and leaves the other slots to the rest', () => {
  const world = simulate({ tasks: queued('c1 c2 c3 c4 g1'), jobs: 4, config: { queues: { coding: 2 } } });
  assert.equal(idsOf(world.running), 'c1 g1 c2');
  do assert.ok(world.running.filter(({ mode }) => mode === 'coder-monk').length <= 2);
  while (world.step());
  assert.equal(world.attempts.length, 5);
});

test("a P1 task takes the next free slot, out of its queue's turn and before a check step", () => {
  const world = simulate({ tasks: [...queued('c1', { flow: 'validated' }), ...queued('g1 c2')] });
  world.edit('c2', { priority: 'P1' }).step();
  assert.equal(idsOf(world.running), 'c2');
});

test('supervision goes before everything, and past the cap of its queue', () => {
  const config = { queues: { planning: 1 }, retry: { times: 0 } };
  const world = simulate({ tasks: queued('p1 c1', { tier: 'smart' }), jobs: 2, config });
  world.edit('urgent', task('urgent', { priority: 'P1' })).end(world.running[1], { status: 'Failed' });
  assert.deepEqual(
    world.running.map(({ mode }) => mode),
    ['solution-architect', 'supervisor'],
  );
});

test('a task that backs off holds no slot', () => {
  const agent = ({ taskId, number }) => (taskId === 'c1' && number === 1 ? { status: 'Failed' } : {});
  const { attempts } = simulate({ tasks: queued('c1 c2'), agent }).run();
  assert.deepEqual(
    attempts.map(({ taskId, at }) => `${taskId} at ${at}`),
    ['c1 at 0', 'c2 at 0', 'c1 at 5000'],
  );
});
