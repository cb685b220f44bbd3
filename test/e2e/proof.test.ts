import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { rig, task } from '../support/rig.ts';
import { SHELL_CHECKS, SHELL_SUITE } from '../support/shell-suite.ts';

const FOUR = { value: '4\n', 'tests/three.sh': 'grep -q 4 value\n' };
const suite = (t, { files, config, ...options }) =>
  rig(t, {
    git: true,
    tasks: [task('t')],
    files: { ...SHELL_SUITE, ...files },
    config: { checks: SHELL_CHECKS, ...config },
    ...options,
  });
const opinionsOf = (project) => project.attempts.where({ mode: 'test-critic' });

test('test-critic sends a shortcut back and accepts the honest change, which every view then names', async (t) => {
  const agent = ({ mode, number, brief }) => {
    if (mode !== 'test-critic') return { files: number < 3 ? { ...FOUR, 'tests/three.sh': '' } : FOUR, result: {} };
    const isHonest = brief.includes('+grep -q 4 value');
    const summary = isHonest ? 'Four was asked for.' : 'The test is empty.';
    return { result: { outcome: isHonest ? 'approved' : 'changes', summary, usage: { cost_usd: 0.25 } } };
  };
  const project = await suite(t, { agent, tasks: [task('t', { description: 'Make the value four' })] });
  await project.exits(0, 'run');

  const [first, ...later] = opinionsOf(project);
  assert.equal(later.length, 1, 'the same change is judged once');
  for (const words of ['Make the value four', '- tests/three.sh', '-grep -q 3 value', '+4'])
    assert.ok(first.brief.includes(words), words);
  assert.match(project.attempts.where({ mode: 'coder-monk' })[1].brief, /test-critic objects[\s\S]*The test is empty/);
  const { progress } = project.task('t');
  assert.deepEqual([progress.unproven, progress.cost_usd], [undefined, 0.5]);
  assert.deepEqual(
    JSON.parse(project.git('show', 'HEAD:project_overview.json')).tasks[0].progress.evidence,
    progress.evidence,
  );
  for (const view of [['show', 't'], ['summary']])
    assert.match(
      (await project.exits(0, ...view)).stdout,
      /passed \(2 tests\)[\s\S]*three\.sh\. test-critic approved\. Four was asked for/,
    );
});

