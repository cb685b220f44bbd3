import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as settled } from 'node:timers/promises';
import { valueOrThrow } from '../../src/base/problem.ts';
import { BackgroundTasks } from '../../src/coordinator/background-tasks.ts';
import { parseOverview } from '../../src/formats/overview/document.ts';

/** A periodic job that is due once and one other piece of work, which both read `world.overview`. */
function halfSaved(t) {
  t.mock.timers.enable({ apis: ['Date'] });
  const world = { overview: '', done: [] };
  const read = async () => valueOrThrow(parseOverview(Buffer.from(world.overview)));
  const host = {
    state: { paused: false, stopping: false },
    onAdded: () => world.done.push('periodic job'),
    onEnd() {},
  };
  const background = new BackgroundTasks(host, [{ isDueAtRest: () => true, run: () => read().then(() => ['chore']) }]);
  background.startDue(true);
  background.start({}, () => read().then(() => world.done.push('other work')));
  const wait = async () => {
    await settled();
    t.mock.timers.tick(1000);
    background.startDue(false);
    await settled();
  };
  return { world, host, background, wait };
}

test('background work that meets a half-saved overview waits out the pause, and is then done', async (t) => {
  const { world, host, background, wait } = halfSaved(t);
  host.state.paused = true;
  for (let round = 0; round < 20; round++) await wait();
  assert.deepEqual([background.busy, background.dueTimes(), background.failure], [false, [], undefined]);
  [world.overview, host.state.paused] = ['{ "tasks": [] }', false];
  assert.equal(background.busy, true);
  await wait();
  assert.deepEqual([world.done.sort(), background.busy], [['other work', 'periodic job'], false]);
});

test('work that can never read it ends the run with the reason', async (t) => {
  const { background, wait } = halfSaved(t);
  for (let round = 0; round < 10; round++) await wait();
  assert.match(background.failure.error.message, /The file is empty/);
});
