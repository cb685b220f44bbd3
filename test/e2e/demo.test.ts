import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { rig } from '../support/rig.ts';

test("the demo plans, works side by side, repairs a failure and lands, whatever the user's key and git config", async (t) => {
  const hostile = '[commit]\ngpgsign = true\n[gpg]\nprogram = false\n[user]\nuseConfigOnly = true\n';
  const project = await rig(t, { model: () => ({ status: 401 }), files: { gitconfig: hostile } });
  Object.assign(project.env, {
    TMPDIR: project.outside,
    GIT_CONFIG_GLOBAL: project.path('gitconfig'),
    GIT_DIR: project.path('none'),
  });
  const { events, summary } = await project.exits(0, 'demo', '--json');
  assert.deepEqual(project.server.requests, []);
  assert.equal(events.all[0].scripted, true);
  assert.deepEqual([summary.counts.Done, summary.counts.Validated, summary.open], [4, 1, []]);

  const pair = events.where(({ type, taskId }) => type.startsWith('attempt_') && taskId.includes(':feat:'));
  assert.deepEqual(
    pair.slice(0, 2).map(({ type }) => type),
    ['attempt_started', 'attempt_started'],
  );
  assert.deepEqual(
    events.where({ type: 'set_back' }).map(({ taskId, reason }) => `${taskId} ${reason}`),
    ['020:feat:durations The check "test" failed.'],
  );

  const { root, log } = events.all.at(-1);
  assert.equal(log.filter((line) => / (feat|docs): /.test(line)).length, 3);
  project.write({ 'day.txt': '2026-03-02 website 1h30m\n2026-03-02 website 45m\n' });
  const printed = execFileSync(process.execPath, ['bin/hours.js', '--json', project.path('day.txt')], { cwd: root });
  assert.deepEqual(JSON.parse(printed), { website: 135 });
});
