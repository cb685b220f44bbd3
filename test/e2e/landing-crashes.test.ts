import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { landedTasks, leaveUncommittedWork, trapGit } from '../support/git-history.ts';
import { rig, task } from '../support/rig.ts';

const KILL = 'kill -9 $VICTIM';
const KILL_BOTH = 'kill -9 $VICTIM $$';
const KILL_IN_HOOK =
  'mkdir -p .git/killing; export VICTIM; for last; do :; done; ' +
  `printf '#!/bin/sh\\n%s\\n' 'test $1 = prepared && grep -q refs/heads/ && kill -9 $VICTIM $PPID; true' > .git/killing/reference-transaction; ` +
  'chmod +x .git/killing/*; git -c core.hooksPath=.git/killing merge -q --ff-only $last';

/** Each is a task, whose landing is killed at the git command with these words. */
const STAGES = {
  work_kept: ['update-ref refs/taskbus/work_kept', `git "$@"; ${KILL}`],
  checking: [],
  before_the_move: ['merge', KILL_BOTH],
  git_goes_on_alone: ['merge', `${KILL}; sleep 0.3; git "$@"`],
  half_written: ['merge', `: > .git/index.lock; rm a.txt; mkdir $TASK; printf brand > "$TASK/é b"; ${KILL_BOTH}`],
  branch_locked: ['merge', KILL_IN_HOOK],
  branch_moved: ['merge', `git "$@"; ${KILL}`],
  dropping_the_ref: ['update-ref --stdin', `: > .git/refs/taskbus/$TASK.lock; ${KILL}`],
  state_commit: ['update-ref -m', `git "$@"; ${KILL}`],
};

test('SIGKILL at each stage of landing lands nothing twice, pays nothing twice and loses nothing', async (t) => {
  const ids = Object.keys(STAGES);
  let run: { pid: number };
  // Each run recovers from the last kill, starts the next task, and is killed as that lands.
  const agent = ({ taskId }) => {
    const [words, script] = STAGES[taskId];
    if (words) trap(words, `VICTIM=${run.pid} TASK=${taskId}; ${script}`);
    else writeFileSync(join(project.outside, 'in-check'), `rm "$0"; kill -9 ${run.pid}`);
    return { files: { [`${taskId}/é b`]: 'brand new\n' }, shell: `echo ${taskId} >> a.txt` };
  };
  const project = await rig(t, {
    tasks: ids.map((id, index) => task(id, { dependencies: ids.slice(0, index).slice(-1) })),
    config: { checks: { test: 'test ! -f $OUTSIDE/in-check || sh $OUTSIDE/in-check' } },
    files: { 'a.txt': '' },
    agent,
    git: true,
  });
  const isUntouched = leaveUncommittedWork(project);
  const trap = trapGit(project);
  for (const [index, id] of ids.entries()) {
    run = project.start('run');
    const { code, stdout, stderr } = await run.exited;
    assert.equal(code, null, `${id} was not killed:\n${stdout}${stderr}`);
    assert.deepEqual(
      project.attempts.all.map(({ taskId }) => taskId),
      ids.slice(0, index + 1),
    );
  }
  await project.exits(0, 'sync');

  assert.deepEqual(landedTasks(project), ids);
  assert.equal(project.read('a.txt'), `${ids.join('\n')}\n`);
  const commits = project.git('log', '--reverse', '--format=%H', '--', 'a.txt').split('\n').slice(1);
  for (const [index, id] of ids.entries()) {
    const { status, progress } = project.task(id);
    assert.deepEqual([status, progress.commit, project.read(`${id}/é b`)], ['Done', commits[index], 'brand new\n']);
  }
  assert.equal(project.git('status', '-s', '--', 'a.txt', 'project_overview.json', '.state', ...ids), '');
  assert.equal(project.git('for-each-ref', 'refs/taskbus'), '');
  const locks = readdirSync(project.path('.git'), { recursive: true }).filter((name) => name.endsWith('.lock'));
  assert.deepEqual(locks, []);
  isUntouched();
});
