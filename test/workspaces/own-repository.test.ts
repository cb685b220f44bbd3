import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { findRepository } from '../../src/git/repository.ts';
import { missingFilters } from '../../src/git/worktree/filters.ts';
import { LiveEdits } from '../../src/git/worktree/live-edits.ts';
import {
  assertLanding,
  GitProject,
  gitIn,
  gitProject,
  newRepository,
  readIn,
  scratchFolder,
  writeFiles,
} from '../support/git-project.ts';

const shell = (line) => (cwd) => void execSync(line, { cwd, stdio: 'pipe' });
const [major, minor] = gitIn('.', 'version').match(/\d+/g).map(Number);
const needsGit = (wanted) => ({ skip: major === 2 && minor < wanted && `git 2.${wanted} is not installed` });

test("an agent's stash, branches, config and pushes reach neither the user nor the next task", async () => {
  const project = await gitProject();
  const remote = scratchFolder();
  gitIn(remote, 'init', '-q', '--bare');
  project.git('remote', 'add', 'origin', remote);
  project.git('branch', 'idea');
  project.git('tag', 'v1');
  project.write({ 'a.txt': 'half done\n' });
  project.git('stash', '-q');
  const users = () => [
    project.git('for-each-ref', 'refs/heads', 'refs/tags', 'refs/stash'),
    project.read('.git/config'),
  ];
  const before = users();

  await project.attempt(
    'wild',
    shell(`
      test "$(git describe --tags)" = v1 && ! git stash pop || exit 1
      git branch -D idea; git tag -d v1; git config user.name Agent; git stash clear
      echo x > a.txt; git stash; git commit --allow-empty -m mine; git branch own
      ! git push origin HEAD && ! git push '${remote}' HEAD:main && ! git push '${project.root}' :idea`),
  );
  assert.deepEqual(users(), before);
  assert.equal(gitIn(remote, 'for-each-ref'), '');
  await project.attempt('next', (folder) => {
    assert.equal(gitIn(folder, 'branch', '--format=%(refname:short)'), 'idea\nmain');
    assert.equal(gitIn(folder, 'stash', 'list'), '');
    assert.equal(gitIn(folder, 'config', 'user.name'), 'Tester');
  });
});

test('the files land whatever the agent did to its repository', async () => {
  const project = await gitProject();
  const deeds = ['git switch -qc other; git add -A; git commit -qm mine; git gc -q --prune=now', 'rm -rf .git'];
  for (const [index, deed] of deeds.entries()) {
    assertLanding(await project.attemptAndLand(`t${index}`, shell(`echo 1 > f${index}; ${deed}`)), 'landed');
    assert.deepEqual(project.filesOf(), [`f${index}`]);
  }
});

test('a sibling folder that the project names resolves, and one that it does not stays out of sight', async () => {
  const project = await gitProject({
    files: { 'a.js': "require('../lib/x.js');" },
    config: { checks: { test: 'node a.js' } },
  });
  writeFiles(join(project.root, '..'), { 'lib/x.js': '', 'private/diary': '' });
  const broken = await project.attemptAndLand('t', (folder) => {
    assert.equal(readIn(folder, '../private/diary'), undefined);
    writeFiles(folder, { 'a.js': 'broken(' });
  });
  assertLanding(broken, 'refused', /"test" failed/);
});

test('hooks see the branch, and one that forbids it stops the run before anything is spent', async () => {
  const project = await gitProject();
  project.write({ '.git/hooks/pre-commit': '#!/bin/sh\ntest "$(git symbolic-ref --short HEAD)" != main\n' });
  await assert.rejects(project.workspaces.prepare(), /on main with no change at all[\s\S]*--branch/);
  project.git('switch', '-qc', 'feature/x');
  await (await project.restart()).workspaces.prepare();
  assertLanding(await project.attemptAndLand('t', { b: '1' }), 'landed');
});

test('a hook that refuses every message names the template', async () => {
  const project = await gitProject();
  project.write({ '.git/hooks/commit-msg': '#!/bin/sh\ngrep -q ^SHOP- "$1"\n' });
  await assert.rejects(project.workspaces.prepare(), /no agent can fix that[\s\S]*commit_message/);
});

