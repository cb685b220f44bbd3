import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertLanding, gitProject, taskOf } from '../support/git-project.ts';

const IGNORED = { '.gitignore': 'node_modules/\ndist/\ncache/\n*.out\n' };
const INSTALL =
  'echo run >> $OUTSIDE/setups; mkdir -p node_modules; test -e node_modules/dep || echo old > node_modules/dep';
const room = (config, files = {}) => gitProject({ files: { ...IGNORED, 'app.sh': 'true\n', ...files }, config });

test('neither an attempt nor its code can patch the dependencies for a later check', async () => {
  const project = await room({ setup: INSTALL, checks: { test: 'sh app.sh' } });
  const needsPatch = { 'app.sh': 'grep -q new node_modules/dep\n' };
  assertLanding(await project.attemptAndLand('t', { ...needsPatch, 'node_modules/dep': 'new\n' }), 'refused');
  const patchesForNextRun = 'grep -q new node_modules/dep || { echo newer > node_modules/dep; exit 1; }\n';
  assertLanding(await project.attemptAndLand('t', { 'app.sh': patchesForNextRun }), 'refused');
  assertLanding(await project.attemptAndLand('t', needsPatch), 'refused');
});

test('dependencies are installed once, and afresh when a manifest changes', async () => {
  const setup = `${INSTALL}; for name in $(cat package.json); do touch node_modules/$name; done`;
  const project = await room(
    { setup, checks: { test: 'test -e node_modules/a' } },
    { 'package.json': 'a', 'yarn.lock': '' },
  );
  for (const id of ['one', 'two']) assertLanding(await project.attemptAndLand(id, { [id]: '' }), 'landed');
  assert.equal(project.traces('setups').length, 2, 'one for the attempts, and one for the checks');
  assertLanding(await project.attemptAndLand('drops', { 'package.json': 'b' }), 'refused');
});

for (const [name, config] of Object.entries({
  'what setup builds': { setup: 'mkdir -p dist; cp *.sh dist/', checks: { test: 'sh dist/app.sh' } },
  'what setup builds in a kept cache': {
    setup: 'mkdir -p cache; cp *.sh cache/',
    keep: ['cache/'],
    checks: { test: 'sh cache/app.sh' },
  },
  'what a check builds only when it is missing': {
    checks: { test: 'test -e app.out || cp app.sh app.out; sh app.out' },
  },
  'a copy of the project that pip installs': {
    setup: `mkdir -p .venv/app.dist-info; cp -n *.sh .venv/; echo '{"dir_info": {}}' > .venv/app.dist-info/direct_url.json`,
    checks: { test: 'sh .venv/app.sh' },
  },
})) {
  test(`${name} comes from the tree that is checked`, async () => {
    const project = await room(config);
    for (const id of ['one', 'two']) assertLanding(await project.attemptAndLand(id, { [id]: '' }), 'landed');
    assertLanding(await project.attemptAndLand('t', { 'app.sh': 'false\n' }), 'refused');
  });
}

test('the next run takes the worktree that setup has built for its code', async () => {
  const project = await room({ setup: 'echo run >> $OUTSIDE/setups; touch app.out', checks: { test: 'true' } });
  const check = (id) =>
    project.workspaces.check({ task: taskOf(id), which: 'all', signal: new AbortController().signal });
  await project.workspaces.prepare();
  for (const id of ['one', 'two']) await project.attempt(id, { [id]: '' });
  await Promise.all(['one', 'two'].map(check));
  assertLanding(await project.land('one'), 'landed');
  const before = project.traces('setups').length;
  for (const _ of ['first', 'second']) await project.workspaces.prepare();
  assert.equal(project.traces('setups').length, before);
});

test('kept caches and copied files stay, and other ignored files go', async () => {
  const list = 'ls cache dist | xargs >> $OUTSIDE/found; mkdir -p cache; touch cache/old dist/old';
  const project = await room({ keep: ['cache'], copy: ['dist/.env', 'dist/key'], checks: { test: list } });
  project.write({ 'dist/key': 'k' });
  await project.workspaces.prepare();
  await project.attemptAndLand('t', { t: '' });
  assert.deepEqual(project.traces('found'), ['dist: key', 'cache: old dist: key']);
});

test('a pass proves nothing once a copied file or setup has changed', async () => {
  const checks = { test: 'echo run >> $OUTSIDE/runs; sh app.sh' };
  const project = await room({ copy: ['env.out'], checks });
  const request = { task: taskOf('t'), which: 'all', signal: new AbortController().signal };
  const outcome = async () => (await project.workspaces.check(request)).outcome;
  project.write({ 'env.out': 'on' });
  await project.attempt('t', { 'app.sh': 'grep -q on env.out\n' });
  assert.deepEqual([await outcome(), await outcome(), project.traces('runs').length], ['pass', 'pass', 1]);
  project.config.setup = 'true';
  assert.deepEqual([await outcome(), project.traces('runs').length], ['pass', 2]);
  project.write({ 'env.out': 'off' });
  assertLanding(await project.land('t'), 'refused');
});

test('a check gets what an earlier one builds, even if that pass is cached or that check is not asked for', async () => {
  const project = await room({ checks: { build: 'cp app.sh app.out', test: 'sh app.out' } });
  await project.attempt('t', { 'app.sh': 'echo new\n' });
  const step = await project.workspaces.check({
    task: taskOf('t'),
    which: 'test',
    signal: new AbortController().signal,
  });
  assert.equal(step.outcome, 'pass');
  assertLanding(await project.land(taskOf('t', { verify: 'grep -q new app.out' })), 'landed');
});

test("a check's edits to tracked files land with the change, unless they never settle or are out of bounds", async () => {
  const trims = "! grep -q ' $' a.txt || { sed -i 's/ *$//' a.txt; exit 1; }";
  const project = await room({ checks: { lint: trims } });
  const landing = await project.attemptAndLand('t', { 'a.txt': 'two  \n' });
  assert.deepEqual([landing.kind, landing.unproven, project.read('a.txt')], ['landed', undefined, 'two\n']);

  for (const [run, task] of [
    ['echo more >> a.txt', taskOf('t')],
    ['echo two > a.txt', taskOf('t', { files: ['t'] })],
  ]) {
    const restless = await room({ checks: { stamp: run } });
    assert.match((await restless.attemptAndLand(task, { t: '' })).unproven, /"stamp" changes tracked files.*a\.txt/);
    assert.equal(restless.read('a.txt'), 'one\n');
  }
});

test('the checks see the whole tree of a sparse checkout', async () => {
  const project = await room(
    { checks: { test: 'test ! -e b/use.sh || sh b/use.sh' } },
    { 'a/lib': '1\n', 'b/use.sh': 'grep -q 1 a/lib\n' },
  );
  project.git('sparse-checkout', 'set', 'a', '.state');
  assertLanding(await project.attemptAndLand('t', { 'a/lib': '2\n' }), 'refused');
  assertLanding(await project.attemptAndLand('t', { 'a/lib': '11\n' }), 'landed');
  assert.equal(project.read('b/use.sh'), undefined);
});

test('a check of the base that the end of the run cuts short is not called red', async () => {
  const project = await gitProject({ config: { checks: { test: 'echo > $OUTSIDE/started; sleep 60' } } });
  const started = join(project.outside, 'started');
  execFileSync('mkfifo', [started]);
  await project.workspaces.prepare({ isTriaged: true });
  await readFile(started);
  await project.workspaces.dispose();
  assert.doesNotMatch(project.notices.join('\n'), /The check/);
});
