import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { test } from 'node:test';
import { setImmediate as settled } from 'node:timers/promises';
import { valueOrThrow } from '../../src/base/problem.ts';
import { BackgroundTasks } from '../../src/coordinator/background-tasks.ts';
import { parseOverview } from '../../src/formats/overview/document.ts';

/** A routine that is due once and an answered proposal, which both read `world.overview`. */
function halfSaved(t) {
  t.mock.timers.enable({ apis: ['Date'] });
  const world = { overview: '', posted: [] };
  const read = async () => valueOrThrow(parseOverview(Buffer.from(world.overview)));
  const engine = {
    state: { paused: false, stopping: false },
    jobs: {},
    hint() {},
    post: ({ type }) => world.posted.push(type),
  };
  const errands = new BackgroundTasks({}, engine, {
    routines: [{ isDueAtRest: () => true, run: () => read().then(() => ['chore']) }],
    applyProposal: () => read().then(() => []),
  });
  errands.startDue(true);
  errands.takeAnswer({ kind: 'proposal', answer: 'approve' });
  const wait = async () => {
    await settled();
    t.mock.timers.tick(1000);
    errands.startDue(false);
    await settled();
  };
  return { world, engine, errands, wait };
}

test('an errand that meets a half-saved overview waits out the pause, and is then done', async (t) => {
  const { world, engine, errands, wait } = halfSaved(t);
  engine.state.paused = true;
  for (let round = 0; round < 20; round++) await wait();
  assert.deepEqual([errands.busy, errands.dueTimes(), engine.jobs.failure], [false, [], undefined]);
  [world.overview, engine.state.paused] = ['{ "tasks": [] }', false];
  assert.equal(errands.busy, true);
  await wait();
  assert.deepEqual([world.posted.sort(), errands.busy], [['answered', 'takenOn'], false]);
});

test('one that can never read it ends the run with the reason', async (t) => {
  const { engine, wait } = halfSaved(t);
  for (let round = 0; round < 10; round++) await wait();
  assert.match(engine.jobs.failure.error.message, /The file is empty/);
});

test('proposals are applied in the order of their answers, however long the first waits for the lock', async () => {
  const [applied, lock] = [[], new EventEmitter()];
  const applyProposal = async ({ id }) => {
    if (id === 'first') await once(lock, 'free');
    applied.push(id);
    return [];
  };
  const errands = new BackgroundTasks({}, { hint() {}, post() {} }, { routines: [], applyProposal });
  for (const id of ['first', 'second']) errands.takeAnswer({ id, kind: 'proposal', answer: 'approve' });
  await settled();
  lock.emit('free');
  await settled();
  assert.deepEqual(applied, ['first', 'second']);
});
