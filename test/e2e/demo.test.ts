import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { rig } from '../support/rig.ts';

test("the demo goes from a request to a proven branch, and refuses a shortcut, whatever the user's key and git config", async (t) => {
  const hostile = '[commit]\ngpgsign = true\n[gpg]\nprogram = false\n[user]\nuseConfigOnly = true\n';
  const project = await rig(t, { model: () => ({ status: 401 }), files: { gitconfig: hostile } });
  Object.assign(project.env, {
    TMPDIR: project.outside,
    GIT_CONFIG_GLOBAL: project.path('gitconfig'),
    GIT_DIR: project.path('none'),
  });
  const { stdout } = await project.exits(0, 'demo');
  assert.deepEqual(project.server.requests, []);
  assert.match(stdout, /▸ 020.*\n▸ 030|▸ 030.*\n▸ 020/);
  assert.match(stdout, /Finished 5 tasks.*4 Done, 1 Validated/);
  assert.match(stdout.match(/^↻.*/gm).join('\n'), /^↻ 020:feat:durations {2}The change weakens the tests.*$/);
  assert.match(stdout, /\$ taskbus pr[\s\S]*under 60[\s\S]*No existing test was changed[\s\S]*Proven: 6 of the 6/);

  const [, root] = /The project is in (.*)/.exec(stdout);
  assert.equal(
    stdout.match(/^ {2}\w+ (feat|docs): /gm).length,
    4,
    'the first commit, and three with the revision folded in',
  );
  project.write({ 'day.txt': '2026-03-02 website 1h30m\n2026-03-02 website 45m\n' });
  const printed = execFileSync(process.execPath, ['bin/hours.js', '--json', project.path('day.txt')], { cwd: root });
  assert.equal(String(printed), '{\n  "website": 135\n}\n');
});
