import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { keptWork } from '../../src/git/history/review.ts';
import { assertLanding, GitProject, gitIn, gitProject, readIn, taskOf, writeFiles } from '../support/git-project.ts';

const NO_CLASH = 'echo run >> $OUTSIDE/runs; ! { test -e left && test -e right; }';

test('a task lands as one readable commit, whatever the agent did with git, and uncommitted work is untouched', async () => {
  const project = await gitProject();
  const isUntouched = project.leaveUncommittedWork();
  project.git('config', 'merge.autoStash', 'true');
  project.git('config', 'branch.main.mergeOptions', '--no-ff --squash');
  const task = { ...taskOf('020:feat:add_login'), description: 'Add a login form.\nWith details.' };
  const work = (folder) => {
    writeFiles(folder, { 'src/été à.txt': 'new\n', 'a.txt': null });
    gitIn(folder, 'switch', '-qc', 'agents-own');
    gitIn(folder, 'add', '-A');
    gitIn(folder, 'commit', '-qm', 'wip');
    writeFiles(folder, { 'later.txt': 'x\n', '.git': null });
  };
  const landing = await project.attemptAndLand(task, work, { summary: 'It has a form.\nTaskbus-Task: other' });

  assert.deepEqual([landing.kind, landing.commit], ['landed', project.git('rev-parse', 'HEAD')]);
  assert.deepEqual(project.subjects(), ['feat: add a login form', 'By hand', 'Start']);
  assert.equal(
    project.git('log', '-1', '--format=%b'),
    'It has a form.\n> Taskbus-Task: other\n\nTaskbus-Task: 020:feat:add_login',
  );
  assert.deepEqual(project.filesOf(), ['a.txt', 'later.txt', 'src/été à.txt']);
  assert.equal(project.read('src/été à.txt'), 'new\n');
  assert.equal(await keptWork(project.repository, task), undefined);
  isUntouched();
  await project.attempt('next', (folder) => assert.equal(gitIn(folder, 'branch'), '* main'));
  assert.equal(project.git('branch'), '* main');
});

test('requests that overlap are checked once, and a pair that fails only together is found', async () => {
  const project = await gitProject({ config: { checks: { test: NO_CLASH } } });
  await project.workspaces.prepare();
  const landAll = async (ids) => {
    for (const id of ids) await project.attempt(id, { [id]: id });
    return (await Promise.all(ids.map((id) => project.land(id)))).map(({ kind }) => kind);
  };
  assert.deepEqual(await landAll(['x', 'y', 'z']), ['landed', 'landed', 'landed']);
  assert.equal(project.traces('runs').length, 2, 'the base, and the batch');

  const [left, innocent, right] = await landAll(['left', 'innocent', 'right']);
  assert.deepEqual([innocent, [left, right].sort()], ['landed', ['landed', 'refused']]);
});

test('the search of a failing batch repeats no known run, and those behind the fault land together', async () => {
  const test = 'echo $(ls ? 2>/dev/null) >> $OUTSIDE/runs; test ! -e d';
  const project = await gitProject({ config: { checks: { test: { run: test, exclusive: true } } } });
  await project.workspaces.prepare();
  const ids = [...'abcdef'];
  for (const id of ids) await project.attempt(id, { [id]: id });
  const landings = await Promise.all(ids.map((id) => project.land(id)));
  assert.deepEqual(
    ids.filter((_, at) => landings[at].kind !== 'landed'),
    ['d'],
  );
  const runs = project.traces('runs').filter(Boolean);
  const repeated = runs.filter((run, at) => runs.indexOf(run) < at);
  // The order of the batch is that of arrival. The change at fault fails twice, and the base is rerun if nothing passed meanwhile.
  assert.deepEqual([repeated.length, repeated[0].includes('d')], [1, true], runs.join('\n'));
  assert.ok(runs.length <= 6, runs.join('\n'));
});

test('a reader who opens a conflict without markers does not settle it, and settling it is within any bounds', async () => {
  const project = await gitProject({ files: { 'logo.bin': '\0old' } });
  await project.attempt('t', { 'logo.bin': '\0task', 'b.txt': 'b' });
  project.commit({ 'logo.bin': '\0person' });
  assert.deepEqual((await project.attempt('t', {}, { edit: [] })).conflicts, ['logo.bin']);
  assertLanding(await project.land('t'), 'refused', /logo\.bin/);
  assert.equal((await project.attempt('t', { 'logo.bin': '\0both' }, { files: ['b.txt'] })).refused, undefined);
});