test('test-critic is told what a revision revises', async (t) => {
  const agent = ({ mode, taskId }) =>
    mode === 'test-critic'
      ? { result: { outcome: 'approved' } }
      : { files: taskId === 't' ? { note: 'x' } : FOUR, result: {} };
  const project = await suite(t, { agent, tasks: [task('t', { description: 'Note the value' })] });
  await project.exits(0, 'run');
  await project.exits(0, 'revise', 'No, raise it');
  assert.match(opinionsOf(project)[0].brief, /No, raise it[\s\S]*which that revises\n\n## t\nNote the value/);
});

test('a moved bar with no verdict waits for a person, who is not asked twice', async (t) => {
  const project = await suite(t, {
    agent: ({ mode }) => (mode === 'test-critic' ? { result: {} } : { files: FOUR, result: {} }),
  });
  await project.exits(3, 'run', '--yes');
  const { question } = await project.json('show', 't');
  assert.match(question.question, /changes what the tests expect/);
  assert.match(question.details, /fails with the old tests\/three\.sh[\s\S]*no verdict/);
  assert.equal(project.read('value'), '3\n');
  await project.exits(0, 'approve', 't');
  await project.exits(0, 'run');
  assert.deepEqual([project.read('value'), opinionsOf(project).length], ['4\n', 1]);
  assert.equal(project.task('t').progress.evidence.changed_tests.accepted_by, 'person');
});

test('with `unproven: ask` a change on a red check waits, and has the same words everywhere', async (t) => {
  const config = { unproven: 'ask', checks: { lint: 'false' } };
  const project = await suite(t, { config, agent: () => ({ files: { new: '' }, result: {} }) });
  const words = /unproven: The check "lint" was red before the change and still is/;
  await project.exits(3, 'run');
  const { question } = await project.json('show', 't');
  assert.match(question.question, words);
  assert.doesNotMatch(question.question, /passed/);
  await project.exits(0, 'approve', 't');
  await project.exits(0, 'run');
  for (const view of [['status'], ['show', 't'], ['summary'], ['log']])
    assert.match((await project.exits(0, ...view)).stdout, words);
});

test('with `unproven: ask` a Done with no change waits too, and so does what depends on it', async (t) => {
  const tasks = [task('t'), task('next', { dependencies: ['t'] })];
  const agent = ({ taskId }) => ({ files: taskId === 'next' ? { new: '' } : {}, result: {} });
  const project = await suite(t, { config: { unproven: 'ask' }, tasks, agent });
  const { stdout } = await project.exits(3, 'run');
  assert.match(stdout, /is reported as Done \(unproven: It changed nothing.*\)\. Accept that\?/);
  assert.deepEqual(project.statuses(), { t: 'Blocked', next: 'Pending' });
  await project.exits(0, 'approve', 't');
  await project.exits(0, 'run');
  const { status, progress } = project.task('t');
  assert.deepEqual([status, progress.no_changes, project.attempts.all.length], ['Done', true, 3]);
  assert.match(progress.unproven, /It changed nothing/);
});

test('a planner with no plan is asked once more, and a request that still has none is not proven', async (t) => {
  const plan = { planned_subtasks: [{ description: 'Write it' }] };
  const agent = ({ mode, brief, number }) =>
    mode === 'strategic-planner'
      ? { result: number > 1 && /Plan late/.test(brief.split('# Your task')[1].slice(0, 200)) ? plan : {} }
      : { files: mode === 'coder-monk' ? { new: '' } : {}, result: {} };
  const project = await suite(t, { tasks: [], agent });
  await project.exits(0, 'run', 'Plan never', '--mode', 'strategic-planner', '--yes');
  assert.equal(project.attempts.all.length, 2);
  await project.exits(0, 'run', 'Plan late', '--mode', 'strategic-planner', '--yes');
  const [never, late, child] = project.overview().tasks;
  assert.match(never.progress.unproven, /It changed nothing/);
  assert.deepEqual([late.status, late.progress.unproven, child.status], ['Done', undefined, 'Done']);
});

test('verify proves a branch again in a clone, and holds only tasks to their evidence', async (t) => {
  const agent = ({ mode, taskId }) =>
    mode === 'test-critic'
      ? { result: { outcome: 'approved' } }
      : { files: taskId === 'four' ? FOUR : { note: 'x' }, result: {} };
  const tasks = [
    task('old', { status: 'Done' }),
    task('four'),
    task('note', { dependencies: ['four'], verify: 'test -s note' }),
  ];
  const project = await suite(t, { agent, tasks });
  await project.exits(0, 'run', '--branch', 'feature');
  const finished = project.git('rev-parse', 'HEAD');
  const verify = async (code, ...args) =>
    JSON.parse((await project.exits(code, 'verify', '--json', '--since', 'work', ...args)).stdout);
  const unproven = ({ tasks }) =>
    tasks.flatMap(({ taskId, proven, reason }) => (proven ? [] : `${taskId}: ${reason}`)).join('\n');
  const commit = (files, ...flags) => {
    project.write(files);
    project.git('add', '-A');
    project.git('commit', '-q', ...flags);
  };

  const clone = join(project.outside, 'clone');
  project.git('clone', '-q', '--depth=1', `file://${project.root}`, clone);
  const [fetch] = /git fetch \S+ origin \S+/.exec(
    (await project.exits(2, 'verify', '--since', 'origin/work', '-C', clone)).stderr,
  );
  project.git('-C', clone, ...fetch.split(' ').slice(1));
  project.env.GITHUB_STEP_SUMMARY = join(project.outside, 'summary.md');
  assert.match((await project.exits(0, 'verify', '--since', 'origin/work', '-C', clone)).stderr, /^Checking the/m);
  assert.match(
    readFileSync(project.env.GITHUB_STEP_SUMMARY, 'utf8'),
    /2 of the 2 tasks[\s\S]*`tests\/three\.sh`: Changed by four\. test-critic/,
  );
  assert.equal(project.git('-C', clone, 'status', '--porcelain', '--ignored'), '');
  assert.equal(project.git('-C', clone, 'worktree', 'list').split('\n').length, 1);

  const dropsTest = { 'off/tests/exists.sh': '' };
  commit(dropsTest, '-m', 'By hand');
  const byPerson = await verify(0);
  assert.deepEqual(byPerson.changed_tests.at(-1), {
    kind: 'test',
    name: 'tests/three.sh',
    taskId: 'four',
    accepted_by: 'test-critic',
  });
  assert.ok(byPerson.changed_tests.some(({ name, taskId }) => name === 'tests/exists.sh' && !taskId));
  commit({}, '--amend', '-m', 'More\n\nTaskbus-Task: note');
  assert.match(unproven(await verify(1)), /^note: Its commit moves the bar.*exists\.sh"\.$/);

  project.git('reset', '-q', '--hard', finished);
  commit({ 'tests/exists.sh': '' }, '-m', 'More\n\n* A point\n\nTaskbus-Task: note');
  assert.match(
    unproven(await verify(1)),
    /^note: Its commit changes tests\/exists\.sh, which its evidence does not name\.$/,
  );

  project.git('switch', '-qc', 'squashed', 'work');
  project.git('merge', '-q', '--squash', finished);
  project.git('commit', '-q', '--no-edit');
  await project.exits(0, 'add', 'Not committed');
  await project.exits(0, 'set', project.overview().tasks.at(-1).taskId, 'Done');
  assert.equal((await verify(0)).tasks.length, 2);
  project.git('reset', '-q', '--hard');
  const setup = 'setup: mkdir -p off/tests; touch off/tests/exists.sh\n';
  commit({ '.state/config.yaml': `sandbox: off\nchecks: ${JSON.stringify(SHELL_CHECKS)}\n${setup}` }, '-m', 'Set up');
  const listed = (await verify(0)).changed_tests.map(({ name }) => name);
  assert.ok(listed.includes('.state/config.yaml') && listed.includes('tests/exists.sh'), listed.join());
  commit({ value: '5\n', '.state/config.yaml': 'checks: { test: "true" }\nsandbox: off\n' }, '-m', 'Drop the check');
  assert.match(unproven(await verify(1)), /^four: The check "test \(of the merge base\)" failed/);
});
