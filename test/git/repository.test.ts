import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { findRepository, switchToNewBranch } from '../../src/git/repository.ts';
import { gitIn, gitProject, newRepository, scratchFolder, writeFiles } from '../support/git-project.ts';
import { gitShim, withShim } from '../support/git-shim.ts';

test('there is no repository outside git, before a commit, in an ignored folder, or without git', async () => {
  const folder = scratchFolder();
  assert.equal(await findRepository(folder), undefined);
  gitIn(folder, 'init', '-q');
  assert.equal(await findRepository(folder), undefined);

  const top = newRepository({ '.gitignore': 'scratch/\n', 'app/x': 'x' });
  writeFiles(top, { 'scratch/x': 'x' });
  assert.equal(await findRepository(join(top, 'scratch')), undefined);
  const [root, gitDir] = [join(top, 'app'), join(top, '.git')];
  assert.deepEqual(await findRepository(root), { root, top, prefix: 'app/', gitDir, commonDir: gitDir });

  const { PATH } = process.env;
  process.env.PATH = folder;
  const withoutGit = await findRepository(top);
  process.env.PATH = PATH;
  assert.equal(withoutGit, undefined);
});

test('a git that is too old is refused by name', async () => {
  const project = await gitProject();
  const restart = withShim(gitShim('version', 'echo git version 2.34.1'), () => project.restart());
  await assert.rejects(restart, /needs git 2\.38 or later, and this is git version 2\.34\.1/);
});

test('--branch starts a branch, accepts the current one, and refuses a bad name or one that is taken', async () => {
  const project = await gitProject();
  const isUntouched = project.leaveUncommittedWork();
  await switchToNewBranch(project.repository, 'feature/é');
  await switchToNewBranch(project.repository, 'feature/é');
  for (const name of ['two words', '-f', 'HEAD', '', '@{-1}']) {
    await assert.rejects(switchToNewBranch(project.repository, name), { name: 'TaskbusError', message: /not a name/ });
  }
  await assert.rejects(switchToNewBranch(project.repository, 'main'), /already exists/);
  assert.equal(project.git('branch', '--show-current'), 'feature/é');
  isUntouched();
});
