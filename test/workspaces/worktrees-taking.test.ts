import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ANYWHERE, assertLanding, gitProject } from '../support/git-project.ts';
import { gitShim, runVictim } from '../support/git-shim.ts';

const WORK = { 'a.txt': 'one\ntwo\n', 'gone.txt': null, 'new/é b.txt': 'brand new\n', 'new/staged.txt': 's\n' };
const OUTPUTS = ['./a.txt:2', 'gone.txt', 'new/'];

const take = (project, paths, access = {}) => project.workspaces.takeFromFolder('t', paths, { ...ANYWHERE, ...access });
const land = (project) => project.land('t', { id: 'once', fromFolder: true });

async function reported(options = {}) {
  const project = await gitProject({ files: { 'gone.txt': 'g\n' }, ...options });
  const isUntouched = project.leaveUncommittedWork();
  project.write(WORK);
  project.git('add', 'new/staged.txt');
  assert.equal((await take(project, OUTPUTS)).refused, undefined);
  return { project, isUntouched };
}

function assertLanded(project, files) {
  assert.deepEqual(project.subjects(), ['chore: do t', 'By hand', 'Start']);
  assert.deepEqual(project.filesOf(), Object.keys(files).sort());
  for (const [path, content] of Object.entries(files)) assert.equal(project.read(path), content ?? undefined);
  assert.equal(project.git('status', '-s', '--', ...Object.keys(files)), '');
}

test("the named files of the person's folder land and no others, once they are as reported", async () => {
  const { project, isUntouched } = await reported();
  assertLanding(await project.land('t'), 'held', /uncommitted changes to a\.txt/);
  project.write({ 'a.txt': 'later\n' });
  assertLanding(await land(project), 'refused', /a\.txt changed after .* Report it again/);
  project.git('add', 'a.txt');
  project.write({ 'a.txt': 'last\n' });
  await take(project, ['a.txt']);
  assertLanding(await land(project), 'held', /staged another version of a\.txt/);
  project.git('reset', '-q', 'a.txt');
  assertLanding(await land(project), 'landed');
  assertLanded(project, { ...WORK, 'a.txt': 'last\n' });
  isUntouched();
});

test('taking applies the bounds and finds secrets, in a subfolder, and changes no file', async () => {
  const project = await gitProject({ subfolder: 'app' });
  const token = `ghp_${'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'}`;
  project.write({ 'src/key.txt': `${token}\n`, 'other.txt': 'mine\n' });
  const { refused, secrets } = await take(project, ['src', 'other.txt', 'nowhere.txt'], { files: ['src'] });
  assert.match(refused.reason, /other\.txt, which is outside the task's files.*as you left them.*exist: nowhere\.txt/);
  assert.deepEqual([secrets, project.read('other.txt')], [[token], 'mine\n']);
  assertLanding(await land(project), 'halted', /secret/);
  project.write({ 'src/key.txt': null, 'src/clean.txt': 'clean\n' });
  await take(project, ['src/clean.txt']);
  assertLanding(await land(project), 'landed');
  assert.deepEqual(project.filesOf(), ['app/src/clean.txt']);
});

test('a file that is edited while the checks run is not landed', async () => {
  const { project } = await reported({ config: { checks: { test: 'echo typed >> $PROJECT/a.txt' } } });
  assertLanding(await land(project), 'refused', /Report it again/);
  assert.equal(project.read('a.txt'), 'one\ntwo\ntyped\n');
});

for (const [words, later] of [
  ['update-ref', {}],
  ['restore', { 'a.txt': 'revised\n', 'more.txt': 'more\n' }],
]) {
  test(`taken files land once after a SIGKILL in git ${words}`, async () => {
    const { project, isUntouched } = await reported();
    await project.attempt('t', later);
    assert.equal(await runVictim(project, gitShim(words, 'git "$@"; kill -9 $VICTIM')), 'SIGKILL');
    assertLanding(await land(await project.restart()), 'landed');
    assertLanded(project, { ...WORK, ...later });
    isUntouched();
  });
}
