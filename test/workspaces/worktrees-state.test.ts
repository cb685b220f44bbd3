import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertLanding, GitProject, gitProject, newRepository } from '../support/git-project.ts';

const OVERVIEW = 'project_overview.json';

test("a state commit holds the live state alone, runs no hook, and survives the person's next commit", async () => {
  const project = await new GitProject(newRepository({ [OVERVIEW]: 'old', '.state/questions/q.md': 'q' })).restart();
  const isUntouched = project.leaveUncommittedWork();
  project.write({
    '.git/hooks/pre-commit': '#!/bin/sh\ngit add -u',
    '.git/hooks/reference-transaction': '#!/bin/sh\nexit 1',
    '.state/.gitignore': 'run/\njournal/\n',
    '.state/config.yaml': '',
    '.state/journal/1.jsonl': '',
    '.state/questions/q.md': null,
    '.state/tasks/010#é[1].json': '{}',
    [OVERVIEW]: 'new',
  });
  await project.workspaces.commitState('end of the run');
  await project.workspaces.commitState('nothing new');
  assert.deepEqual(project.subjects(), ['chore: update taskbus state', 'By hand', 'Start']);
  assert.deepEqual(project.filesOf(), [
    '.state/.gitignore',
    '.state/questions/q.md',
    '.state/tasks/010#é[1].json',
    OVERVIEW,
  ]);
  isUntouched();

  project.write({ '.git/hooks': null });
  project.git('commit', '-qm', 'Mine');
  assert.deepEqual([project.filesOf(), project.notices], [['mine.txt', 'staged.txt'], []]);
});

test('a version of the state that the person staged stays staged', async () => {
  const project = await gitProject({ subfolder: 'app', files: { [`app/${OVERVIEW}`]: 'old' } });
  project.write({ [OVERVIEW]: 'staged' });
  project.git('add', OVERVIEW);
  project.write({ [OVERVIEW]: 'live' });
  await project.workspaces.commitState('pause');
  assert.deepEqual(
    [project.git('show', `HEAD:./${OVERVIEW}`), project.git('show', `:./${OVERVIEW}`)],
    ['live', 'staged'],
  );
});

test('in a subfolder too, a state commit repeats no check, and a change of code does', async () => {
  const subfolder = 'apps/web';
  const project = await gitProject({ subfolder, config: { checks: { test: 'echo run >> $OUTSIDE/runs' } } });
  assertLanding(await project.attemptAndLand('t', { 'b.txt': 'b' }, { needsApproval: true }), 'checked');
  project.write({ [OVERVIEW]: '{}', '.state/tasks/t.json': '{}' });
  const [, landing] = await Promise.all([project.workspaces.commitState('pause'), project.land('t')]);
  assertLanding(landing, 'landed');
  await project.workspaces.prepare();
  assert.deepEqual([project.subjects().length, project.traces('runs').length], [3, 1]);

  for (const path of ['.state/specs/s.md', 'deep/er/c.txt', '../../a.txt']) {
    project.commit({ [path]: 'changed' });
    await project.workspaces.prepare();
  }
  assert.equal(project.traces('runs').length, 4);
});
