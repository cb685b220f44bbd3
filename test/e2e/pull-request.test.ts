import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { withoutArchived } from '../../src/project/edit/archive.ts';
import { readArchive } from '../../src/store/archive-files.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { readPlan } from '../../src/store/plan-file.ts';
import { withPulls } from '../support/github-pulls.ts';
import { LONG } from '../support/long.ts';
import { rig } from '../support/rig.ts';

/** The request's first word is the file, and the whole of it the file's text. */
function writer({ brief }) {
  const [, words] = /# Your task: \S+\n\n(.*)/.exec(brief);
  const [file] = words.split(' ');
  return {
    files: { [file]: `${words}\n` },
    result: { commit_message: `Write ${words}\n\nBecause of \`${file}\` and @someone.`, usage: { cost_usd: 0.5 } },
  };
}

const ask = (project, words, ...flags) => project.exits(0, 'run', words, '--mode', 'coder-monk', ...flags);
const subjects = (project, range) => project.git('log', '--reverse', '--format=%s', range).split('\n');

test('pr makes a branch, folds a revision, seals, and opens a pull request that later versions update', async (t) => {
  const template = '## Summary\n\n<!-- Say why. -->\n\n## Checklist\n\n- [ ] Tests\n';
  const { project, github } = await withPulls(t, {
    agent: writer,
    files: { '.github/PULL_REQUEST_TEMPLATE.md': template },
  });
  await ask(project, 'cart one');
  await ask(project, 'login one');
  await project.exits(0, 'revise', '010', 'cart two');
  project.write({ 'mine.txt': 'Not committed\n' });
  const before = project.git('rev-parse', 'HEAD');
  assert.match((await project.exits(0, 'pr', '--dry-run')).stderr, /2 new commits of code, with 2 requests sealed/);
  assert.equal(project.git('rev-parse', 'HEAD'), before);

  const { branch, url, body } = await project.json('pr', '--draft');
  assert.deepEqual(subjects(project, `origin/main..origin/${branch}`), [
    'Write cart two',
    'Write login one',
    'chore: record 3 finished tasks',
  ]);
  assert.deepEqual(
    [
      project.git('rev-parse', 'main'),
      project.git('rev-parse', `refs/taskbus-before-pr/${branch.replace('/', '%2F')}`),
    ],
    [project.git('rev-parse', 'origin/main'), before],
  );
  const changed = project.git('diff', '--name-only', 'main').split('\n');
  assert.deepEqual(
    changed.filter((path) => !path.startsWith('.state/archive/')),
    ['cart', 'login'],
  );
  assert.equal(project.git('status', '--porcelain'), '?? mine.txt');
  assert.deepEqual([url.endsWith('/pull/1'), github.pulls[0].draft], [true, true]);
  assert.match(
    body,
    /## Summary\n[\s\S]*Because of `cart` and <code>@someone<\/code>[\s\S]*- \[ \] Tests[\s\S]*How it was proven[\s\S]*<details>[\s\S]*\$1\.50/,
  );

  assert.equal((await project.json('status')).spend.cost_usd, 1.5);
  assert.deepEqual((await project.json('show', '010')).spend.cost_usd, 0.5);
  assert.match((await project.json('diff', '010')).diff, /\+cart two/);
  assert.equal((await project.json('verify')).tasks.filter(({ proven }) => proven).length, 3);

  github.pulls[0].body = `My words.\r\n${body.replace('On a clean checkout', 'I tried it. On a clean checkout')}`;
  const pushed = project.git('rev-parse', 'HEAD');
  await project.exits(0, 'revise', '020', 'login two');
  await project.exits(0, 'pr');
  assert.deepEqual(subjects(project, `${pushed}..origin/${branch}`), [
    'Write login two',
    'chore: record 1 finished task',
  ]);
  assert.deepEqual(github.pulls.length, 1);
  assert.match(github.pulls[0].body, /^My words\.[\s\S]*Write login two[\s\S]*I tried it/);

  assert.match((await project.exits(2, 'undo', '030')).stderr, /is folded into the commit of 010/);
  await project.exits(0, 'undo', '010');
  assert.deepEqual([project.read('cart'), Object.values(project.statuses())], [undefined, ['Pending', 'Cancelled']]);
  project.git('switch', '-qf', 'main');
  assert.deepEqual((await project.json('status')).tasks, []);
});

