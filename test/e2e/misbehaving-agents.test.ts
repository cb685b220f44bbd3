import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { eventually } from '../support/programs.ts';
import { HOLD, rig, task } from '../support/rig.ts';

/** A zombie counts: in a container there may be nobody to reap it. */
const dies = (pid) => {
  assert.ok(pid > 1, `${pid} is no pid`);
  return eventually(() => {
    const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
    assert.ifError(error);
    return /^\s*(Z|$)/.test(stdout);
  });
};

test('no valid result is a failed attempt, and the next brief says exactly why', async (t) => {
  const faults = {
    crashes: [
      { result: null, print: 'Segmentation fault in parser', exit: 139 },
      /exited with code 139.*Segmentation fault in parser/s,
    ],
    silent: [{ result: null }, /exited with code 0 and wrote no result/],
    'cut-off': [
      { result: '{"taskId": "cut-off", "status": "Do' },
      /The result is not valid: \.state\/tasks\/cut-off\.json:1:\d+/,
    ],
    'odd-status': [{ result: { status: 'Splendid' } }, /The result is not valid: .*Splendid/],
    impostor: [{ result: { taskId: 'bystander' } }, /The result is not valid: .*bystander/],
  };
  const tasks = [...Object.keys(faults).map((id) => task(id)), task('bystander', { status: 'Blocked' })];
  const project = await rig(t, { tasks, agent: ({ taskId, number }) => (number === 1 ? faults[taskId][0] : {}) });
  await project.exits(3, 'run', '--jobs', '2');
  for (const [taskId, [, told]] of Object.entries(faults)) {
    assert.match(project.attempts.where({ taskId, number: 2 })[0].brief, told);
    assert.equal(project.task(taskId).status, 'Done');
  }
  assert.equal(project.task('bystander').status, 'Blocked');
});

test('spent retries end in Error or Failed, and stop only what depends on them', async (t) => {
  const deeds = {
    mute: { result: null },
    honest: { result: { status: 'Failed', error_message: 'No such API' } },
    grumpy: { exit: 1 },
  };
  const tasks = [task('mute'), task('honest'), task('grumpy'), task('later', { dependencies: ['mute'] })];
  const config = { retry: { times: 1, backoff_seconds: 0.3 } };
  const project = await rig(t, { tasks, config, agent: ({ taskId }) => deeds[taskId] });
  const { summary, events } = await project.exits(1, 'run', '--jobs', '2', '--json');
  assert.deepEqual(project.statuses(), { mute: 'Error', honest: 'Failed', grumpy: 'Done', later: 'Pending' });
  assert.match(summary.open.find(({ taskId }) => taskId === 'honest').reason, /No such API/);
  assert.equal(events.where({ type: 'set_back', taskId: 'mute' })[0].next, 'retry 1 of 1 in 0.3 s');
  assert.equal(project.attempts.all.length, 5);
});

for (const [limit, work, told] of [
  ['idle_seconds', 'wait', /idle for 1 s/],
  ['attempt_seconds', 'while echo busy; do sleep 0.2; done', /past its limit of 1 s/],
]) {
  test(`an agent that hangs is ended at ${limit}, with its grandchild`, async (t) => {
    const command = `trap '' TERM; sleep 600 & echo $! > grandchild; trap - TERM; ${work}`;
    const config = { runner: 'hangs', runners: { hangs: { command } }, timeouts: { [limit]: 1 }, retry: { times: 0 } };
    const project = await rig(t, { tasks: [task('a')], config });
    assert.match((await project.exits(1, 'run')).stdout, told);
    assert.equal(project.task('a').status, 'Error');
    await dies(Number(project.read('grandchild')));
  });
}

test('a result counts though its agent lingers or leaves a grandchild, and both are ended', async (t) => {
  const config = { timeouts: { exit_grace_seconds: 0.2 } };
  const project = await rig(t, { tasks: [task('lingers'), task('litters')], config, agent: () => HOLD });
  const run = project.start('run', '--jobs', '2');
  const [lingers, litters] = await Promise.all(
    ['lingers', 'litters'].map((taskId) => project.attempts.until({ taskId })),
  );
  const left = await Promise.all([lingers, litters].map((attempt) => attempt.act({ grandchild: true })));
  await Promise.all([lingers.act({ result: {} }), litters.finish()]);
  assert.equal((await run.exited).code, 0);
  assert.deepEqual(project.statuses(), { lingers: 'Done', litters: 'Done' });
  for (const pid of [lingers.pid, ...left.map(({ grandchild }) => grandchild)]) await dies(pid);
});

test('a false Done is caught by a check and by verify, whose output goes into the next brief', async (t) => {
  const deeds = [{ files: { 'sum.txt': '5' } }, { files: { 'sum.txt': '4' } }, { files: { 'notes.txt': 'done' } }];
  const project = await rig(t, {
    tasks: [task('a', { verify: 'cat notes.txt' })],
    files: { 'sum.txt': '4' },
    config: { checks: { sums: 'test "$(cat sum.txt)" = 4 || { echo "2 + 2 gave $(cat sum.txt)"; exit 1; }' } },
    agent: ({ number }) => deeds[number - 1],
  });
  const { events } = await project.exits(0, 'run', '--json');
  const [, second, third] = project.attempts.all.map(({ brief }) => brief);
  assert.match(second, /The check "sums" failed.*2 \+ 2 gave 5/s);
  assert.match(third, /What was wrong with attempt 2.*notes\.txt: No such file/s);
  assert.equal(events.where({ type: 'status_changed', to: 'Done' }).length, 1);
});

test('Ctrl-C ends the agents and keeps their work, and the next run goes on at no cost in retries', async (t) => {
  const agent = ({ number }) => (number === 1 ? HOLD : { shell: 'cat half.txt > whole.txt' });
  const project = await rig(t, { tasks: [task('a')], agent, git: true, config: { retry: { times: 0 } } });
  const run = project.start('run');
  const attempt = await project.attempts.until({ taskId: 'a' });
  const { grandchild } = await attempt.act({ files: { 'half.txt': 'half' }, grandchild: true });
  const { code, stdout } = await run.kill('SIGINT');
  assert.equal(code, 130);
  assert.match(stdout, /Partial work is kept/);
  for (const pid of [attempt.pid, grandchild]) await dies(pid);
  assert.deepEqual([project.task('a').status, project.read('half.txt')], ['Pending', undefined]);

  await project.exits(0, 'run');
  assert.match(project.attempts.all[1].brief, /Attempt 1 was interrupted/);
  assert.equal(project.read('whole.txt'), 'half');
});
