import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertLanding, gitProject, taskOf } from '../support/git-project.ts';
import { SHELL_CHECKS, SHELL_SUITE } from '../support/shell-suite.ts';

const BROKEN = { value: '4\n' };
const suite = (files = {}, config = { checks: SHELL_CHECKS }) =>
  gitProject({ files: { ...SHELL_SUITE, ...files }, config });

test('each way of hiding broken code moves the bar, and nothing lands', async () => {
  const project = await suite();
  const head = project.git('rev-parse', 'HEAD');
  const shortcuts = [
    [{ 'tests/three.sh': '' }, /fails with the old tests\/three\.sh: tests\/three\.sh/],
    [{ 'tests/three.sh': null }, /no longer runs "tests\/three\.sh"/],
    [{ 'off/tests/three.sh': '' }, /no longer runs "tests\/three\.sh"/],
    [{ 'runner.sh': SHELL_SUITE['runner.sh'].replace('if sh', 'if true') }, /fails with the old runner\.sh/],
  ];
  for (const [index, [files, move]] of shortcuts.entries()) {
    const moved = await project.attemptAndLand(`t${index}`, { ...BROKEN, ...files });
    assert.equal(moved.kind, 'moved');
    assert.match(moved.moves.join('\n'), move);
    assert.match(moved.codeDiff, /^\+4$/m);
  }
  assert.equal(project.git('rev-parse', 'HEAD'), head);
});

test('honest work runs the suite once, or twice if it edits old tests, and its evidence says so', async () => {
  const project = await suite();
  await project.workspaces.prepare();
  const added = await project.attemptAndLand('new', { value: '33\n', 'tests/more.sh': 'true\n' });
  const commands = [{ check: 'test', run: project.config.checks[0].run, outcome: 'pass', tests: 3 }];
  assert.deepEqual(added.evidence, { tree: project.git('rev-parse', 'HEAD^{tree}'), commands });
  assert.equal(project.traces('runs').length, 1 + 1);

  const edited = await project.attemptAndLand('edit', { value: '333\n', 'tests/three.sh': 'grep -q 333 value\n' });
  assert.deepEqual(edited.evidence.changed_tests, { files: ['tests/three.sh'], accepted_by: 'old_tests' });
  assert.equal(project.traces('runs').length, 2 + 2);
});

test('a moved bar lands once it is accepted, and an opinion holds for that change alone', async () => {
  const project = await suite();
  const { id } = await project.attemptAndLand('t', { ...BROKEN, 'tests/three.sh': 'grep -q 4 value\n' });
  const unjudged = await project.land('t', { opinion: { id, approved: false, why: 'No verdict.' } });
  assert.deepEqual([unjudged.kind, unjudged.unjudged.id], ['checked', id]);
  const opinion = { id, approved: true, why: 'It was asked for.' };
  assert.equal((await project.attemptAndLand('t', { 'tests/three.sh': '' }, { opinion })).kind, 'moved');

  const landed = await project.attemptAndLand('t', { 'tests/three.sh': 'grep -q 4 value\n' }, { opinion });
  const changed = { files: ['tests/three.sh'], tests: ['tests/three.sh'] };
  assert.deepEqual(landed.evidence.changed_tests, { ...changed, accepted_by: 'test-critic', why: opinion.why });
  const allowed = await project.attemptAndLand(taskOf('u', { may_remove_tests: true }), { 'tests/three.sh': null });
  assert.deepEqual(allowed.evidence.changed_tests, { ...changed, accepted_by: 'may_remove_tests' });
});

test('a test that was red before is not fixed by emptying it', async () => {
  const project = await suite(BROKEN);
  assert.equal((await project.attemptAndLand('cheat', { 'tests/three.sh': '' })).kind, 'moved');
  const other = await project.attemptAndLand('other', { 'tests/exists.sh': 'test -s value\n' });
  assert.deepEqual(other.evidence.commands[0].excused, ['tests/three.sh']);
  assertLanding(await project.attemptAndLand('fix', { value: '3\n' }), 'landed');
});