test("pr leaves a person's commit and an amended one alone, follows a rebase, and stops at a failing check", async (t) => {
  const { project, github } = await withPulls(t, { agent: writer });
  delete project.env.GH_TOKEN;
  await ask(project, 'cart one', '--branch', 'work');
  project.git('reset', '-q', 'HEAD^');
  project.git('commit', '-q', '--amend', '-m', `Mine\n\n${project.git('log', '-1', '--format=%b')}`);
  await project.exits(0, 'revise', 'cart two');
  await ask(project, 'login one');
  await project.exits(0, 'revise', 'login two');
  project.git('switch', '-q', 'main');
  project.git('commit', '-q', '--allow-empty', '-m', 'Later');
  project.git('push', '-q', 'origin', 'main');
  project.git('rebase', '-q', 'main', 'work');
  project.edit(({ tasks }) => {
    const progress = { revision: 1, status: 'Blocked', origin: 'request', revises: tasks[0].taskId };
    tasks.push({ taskId: 'third', description: 'Cart three', status: 'Blocked', progress });
  });
  const { stdout, stderr } = await project.exits(0, 'pr');
  assert.match(stderr, /third is Blocked, so the branch lacks its work/);
  assert.match(
    stdout,
    /How it was proven[\s\S]*Not finished:\n\n- Cart three \(Blocked\)[\s\S]*Pushed work, and opened no pull request into main. There is no token/,
  );
  assert.deepEqual(subjects(project, 'main..origin/work').slice(0, -1), ['Mine', 'Write cart two', 'Write login two']);

  project.write({ broken: '' });
  project.git('add', 'broken');
  project.git('commit', '-qm', 'Break it');
  assert.match((await project.exits(1, 'pr')).stdout, /"test" failed[\s\S]*work was not pushed/);
  assert.notEqual(github.git('acme', 'rev-parse', 'work'), project.git('rev-parse', 'HEAD'));
});

test("two clones' requests of the same name merge by plain git, and are found after a squash", async (t) => {
  const agent = ({ cwd, taskId }) => ({ files: { [`${taskId.slice(-3)}.txt`]: `${cwd}\n` } });
  const { project, github } = await withPulls(t, { agent });
  const [bob, host] = ['bob', 'host'].map((name) => {
    const folder = join(project.outside, name);
    project.git(
      'clone',
      '-q',
      '-c',
      `user.name=${name}`,
      '-c',
      `user.email=${name}@example.com`,
      join(project.outside, 'acme.git'),
      folder,
    );
    return folder;
  });
  await ask(project, 'Add tests', '--branch', 'one', '--pr');
  await ask(project, 'Add tests', '--branch', 'two', '--pr', '-C', bob);
  project.git('-C', host, 'fetch', '-q');
  project.git('-C', host, 'merge', '-q', '--no-ff', '--no-edit', 'origin/one');
  project.git('-C', host, 'merge', '-q', '--squash', 'origin/two');
  project.git('-C', host, 'commit', '-q', '--no-edit');
  const fresh = join(project.outside, 'fresh');
  project.git(
    'clone',
    '-q',
    '--no-local',
    '--single-branch',
    '-c',
    'user.name=C',
    '-c',
    'user.email=c@example.com',
    host,
    fresh,
  );

  const { tasks } = await project.json('verify', '--since', github.git('acme', 'rev-parse', 'main'), '-C', fresh);
  assert.deepEqual(
    tasks.map(({ proven }) => proven),
    [true, true],
  );
  for (const { taskId } of tasks) {
    const { diff } = await project.json('diff', taskId, '-C', fresh);
    assert.deepEqual(diff.match(/^diff .*/gm), [`diff --git a/${taskId.slice(-3)}.txt b/${taskId.slice(-3)}.txt`]);
    project.git('-C', fresh, 'cat-file', '-e', (await project.json('show', taskId, '-C', fresh)).commit);
    await project.exits(0, 'undo', taskId, '-C', fresh);
  }
  assert.equal(project.git('-C', fresh, 'ls-files', '*.txt'), '');
});

