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
const killInHook = (condition) =>
  `mkdir -p .git/killing; printf '#!/bin/sh\\n%s\\n' '${condition} && kill -9 $VICTIM $PPID; true' > .git/killing/reference-transaction; ` +
  'chmod +x .git/killing/*; for last; do :; done; git -c core.hooksPath=.git/killing merge -q --ff-only $last';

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

describe('SIGKILL lands nothing twice and loses nothing', { concurrency: 2 }, () => {
  const stages = {
    'once the commit is made': ['commit-tree', `git "$@"; ${KILL}`],
    'before git has moved anything': ['merge', KILL_BOTH],
    'while git goes on alone': ['merge', `${KILL}; sleep 0.3; git "$@"`],
    'with git, which leaves its lock and half the files': ['merge', `${HALF_WRITTEN}; ${KILL_BOTH}`],
    'with git, which holds the locks of the branch': ['merge', killInHook('test $1 = prepared && grep -q refs/heads/')],
    'once the branch has moved': ['merge', `git "$@"; ${KILL}`],
    'before the kept work is dropped': ['update-ref -d', `: > .git/refs/taskbus/t.lock; ${KILL}`],
  };
  for (const [stage, [words, script]] of Object.entries(stages)) {
    test(stage, async () => {
      const { project, isUntouched } = await readyToLand();
      assert.equal(await runVictim(project, 'land', gitShim(words, script)), 'SIGKILL');
      await assertLandsOnce(await project.restart());
      isUntouched();
    });
  }

  test("a file that the person edits after the kill is asked about, and others' locks stay", async () => {
    const { project } = await readyToLand();
    await runVictim(project, 'land', gitShim('merge', `${HALF_WRITTEN}; ${KILL_BOTH}`));
    project.write({ 'z.txt': 'my own\n', '.git/refs/heads/other.lock': '' });
    await project.restart();
    assertLanding(await project.land('t', { id: 'once' }), 'held', /interrupted, and z\.txt changed/);
    assert.deepEqual([project.read('z.txt'), project.read('.git/refs/heads/other.lock')], ['my own\n', '']);
    project.write({ 'z.txt': null, '.git/refs/heads/other.lock': null });
    await assertLandsOnce(project);
  });

  test('a commit that the person amends before the restart has still landed', async () => {
    const { project } = await readyToLand();
    await runVictim(project, 'land', gitShim('merge', `git "$@"; ${KILL}`));
    const commit = project.git('rev-parse', 'HEAD');
    project.git('commit', '-q', '--amend', '-m', 'Reworded', '--only');
    assert.deepEqual(await (await project.restart()).land('t', { id: 'once' }), { kind: 'landed', commit });
  });

  test("a state commit that is cut off before the index is refreshed is not undone by the person's next", async () => {
    const project = await gitProject({ files: { 'project_overview.json': 'old' } });
    project.write({ 'project_overview.json': 'new' });
    assert.equal(await runVictim(project, 'state', gitShim('update-ref', `git "$@"; ${KILL}`)), 'SIGKILL');
    await project.restart();
    assert.deepEqual([project.subjects().length, project.git('status', '-s')], [2, '']);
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