test('nothing lands or is committed on another branch, a detached HEAD, or while git has an operation open', async () => {
  const project = await gitProject();
  project.commit({ 'b.txt': 'b' });
  const side = project.git('commit-tree', '-p', 'HEAD', '-m', 'Side', 'HEAD^{tree}');
  await project.attempt('t', { 'c.txt': 'c' });
  project.write({ 'project_overview.json': '{}' });
  const pause = ['-c', 'sequence.editor=echo break >', 'rebase', '-qi', 'HEAD'];
  const situations = [
    [['switch', '-qc', 'other'], ['switch', '-q', 'main'], /You are on other/],
    [['switch', '-q', '--detach'], ['switch', '-q', 'main'], /detached/],
    [pause, ['rebase', '--abort'], /rebase is in progress/],
    [['bisect', 'start'], ['bisect', 'reset'], /bisect is in progress/],
    [['merge', '--no-ff', '--no-commit', side], ['merge', '--abort'], /merge is in progress/],
    [['revert', '--no-commit', 'HEAD'], ['revert', '--abort'], /revert is in progress/],
    // As git leaves it after a conflict.
    [['update-ref', 'CHERRY_PICK_HEAD', side], ['cherry-pick', '--abort'], /cherry-pick is in progress/],
  ];
  for (const [enter, leave, reason] of situations) {
    project.git(...enter);
    assertLanding(await project.land('t'), 'held', reason);
    await project.workspaces.commitState();
    assert.match(project.notices.pop(), reason);
    assert.equal(project.subjects().length, 2);
    project.git(...leave);
  }
  assertLanding(await project.land('t'), 'landed');
});

test('a commit made during the checks is built on, and a switch made then holds the landing', async () => {
  const run = 'git write-tree >> $OUTSIDE/checked; cd $PROJECT; sh $OUTSIDE/meanwhile; : > $OUTSIDE/meanwhile';
  const project = await gitProject({ config: { checks: { test: run } } });
  writeFiles(project.outside, { meanwhile: 'echo x > mine; git add mine; git commit -qm Meanwhile' });
  assertLanding(await project.attemptAndLand('t', { 'b.txt': 'b' }), 'landed');
  assert.deepEqual(project.subjects(), ['chore: do t', 'Meanwhile', 'Start']);
  assert.equal(project.traces('checked').at(-1), project.git('rev-parse', 'HEAD^{tree}'));

  writeFiles(project.outside, { meanwhile: 'git switch -qc other' });
  assertLanding(await project.attemptAndLand('u', { 'c.txt': 'c' }), 'held', /You are on other/);
  assert.deepEqual([project.subjects('main').length, project.subjects('other').length], [3, 3]);
});

test('a commit that the person drops does not come back with work that started on it', async () => {
  const project = await gitProject();
  project.commit({ 'dropped.txt': 'd' });
  await project.attempt('t', { 'b.txt': 'b' });
  project.git('reset', '-q', '--hard', 'HEAD^');
  assertLanding(await project.land('t'), 'landed');
  assert.deepEqual([project.subjects(), project.read('dropped.txt')], [['chore: do t', 'Start'], undefined]);
});

test('a repeated id lands nothing twice, even once its commit is squashed away, and a trailer proves nothing', async () => {
  const project = await gitProject();
  const first = await project.attemptAndLand('t', { 'b.txt': 'b' }, { id: 'once' });
  project.git('commit', '-q', '--amend', '-m', 'Squashed');
  await project.restart();
  assert.deepEqual(await project.land('t', { id: 'once' }), first);

  project.commit({ 'x.txt': 'x' }, 'Looks landed\n\nTaskbus-Task: t');
  assertLanding(await project.attemptAndLand('t', { 'c.txt': 'c' }), 'landed');
  assert.equal(project.subjects().length, 4);
});