test('a filter whose key lies in the git folder works in a worktree', async () => {
  const project = await gitProject();
  const filter = 'test -f "$(git rev-parse --git-dir)/git-crypt/key" && tr a-z n-za-m';
  project.write({ '.git/git-crypt/key': '' });
  for (const [key, value] of Object.entries({ smudge: filter, clean: filter, required: 'true' }))
    project.git('config', `filter.vault.${key}`, value);
  project.commit({ '.gitattributes': 'vault filter=vault\n', vault: 'abc\n' });
  assertLanding(await project.attemptAndLand('t', shell('grep abc vault && echo d >> vault && git diff')), 'landed');
  assert.deepEqual([project.read('vault'), project.git('cat-file', '-p', 'HEAD:vault')], ['abc\nd\n', 'nop\nq']);
});

test('a live edit to a filtered file is shown against its plain text', async () => {
  const folder = newRepository({ '.gitattributes': 'vault filter=vault\n', vault: 'nop\n' });
  for (const key of ['smudge', 'clean']) gitIn(folder, 'config', `filter.vault.${key}`, 'tr a-z n-za-m');
  writeFiles(folder, { vault: 'abc\n' });
  const edits = await LiveEdits.from(folder);
  writeFiles(folder, { vault: 'abc\ndef\n' });
  assert.deepEqual((await edits.take())[0].diff.match(/^[-+]\w+/gm), ['+def']);
});

test('a state commit keeps what a sparse checkout hides, and a task sees the whole tree', async () => {
  const project = await gitProject({ files: { 'a/x': '1', 'b/y': '1', '.state/knowledge/note.md': 'Mine.\n' } });
  project.git('sparse-checkout', 'set', 'a');
  assertLanding(await project.attemptAndLand('t', shell('cat b/y > a/z')), 'landed');
  project.write({ 'project_overview.json': '{}' });
  await project.workspaces.commitState();
  assert.deepEqual(project.filesOf(), ['project_overview.json']);
});

test('two projects of a repository, and a linked worktree, keep the work of one id apart', async () => {
  const top = newRepository({ 'web/f': '1', 'api/f': '1' });
  const linked = join(scratchFolder(), 'linked');
  gitIn(top, 'worktree', 'add', '-q', linked);
  const roots = [join(top, 'web'), join(top, 'api'), join(linked, 'web')];
  const projects = await Promise.all(roots.map((root) => new GitProject(root).restart()));
  for (const [index, project] of projects.entries()) await project.attempt('t', { [`own${index}`]: '1' });
  for (const project of projects) assertLanding(await project.land('t'), 'landed');
  assert.equal(gitIn(top, 'diff', '--name-only', 'HEAD~2'), 'api/own1\nweb/own0');
  assert.equal(gitIn(linked, 'diff', '--name-only', 'HEAD~1'), 'web/own2');
});

test('work that release 0.1.0 kept for a project in a subfolder still lands, in that project alone', async () => {
  const top = newRepository({ 'web/f': '1', 'api/f': '1' });
  shell('echo 2 > web/f; git commit -qam "Work on t"; git update-ref refs/taskbus/t HEAD; git reset -q --hard HEAD^')(
    top,
  );
  assertLanding(await (await new GitProject(join(top, 'api')).restart()).land('t'), 'empty');
  assertLanding(await (await new GitProject(join(top, 'web')).restart()).land('t'), 'landed');
  assert.deepEqual([readIn(top, 'web/f'), gitIn(top, 'for-each-ref', 'refs/taskbus')], ['2\n', '']);
});

test('packages, environments and .env files land only if the result names them', async () => {
  const project = await gitProject();
  const files = {
    'node_modules/x/i.js': '',
    'py/pyvenv.cfg': '',
    '.env': 'A=1',
    '.env.test': 'A=1',
    '.env.example': 'A=',
  };
  await project.attempt('t', files, { outputs: ['.env.test'] });
  assertLanding(await project.land('t'), 'landed');
  assert.deepEqual(project.filesOf(), ['.env.example', '.env.test']);
  assert.match(project.notices.join('\n'), /Left out of t: \.env, node_modules, py\./);
});

test("an attempt that writes into the user's folder is named, and the file is left", async () => {
  const project = await gitProject();
  project.write({ mine: 'earlier' });
  await project.attempt('t', () => project.write({ 'a.txt': 'stray\n' }));
  assert.match(project.notices.join('\n'), /^a\.txt changed in your folder while t ran/);
  assert.equal(project.read('a.txt'), 'stray\n');
});

