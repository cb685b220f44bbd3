import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { identify } from '../../src/platform/processes.ts';
import { farm } from '../support/farm.ts';
import { redisServer } from '../support/redis.ts';
import { HOLD, task } from '../support/rig.ts';

const { skip } = redisServer;

test('with a worker killed, another frozen, Redis emptied and the coordinator killed, every task lands once', {
  skip,
}, async (t) => {
  const ids = ['a', 'b', 'c', 'd'];
  const { project, redis, startWorker, jobRefs, landed } = await farm(t, {
    tasks: ids.map((id) => task(id)),
    config: { jobs: 4 },
    agent: () => HOLD,
  });
  const workers = await Promise.all(['one', 'two', 'three'].map((name) => startWorker(name)));
  const { attempts } = project;
  const on = (name) => attempts.until(({ env }) => env.TASKBUS_WORKER === name);
  const finish = (attempt) => attempt.finish({ files: { [`${attempt.taskId}.txt`]: attempt.env.TASKBUS_WORKER } });
  const first = project.start('run', '--json');
  const [killed, frozen, steady] = await Promise.all(workers.map(({ name }) => on(name)));

  const { grandchild } = await killed.act({ files: { 'begun.txt': 'half' }, grandchild: true });
  await first.events.until({ type: 'activity', taskId: killed.taskId, text: 'Received its work so far' });

  // Three jobs are being worked on and one waits. Redis forgets them all.
  await redis.restartEmpty();
  await Promise.all(workers.map(({ events }) => events.until({ text: 'Redis is back.' })));
  await first.kill();
  const second = project.start('run', '--json');
  await second.events.until({ type: 'attempt_started', taskId: steady.taskId, adopted: true });

  process.kill(workers[1].pid, 'SIGSTOP');
  await workers[0].kill();
  const killedAt = Date.now();
  await killed.ended;
  await frozen.finish({ files: { 'late.txt': 'late' }, result: { summary: 'Too late.' } });

  // The job that Redis forgot gets the free slot, unless one that has moved on comes first.
  await finish(steady);
  const forgotten = attempts
    .until((one) => ![killed, frozen, steady].some(({ taskId }) => taskId === one.taskId))
    .then(finish);
  const givenUp = (name) => second.events.until({ text: `Its job moves on. The worker ${name} fell silent.` });
  const seconds = (Date.parse((await givenUp('one')).time) - killedAt) / 1000;
  assert.ok(seconds < 15, `The job moved on after ${seconds} s.`);
  assert.equal(identify(grandchild), undefined);

  // The frozen worker wakes with a finished attempt whose job has been given up.
  await givenUp('two');
  process.kill(workers[1].pid, 'SIGCONT');
  const again = (earlier) => attempts.until((one) => one.taskId === earlier.taskId && one !== earlier);
  const redone = again(frozen).then(finish);
  const resumed = await again(killed);
  assert.equal(readFileSync(join(resumed.cwd, 'begun.txt'), 'utf8'), 'half');
  assert.match(resumed.brief, /Another agent began it/);
  assert.equal(resumed.number, 1);
  await Promise.all([finish(resumed), redone, forgotten]);

  assert.equal((await second.exited).code, 0);
  assert.deepEqual(landed(), ids);
  assert.deepEqual(
    attempts.all.map(({ taskId }) => taskId).sort(),
    [...ids, killed.taskId, frozen.taskId].sort(),
    'only the attempts of the two lost workers were made again',
  );
  assert.equal(project.read('begun.txt'), 'half');
  assert.equal(project.read('late.txt'), undefined);
  assert.doesNotMatch(project.read(`.state/tasks/${frozen.taskId}.json`), /Too late/);
  for (const worker of workers.slice(1)) assert.equal((await worker.kill('SIGTERM')).code, 0);
  assert.equal(jobRefs(), '');
});