test('hooks run before the checks, also from an ignored folder; they may refuse, and what they mend lands', async () => {
  const config = { checks: { test: 'grep -q tidy b.txt' }, setup: 'echo x > made', commit_message: '[{mode}] {task}' };
  const project = await gitProject({ config });
  project.git('config', 'core.hooksPath', '.husky/_');
  project.write({
    '.husky/_/.gitignore': '*',
    '.husky/_/pre-commit': '#!/bin/sh\n! git diff --cached | grep FORBIDDEN && echo tidy >> b.txt && git add -A',
    '.husky/_/commit-msg': '#!/bin/sh\ngrep -q coder "$1" && echo "Reviewed-by: hook" >> "$1"',
  });
  const refusal = await project.attemptAndLand('t', { 'b.txt': 'FORBIDDEN\n' });
  assertLanding(refusal, 'refused', /pre-commit hook refused/);
  assert.match(refusal.details, /FORBIDDEN/);
  assertLanding(await project.attemptAndLand('t', { 'b.txt': 'fine\n' }), 'halted', /commit-msg hook refused/);

  assertLanding(await project.land('t', { mode: 'coder' }), 'landed');
  assert.equal(project.git('log', '-1', '--format=%B'), '[coder] t\n\nTaskbus-Task: t\nReviewed-by: hook');
  assert.deepEqual([project.filesOf(), project.read('b.txt')], [['b.txt'], 'fine\ntidy\n']);
});

test('commits are signed as the person has it, and a signer that fails holds the change', async () => {
  const project = await gitProject();
  const signer = '#!/bin/sh\ncat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo made-up-signature';
  writeFiles(project.outside, { signer });
  project.git('config', 'commit.gpgSign', 'true');
  project.git('config', 'gpg.program', 'false');
  const held = await project.attemptAndLand('t', { 'b.txt': 'b' });
  assertLanding(held, 'held', /sign/);
  assert.match(held.fault, /^git commit-tree failed/);
  project.git('config', 'gpg.program', join(project.outside, 'signer'));
  assertLanding(await project.land('t'), 'landed');
  assert.match(project.git('cat-file', 'commit', 'HEAD'), /gpgsig made-up-signature/);
});

test('approval and a stop both come before the branch moves, and the checks are not repeated', async () => {
  const project = await gitProject({ config: { checks: { test: NO_CLASH } } });
  const checked = await project.attemptAndLand('t', { 'b.txt': 'b\n' }, { needsApproval: true });
  assertLanding(checked, 'checked');
  assert.match(checked.diffStat, /b\.txt \| 1 \+/);
  assertLanding(await project.land('t', { signal: AbortSignal.abort() }), 'held', /stopped/);
  assert.deepEqual(project.subjects(), ['Start']);
  assertLanding(await project.land('t'), 'landed');
  assert.equal(project.traces('runs').length, 2, 'the change, and its base');
});

test('dispose ends a check that is running, and lands nothing', async () => {
  const project = await gitProject({ config: { checks: { test: 'echo > $OUTSIDE/started; exec sleep 600' } } });
  execFileSync('mkfifo', [join(project.outside, 'started')]);
  const landing = project.attemptAndLand('t', { 'b.txt': 'b' });
  await readFile(join(project.outside, 'started'));
  await project.workspaces.dispose();
  assertLanding(await landing, 'held', /stopped/);
  assert.ok(await keptWork(project.repository, { taskId: 't' }));
});

test('a project may be a subfolder of a linked worktree, whatever GIT_DIR and GIT_INDEX_FILE say', async () => {
  const main = await gitProject({ subfolder: 'apps/web', files: { 'package-lock.json': '1' } });
  const linked = join(main.outside, 'linked');
  main.git('worktree', 'add', '-qb', 'feature', linked);
  Object.assign(process.env, { GIT_DIR: main.repository.gitDir, GIT_INDEX_FILE: join(main.outside, 'index') });
  const project = await new GitProject(join(linked, 'apps/web'), { checks: { test: 'test -f b.txt' } }).restart();

  const { refused } = await project.attempt('t', { 'b.txt': 'b', '../../a.txt': 'x', '../../package-lock.json': '2' });
  assert.match(refused.reason, /\.\.\/\.\.\/a\.txt, which is outside the project/);
  assertLanding(await project.land('t'), 'landed');
  assert.deepEqual(project.filesOf(), ['apps/web/b.txt', 'package-lock.json']);
  assert.deepEqual([main.subjects(), readIn(main.outside, 'index')], [['Start'], undefined]);
});

test('a file may become a folder, and a folder a file', async () => {
  const project = await gitProject({ files: { 'folder/x': 'x' } });
  assertLanding(
    await project.attemptAndLand('t', { 'a.txt': null, 'a.txt/in': 'i', 'folder/': null, folder: 'f' }),
    'landed',
  );
  assert.deepEqual([project.read('a.txt/in'), project.read('folder'), project.git('status', '-s')], ['i', 'f', '']);
});