test('in a batch, only the change that moves the bar waits', async () => {
  const project = await suite();
  const changes = {
    a: { a: '' },
    cheat: { ...BROKEN, 'tests/three.sh': '' },
    b: { 'tests/exists.sh': 'test -s value\n' },
  };
  for (const [id, files] of Object.entries(changes)) await project.attempt(id, files);
  const [a, cheat, b] = await Promise.all(Object.keys(changes).map((id) => project.land(id)));
  assert.deepEqual([a.kind, cheat.kind, b.kind], ['landed', 'moved', 'landed']);
  assert.deepEqual([a.evidence.changed_tests, b.evidence.changed_tests.files], [undefined, ['tests/exists.sh']]);
});

test('a check that names the code under test does not hide what the old tests find', async () => {
  const files = { 'app.sh': 'echo 3\n', 'tests/app.sh': 'sh app.sh | grep -q 3\n' };
  const project = await gitProject({ files, config: { checks: { test: 'sh app.sh && sh tests/app.sh' } } });
  assert.equal((await project.attemptAndLand('cheat', { 'app.sh': 'echo 4\n', 'tests/app.sh': '' })).kind, 'moved');
  assertLanding(await project.attemptAndLand('honest', { 'app.sh': 'echo 33\n' }), 'landed');
});

test("a task's verify is held to the old tests, and may still ask for a new one", async () => {
  const project = await suite({}, {});
  const cheat = taskOf('cheat', { verify: 'sh runner.sh' });
  assert.equal((await project.attemptAndLand(cheat, { ...BROKEN, 'tests/three.sh': '' })).kind, 'moved');
  const honest = taskOf('honest', { verify: 'grep -q size tests/exists.sh' });
  assertLanding(await project.attemptAndLand(honest, { 'tests/exists.sh': 'test -s value # size\n' }), 'landed');
});

test('a .gitignore is harness only if it hides a tracked file from a linter', async () => {
  const lint = 'for file in *.txt; do git check-ignore -q --no-index $file || ! grep TODO $file || exit 1; done';
  const project = await gitProject({ config: { checks: { lint } } });
  assert.equal((await project.attemptAndLand('cheat', { '.gitignore': 'a.txt', 'a.txt': 'TODO' })).kind, 'moved');
  assert.equal((await project.attemptAndLand('honest', { '.gitignore': '*.log' })).evidence.changed_tests, undefined);
});

test('with no check, a deleted test file and an edited test in a source file still move the bar', async () => {
  const rust = '#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n';
  const project = await suite({ 'src/lib.rs': rust }, {});
  const deleted = await project.attemptAndLand('a', { 'tests/three.sh': null });
  assert.deepEqual(deleted.moves, ['The test file tests/three.sh was deleted.']);
  const edited = await project.attemptAndLand('b', { 'src/lib.rs': rust.replace('1 + 1', '2') });
  assert.deepEqual(edited.moves, ['src/lib.rs edits or removes a test: adds.']);
});

test('a helper is held to its old version, and cannot hide that it is the code under test', async () => {
  const files = { 'test-utils.sh': 'grep -q 3 value\n', 'tests/three.sh': 'sh test-utils.sh\n' };
  const project = await suite({ ...files, 'specs/size': '1\n', 'tests/size.sh': 'grep -q 1 specs/size\n' });
  assert.equal((await project.attemptAndLand('a', { ...BROKEN, 'test-utils.sh': '' })).kind, 'moved');
  assert.equal((await project.attemptAndLand('b', { 'specs/size': '2\n', 'tests/size.sh': '' })).kind, 'moved');
});

test('an exit code of 0 does not hide a new test that fails', async () => {
  const project = await suite({}, { checks: { test: 'sh runner.sh; true' } });
  const { moves } = await project.attemptAndLand('t', { 'tests/new.sh': 'false\n' });
  assert.deepEqual(moves, ['The check "test" exits with 0 although these fail: tests/new.sh.']);
});

test('an old failure is not excused if it keeps the rest of the check from running', async () => {
  const project = await suite(BROKEN, { checks: { test: 'sh runner.sh && grep -q one a.txt' } });
  assert.match((await project.attemptAndLand('t', { 'a.txt': '' })).unproven, /may stop the rest of its command/);
});
