import assert from 'node:assert/strict';
import { test } from 'node:test';
import { revertTask, taskDiff, workRef } from '../../src/git/review.ts';
import { assertLanding, gitProject, taskOf } from '../support/git-project.ts';

const landed = (taskId, { commit }) => ({ ...taskOf(taskId), progress: { commit } });

test('every id has a ref of its own that git accepts', async () => {
  const project = await gitProject();
  assert.equal(workRef('020:feat:add_login'), 'refs/taskbus/020#feat#add_login');
  const ids = ['a b', 'a%20b', '.hidden', 'a..b', 'a...', 'x.lock', 'x.', '@', 'a@{b', '~^?*[', '-é€', 'a\u0085'];
  for (const id of ids) project.git('check-ref-format', workRef(id));
  assert.equal(new Set(ids.map(workRef)).size, ids.length);
  assertLanding(await project.attemptAndLand('fix [a] ~b?..lock', { 'b.txt': 'b' }), 'landed');
});

test('a recorded commit is never read as an option', async () => {
  const { repository } = await gitProject();
  await assert.rejects(taskDiff(repository, landed('t', { commit: '--output=x' })), /not in this repository/);
});

test("undo reverts all of the task's commits and no other's, once, even during a landing", async () => {
  const project = await gitProject();
  const isUntouched = project.leaveUncommittedWork();
  await project.attemptAndLand('t', { 'plan.txt': 'p' }, { final: false });
  await project.attemptAndLand('t2', { 'child.txt': 'c' });
  const task = landed('t', await project.attemptAndLand('t', { 'a.txt': 'two\n' }));
  await project.attempt('u', { 'u.txt': 'u' });

  const [{ commit }, landing] = await Promise.all([revertTask(project.repository, task), project.land('u')]);
  assertLanding(landing, 'landed');
  assert.deepEqual(project.filesOf(commit), ['a.txt', 'plan.txt']);
  assert.deepEqual(
    ['a.txt', 'plan.txt', 'child.txt', 'u.txt'].map((path) => project.read(path)),
    ['one\n', undefined, 'c', 'u'],
  );
  await assert.rejects(revertTask(project.repository, task), /Nothing that it landed is left/);
  isUntouched();

  const redone = landed('t', await project.attemptAndLand('t', { 'a.txt': 'three\n' }));
  assert.deepEqual(project.filesOf((await revertTask(project.repository, redone)).commit), ['a.txt']);
});

test('undo changes nothing when a file is dirty, a later commit clashes, or the commit is elsewhere', async () => {
  const project = await gitProject();
  const task = landed('t', await project.attemptAndLand('t', { 'a.txt': 'two\n' }));
  project.write({ 'a.txt': 'three\n' });
  await assert.rejects(revertTask(project.repository, task), /uncommitted changes to a\.txt/);
  project.git('commit', '-qam', 'Later');
  await assert.rejects(revertTask(project.repository, task), /Later commits changed a\.txt/);
  assert.deepEqual(
    [project.subjects()[0], project.read('a.txt'), project.git('status', '-s')],
    ['Later', 'three\n', ''],
  );
  project.git('switch', '-qc', 'old', 'HEAD~2');
  await assert.rejects(revertTask(project.repository, task), /not on this branch/);
});
