import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { assertLanding, gitProject, writeFiles } from '../support/git-project.ts';
import { gitShim, runVictim, withShim } from '../support/git-shim.ts';

const CHANGE = { 'a.txt': 'one\ntwo\n', 'gone.txt': null, 'new/é b.txt': 'brand new\n', 'z.txt': 'last\n' };
const KILL = 'kill -9 $VICTIM';
const KILL_BOTH = 'kill -9 $VICTIM $$';
const HALF_WRITTEN = ': > .git/index.lock; rm gone.txt a.txt; mkdir new; printf brand > "new/é b.txt"';

async function readyToLand() {
  const project = await gitProject({ files: { 'gone.txt': 'g\n', 'z.txt': 'z\n' } });
  const isUntouched = project.leaveUncommittedWork();
  await project.attempt('t', CHANGE);
  return { project, isUntouched };
}

async function assertLandsOnce(project) {
  const landing = await project.land('t', { id: 'once' });
  assert.deepEqual(landing, { kind: 'landed', commit: project.git('rev-parse', 'HEAD') });
  assert.deepEqual(project.subjects(), ['chore: do t', 'By hand', 'Start']);
  for (const [path, content] of Object.entries(CHANGE)) assert.equal(project.read(path), content ?? undefined);
  assert.equal(project.git('status', '-s', '--', ...Object.keys(CHANGE)), '');
  assert.equal(project.git('for-each-ref', 'refs/taskbus'), '');
  const locks = readdirSync(join(project.root, '.git'), { recursive: true }).filter((name) => name.endsWith('.lock'));
  assert.deepEqual(locks, []);
}

describe('after a SIGKILL', { concurrency: 2 }, () => {
  test("a file that the person edits after the kill is asked about, and others' locks stay", async () => {
    const { project } = await readyToLand();
    await runVictim(project, gitShim('merge', `${HALF_WRITTEN}; ${KILL_BOTH}`));
    project.write({ 'z.txt': 'my own\n', '.git/refs/heads/other.lock': '' });
    await project.restart();
    assertLanding(await project.land('t', { id: 'once' }), 'held', /interrupted, and z\.txt changed/);
    assert.deepEqual([project.read('z.txt'), project.read('.git/refs/heads/other.lock')], ['my own\n', '']);
    project.write({ 'z.txt': null, '.git/refs/heads/other.lock': null });
    await assertLandsOnce(project);
  });

  test('a commit that the person amends before the restart has still landed', async () => {
    const { project } = await readyToLand();
    await runVictim(project, gitShim('merge', `git "$@"; ${KILL}`));
    const commit = project.git('rev-parse', 'HEAD');
    project.git('commit', '-q', '--amend', '-m', 'Reworded', '--only');
    assert.deepEqual(await (await project.restart()).land('t', { id: 'once' }), { kind: 'landed', commit });
  });
});

test('a git that is killed alone is cleaned up after, and the landing finished', async () => {
  const { project, isUntouched } = await readyToLand();
  await withShim(gitShim('merge', `${HALF_WRITTEN}; kill -9 $$`), () => assertLandsOnce(project));
  isUntouched();
});

test('an edit or an ignored file that appears at the last moment is not overwritten, stashed or rolled over', async () => {
  const { project, isUntouched } = await readyToLand();
  project.git('config', 'merge.autoStash', 'true');
  const land = (script) => withShim(gitShim('merge', `${script}; git "$@"`), () => project.land('t'));
  assertLanding(await land('printf on > a.txt'), 'held', /a\.txt/);
  assert.equal(project.read('a.txt'), 'on');
  project.git('checkout', 'a.txt');
  assertLanding(await land('mkdir new; echo "*" > new/.gitignore; echo mine > "new/é b.txt"'), 'held', /b\.txt/);
  assert.deepEqual([project.read('new/é b.txt'), project.git('stash', 'list')], ['mine\n', '']);
  isUntouched();
});

test("another git's lock holds a landing, and is left alone", async () => {
  const { project } = await readyToLand();
  const landing = await withShim(gitShim('merge', ': > .git/index.lock; git "$@"'), () => project.land('t'));
  assertLanding(landing, 'held', /index\.lock/);
  assert.ok(existsSync(join(project.root, '.git/index.lock')));
  writeFiles(project.root, { '.git/index.lock': null });
  await assertLandsOnce(project);
});
