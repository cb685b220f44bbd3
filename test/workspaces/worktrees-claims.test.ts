import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertLanding, gitIn, gitProject, readIn, taskOf, writeFiles } from '../support/git-project.ts';

const signal = new AbortController().signal;

test("a reviewer's by-products are dropped in silence, but not its edits, even hidden from git", async () => {
  const project = await gitProject();
  const { input } = await project.attempt('t', { 'b.txt': 'b' });
  const reviewer = { edit: [], dropStrays: true };
  const reviewed = await project.attempt('t', { 'coverage.xml': 'c' }, reviewer);
  assert.deepEqual([reviewed.refused, reviewed.input], [undefined, input]);
  const hide = (folder) => {
    gitIn(folder, 'update-index', '--assume-unchanged', 'a.txt');
    writeFiles(folder, { 'a.txt': 'two\n' });
  };
  assert.match((await project.attempt('t', hide, reviewer)).refused.reason, /a\.txt/);
});

test('a file whose name is not UTF-8 is refused, not dropped', { skip: process.platform !== 'linux' }, async () => {
  const project = await gitProject();
  const write = (folder) => writeFileSync(Buffer.concat([Buffer.from(`${folder}/caf`), Buffer.of(0xe9)]), 'x');
  assert.match((await project.attempt('t', write)).refused.reason, /not UTF-8/);
  assertLanding(await project.attemptAndLand('t', { café: 'x' }), 'landed');
});

test("the config's prove asks for a test with code, and none with documents", async () => {
  const project = await gitProject({ config: { prove: true } });
  assertLanding(await project.attemptAndLand('t', { 'a.txt': 'two\n' }), 'refused', /no test/);
  assertLanding(await project.attemptAndLand('docs', { 'README.md': 'Words.' }), 'landed');
});

test('code that lands ahead of subtasks must be proven too, and a design need not', async () => {
  const project = await gitProject();
  const land = (id, work) => project.attemptAndLand(taskOf(id, { prove: true }), work, { final: false });
  assertLanding(await land('t', { 'a.txt': 'two\n' }), 'refused', /no test/);
  assertLanding(await land('design', { 'design.md': 'Words.' }), 'landed');
});

test('with no change the checks run once on the tip, and before subtasks verify waits', async () => {
  const project = await gitProject({ config: { checks: { test: 'echo run >> $OUTSIDE/runs' } } });
  const task = taskOf('t', { verify: 'test -f done.txt' });
  assertLanding(await project.attemptAndLand(task, {}), 'refused', /verify command/);
  const { kind, evidence } = await project.land(taskOf('t', { verify: 'test -f a.txt' }));
  assert.deepEqual([kind, evidence.commands.length, project.traces('runs')], ['empty', 2, ['run']]);
  assertLanding(await project.attemptAndLand(task, { 'plan.txt': 'p' }), 'refused', /verify command/);
  assertLanding(await project.land(task, { final: false }), 'landed');
});

test("a fix that helps goes into its own task's commit, less its litter and what is out of bounds", async () => {
  const fix = 'for file in *.js; do if grep -q messy $file; then echo tidy > $file; fi; done; echo x >> a.txt';
  const project = await gitProject({
    config: { checks: { lint: { run: 'date > report; ! grep -rq --include=*.js messy .', fix } } },
  });
  await project.attempt('clean', { 'clean.js': 'tidy\n' });
  await project.attempt('messy', { 'messy.js': 'messy\n' });
  const [, { commit }] = await Promise.all([project.land('clean'), project.land(taskOf('messy', { files: ['*.js'] }))]);
  assert.deepEqual(
    [project.filesOf(commit), project.read('messy.js'), project.read('a.txt')],
    [['messy.js'], 'tidy\n', 'one\n'],
  );
});

test('a check step lands nothing, keeps a fix that helps, and rolls back one that does not', async () => {
  const checks = {
    lint: { run: 'grep -q tidy b.txt', fix: 'echo tidy > b.txt' },
    stubborn: { run: '! test -f b.txt', fix: 'echo worse >> b.txt', on_demand: true },
  };
  const project = await gitProject({ config: { checks } });
  await project.attempt('t', { 'b.txt': 'messy\n' });
  const check = async (which, task = taskOf('t')) => (await project.workspaces.check({ task, which, signal })).outcome;
  assert.equal(await check('stubborn'), 'fail');
  assert.equal(project.git('show', 'refs/taskbus/t:b.txt'), 'messy');
  assert.deepEqual([await check('all'), await check('absent')], ['pass', 'skipped']);
  assert.equal(project.git('show', 'refs/taskbus/t:b.txt'), 'tidy');
  assert.equal(await check('all', taskOf('t', { verify: 'false' })), 'fail');
  assert.deepEqual(project.subjects(), ['Start']);
});

test('a check cannot lean on an ignored file that the attempt made, and the refusal names it', async () => {
  const config = { checks: { test: '! test -f main.sh || sh main.sh' } };
  const project = await gitProject({ files: { '.gitignore': 'build/\n' }, config });
  const landing = await project.attemptAndLand('t', { 'main.sh': '. ./build/part.sh', 'build/part.sh': 'true' });
  assertLanding(landing, 'refused');
  assert.match(landing.details, /git ignores build,/);
});

test('an ignored artifact reaches the person and later tasks, and never overwrites their edit', async () => {
  const project = await gitProject({ files: { '.gitignore': '.state/\n' } });
  const spec = '.state/specs/login.md';
  await project.attempt(
    'plan',
    { [spec]: 'v1', '.state/notes.md': 'n', '.state/junk': 'j' },
    { outputs: ['.state/notes.md'] },
  );
  const { kind, commit } = await project.land(taskOf('plan', { verify: `test -f ${spec}` }));
  assert.deepEqual([kind, commit], ['landed', undefined]);
  assert.deepEqual(
    [spec, '.state/notes.md', '.state/junk'].map((path) => project.read(path)),
    ['v1', 'n', undefined],
  );

  const revise = (folder) => writeFiles(folder, { [spec]: `${readIn(folder, spec)}+`, 'a.txt': readIn(folder, spec) });
  assertLanding(await project.attemptAndLand('revise', revise), 'landed');
  assert.deepEqual([project.read(spec), project.filesOf()], ['v1+', ['a.txt']]);

  await project.attempt('late', revise);
  project.write({ [spec]: 'by hand' });
  assertLanding(await project.land('late'), 'landed');
  const beside = /version is (.*)\.$/.exec(project.notices.at(-1))[1];
  assert.deepEqual([project.read(spec), project.read(beside)], ['by hand', 'v1++']);
});

test("an untracked artifact is seen by tasks, and stays out of their commits and the person's own", async () => {
  const project = await gitProject();
  project.write({ '.state/design/api.md': 'draft' });
  const use = (folder) =>
    writeFiles(folder, { 'b.txt': readIn(folder, '.state/design/api.md'), '.state/docs/b.md': 'b' });
  assertLanding(await project.attemptAndLand('t', use), 'landed');
  assert.deepEqual([project.filesOf(), project.read('b.txt')], [['.state/docs/b.md', 'b.txt'], 'draft']);
  assertLanding(await project.attemptAndLand('u', { '.state/design/api.md': 'rewritten' }), 'held', /api\.md/);
});