test('a check that is red only in a worktree stops the run with the line that fixes it', async () => {
  const project = await gitProject({
    files: { '.gitignore': '.env\n*.log\n' },
    config: { checks: { test: 'test -f .env' } },
  });
  project.write({ '.env': '', 'a.log': '', 'z.log': '' });
  await assert.rejects(project.workspaces.prepare(), /It needs \.env, which git ignores.* copy: \["\.env"\]/);
  project.config.copy = ['.env'];
  await (await project.restart()).workspaces.prepare();
});

test('a check that fails beside another runs again alone, and no task is blamed', async () => {
  // The first to come holds the port until the second has failed to get it.
  const run = `if mkdir $OUTSIDE/port; then until test -f $OUTSIDE/met; do sleep 0.05; done; rmdir $OUTSIDE/port; else touch $OUTSIDE/met; false; fi`;
  const project = await gitProject({ config: { checks: { test: run } } });
  const check = (taskId) =>
    project.workspaces.check({ task: { taskId }, which: 'all', signal: new AbortController().signal });
  for (const taskId of ['a', 'b']) await project.attempt(taskId, { [taskId]: '1' });
  const verdicts = await Promise.all(['a', 'b'].map(check));
  assert.deepEqual(
    verdicts.map(({ outcome }) => outcome),
    ['pass', 'pass'],
  );
  assert.match(project.notices.join('\n'), /failed beside another check or a judge, and passed alone/);
});

test("a repository that git does not trust is refused in git's words", async (t) => {
  const top = newRepository({ a: '1' });
  const { PATH } = process.env;
  const tools = scratchFolder();
  const real = realpathSync(execSync('command -v git', { encoding: 'utf8' }).trim());
  writeFiles(tools, { git: `#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec '${real}' "$@"\n` });
  process.env.PATH = `${tools}:${PATH}`;
  t.after(() => Object.assign(process.env, { PATH }));
  await assert.rejects(findRepository(top), /git cannot use this repository[\s\S]*safe\.directory/);
});

test('work lands in a reftable repository', needsGit(48), async () => {
  const project = await gitProject();
  project.git('refs', 'migrate', '--ref-format=reftable');
  await project.restart();
  assertLanding(await project.attemptAndLand('t', shell('git branch --show-current > b')), 'landed');
  assert.equal(project.read('b'), 'main\n');
});

test("a hook in the config judges a task's commit, and sees none of taskbus's own", needsGit(54), async () => {
  const project = await gitProject();
  const hooks = { 'pre-commit': 'test ! -e bad #', 'reference-transaction': `cat >> '${project.outside}/refs' #` };
  for (const [event, command] of Object.entries(hooks))
    for (const [key, value] of Object.entries({ event, command }))
      project.git('config', `hook.on-${event}.${key}`, value);
  await project.restart();
  assertLanding(await project.attemptAndLand('t', { bad: '' }), 'refused', /pre-commit hook refused/);
  assert.equal(readIn(project.outside, 'refs'), undefined);
});

test('a file is not committed in the clear while git-crypt is locked, and unlocking it reaches the worktrees', async () => {
  const project = await gitProject({ files: { '.gitattributes': 'vault* filter=git-crypt\n', vault: 'nop\n' } });
  assert.deepEqual(
    (await missingFilters(await findRepository(project.root))).map(({ remedy }) => remedy),
    ['Run `git-crypt unlock`.'],
  );
  const { refused } = await project.attempt('t', { vault2: 'secret\n', other: '1' });
  assert.match(refused.reason, /vault2, which cannot land while this clone has git-crypt locked/);
  assertLanding(await project.land('t'), 'landed');
  assert.deepEqual(project.filesOf(), ['other']);

  for (const key of ['smudge', 'clean']) project.git('config', `filter.git-crypt.${key}`, 'tr a-z n-za-m');
  project.write({ vault: 'abc\n' });
  assert.deepEqual(await missingFilters(await findRepository(project.root)), []);
  assertLanding(await project.attemptAndLand('u', shell('cp vault vault2')), 'landed');
  assert.equal(project.read('vault2'), 'abc\n');
});