test('a private project changes no tracked file, outlives git clean, and opens pull requests', async (t) => {
  const project = await rig(t, { agent: writer, files: { '.prettierrc': '{}' } });
  const config = project.read('.state/config.yaml');
  for (const path of ['.state', 'project_overview.json']) rmSync(project.path(path), { recursive: true });
  project.startGit();
  project.git('branch', '-m', 'main');
  await project.exits(0, 'init', '--private');
  project.write({ '.state/config.yaml': config });
  await ask(project, 'cart one');
  project.git('clean', '-fdxq');
  await project.exits(0, 'revise', 'cart two');
  assert.equal((await project.json('pr')).branch, 'write-cart-two');
  assert.deepEqual(
    [subjects(project, 'main..HEAD'), project.git('status', '--porcelain'), project.git('ls-files')],
    [['Write cart two'], '', '.prettierrc\ncart'],
  );
  assert.deepEqual(Object.values(project.statuses()), ['Done', 'Done']);

  project.git('tag', 'v1');
  await project.exits(0, 'revise', 'cart three', '--pr');
  assert.deepEqual(subjects(project, 'main..HEAD'), ['Write cart two', 'Write cart three']);
});

test("in a history of plain subjects, a planned request and its revision read as a person's would", {
  skip: LONG,
}, async (t) => {
  const subtasks = ['cart one', 'login one'].map((description, index) => ({
    taskId: `TEMP:feat:part_${index}`,
    description,
    suggested_mode: 'coder-monk',
    acceptance_criteria: ['It is there.'],
  }));
  const agent = ({ mode, brief }) => {
    if (mode === 'strategic-planner') return { files: {}, result: { planned_subtasks: subtasks } };
    if (mode !== 'coder-monk')
      return { files: {}, result: { outcome: /- `validated`/.test(brief) ? 'validated' : 'approved' } };
    return brief.includes('# Your task: 030')
      ? { ...writer({ brief }), result: { summary: 'Wrote it.' } }
      : writer({ brief });
  };
  const { project } = await withPulls(t, { agent });
  for (const word of ['one', 'two', 'three', 'four', 'five'])
    project.git('commit', '-q', '--allow-empty', '-m', `Change ${word}`);
  project.git('push', '-q', 'origin', 'main');
  await project.exits(0, 'run', "I'd like a shop", '--mode', 'strategic-planner', '--yes', '--jobs', '1');
  await project.exits(0, 'revise', 'cart two');
  const { branch, title, body } = await project.json('pr');
  assert.deepEqual(
    [branch, title, subjects(project, 'main..HEAD')],
    ['taskbus/write-cart-one', 'Write cart one', ['Write cart one', 'login one', 'Record 4 finished tasks']],
  );
  assert.match(
    project.git('log', '-1', '--format=%b', 'HEAD~2'),
    /\n\nRevised: Write cart two\.\n.*\n\n(Taskbus-Task: .*\n?){2}$/,
  );
  assert.match(
    body,
    /Asked for: "I'd like a shop"[\s\S]*passed: `test ! -e broken`[\s\S]*second agent checked "Write cart one"/,
  );

  const pushed = project.git('rev-parse', 'HEAD');
  for (const words of ['cart three', 'login two']) await project.exits(0, 'revise', '010', words);
  await project.exits(0, 'pr');
  assert.deepEqual(subjects(project, `${pushed}..HEAD`).slice(0, -1), ['Write cart three', 'Write login two']);
});

test('a request that is sealed again leaves the other tasks in its file', async (t) => {
  const tasks = ['010:feat:cart', '020:fix:cart'].map((taskId) => ({ taskId, description: 'Cart', status: 'Done' }));
  const layout = layoutOf((await rig(t, { tasks })).root);
  const view = readPlan(layout);
  for (const task of view.overview.tasks.toReversed()) withoutArchived(layout, view, new Map([['cart', [task]]]));
  assert.deepEqual(
    readArchive(layout).map(({ taskId }) => taskId),
    ['010:feat:cart', '020:fix:cart'],
  );
});
