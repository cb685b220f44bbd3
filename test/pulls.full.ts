import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { findProgram } from '../src/platform/find-program.ts';

if (!process.env.TASKBUS_GITHUB_OPENAPI) {
  const folder = mkdtempSync(join(tmpdir(), 'taskbus-openapi-'));
  after(() => rmSync(folder, { recursive: true }));
  execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '@octokit/openapi@24'], {
    stdio: 'inherit',
  });
  process.env.TASKBUS_GITHUB_OPENAPI = join(folder, 'node_modules/@octokit/openapi/generated/api.github.com.json');
}
process.env.TASKBUS_LONG_TESTS = '1';
const { withPulls } = await import('./support/github-pulls.ts');
await import('./e2e/pull-request.test.ts');
await import('./e2e/pull-request-watch.test.ts');

const NEVER = '9999';
let files = 0;
const agent = ({ brief }) => ({
  files: { [brief.includes('Revise it') ? 'file-1' : `file-${++files}`]: `${Math.random()}\n` },
});
const ask = (project, ...flags) => project.exits(0, 'run', 'Add tests', '--mode', 'coder-monk', ...flags);

test('pr can be killed after each git command that changes something, and after each request, and then repeated', async (t) => {
  files = 0;
  const { project, github } = await withPulls(t, { agent });
  await ask(project);
  await ask(project);
  await project.exits(0, 'revise', '010', 'Revise it');
  const code = project.git('ls-tree', 'HEAD', 'file-1', 'file-2');
  const places = [project.root, join(project.outside, 'acme.git')];
  for (const place of places) cpSync(place, `${place}.saved`, { recursive: true });
  // This git kills its caller at the given call. Calls overlap, so they are counted by appending.
  project.write({
    '../outside/bin/git': `#!/bin/sh
'${findProgram('git')}' "$@"; code=$?
case " $* " in *" switch "*|*" update-ref "*|*" reset "*|*" push "*|*" ls-files "*|*" fetch "*)
  echo >> "$OUTSIDE/calls"
  [ $(wc -l < "$OUTSIDE/calls") -ge "$(cat "$OUTSIDE/most")" ] && kill -9 "$(cat "$OUTSIDE/pid")";;
esac
exit $code
`,
  });
  project.env.PATH = `${join(project.outside, 'bin')}:${project.env.PATH}`;

  let kills = 0;
  for (const by of ['git', 'request'])
    for (let step = 1; ; step++) {
      for (const place of places) {
        rmSync(place, { recursive: true });
        cpSync(`${place}.saved`, place, { recursive: true });
      }
      github.pulls.length = 0;
      project.write({ '../outside/calls': '', '../outside/most': by === 'git' ? String(step) : NEVER });
      const first = project.start('pr');
      project.write({ '../outside/pid': String(first.pid) });
      let requests = 0;
      github.beforeReply = () => by === 'request' && ++requests === step && first.kill();
      if ((await first.exited).code === 0) break;
      kills++;
      project.write({ '../outside/most': NEVER });
      const { branch } = await project.json('pr');
      const said = `after ${by} ${step}`;
      assert.equal(github.git('acme', 'ls-tree', branch, 'file-1', 'file-2'), code, said);
      assert.equal(github.git('acme', 'rev-list', '--count', `main..${branch}`), '3', said);
      assert.deepEqual(
        [
          github.pulls.length,
          project.git('status', '--porcelain'),
          project.git('diff', 'main', '--', 'project_overview.json'),
        ],
        [1, '', ''],
        said,
      );
      assert.equal(project.git('rev-parse', 'main'), github.git('acme', 'rev-parse', 'main'), said);
      assert.deepEqual(
        (await project.json('requests')).requests.map(({ commits }) => project.git('branch', '--contains', commits[0])),
        Array(3).fill(`* ${branch}`),
        said,
      );
    }
  t.diagnostic(`${kills} kills`);
  assert.ok(kills > 10);
});

test('ten requests in each of two clones merge with no driver, by merge, squash and rebase', async (t) => {
  const { project, github } = await withPulls(t, { agent });
  const start = github.git('acme', 'rev-parse', 'main');
  const [ann, bob, host] = ['ann', 'bob', 'host'].map((name) => {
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
  const onHost = (...args) => project.git('-C', host, ...args);
  const ways = [
    (branch) => onHost('merge', '-q', '--no-ff', '--no-edit', branch),
    (branch) => [onHost('merge', '-q', '--squash', branch), onHost('commit', '-q', '--no-edit')],
    (branch) => onHost('cherry-pick', `main..${branch}`),
  ];
  for (let round = 0; round < 5; round++) {
    const branches = [];
    for (const clone of [ann, bob]) {
      project.git('-C', clone, 'pull', '-q', '--ff-only');
      for (let request = 0; request < 2; request++) {
        await ask(project, '-C', clone);
        branches.push((await project.json('pr', '-C', clone)).branch);
        project.git('-C', clone, 'switch', '-q', 'main');
      }
    }
    onHost('fetch', '-q');
    for (const [index, branch] of branches.entries()) ways[(round + index) % 3](`origin/${branch}`);
    onHost('push', '-q');
  }
  const { ok, tasks } = await project.json('verify', '--since', start, '-C', host);
  assert.deepEqual(
    [
      ok,
      tasks.length,
      onHost('ls-files', 'file-*').split('\n').length,
      onHost('diff', start, '--', 'project_overview.json'),
    ],
    [true, 20, 20, ''],
  );
});

test('a watch can be killed at each kind of step of each round, and pays for and answers everything once', async (t) => {
  const agent = ({ brief }) => {
    const round = project.attempts.all.length;
    project.write({ '../outside/round': String(round) });
    const words = brief.split('# Your task')[1].slice(0, 200);
    return {
      files: /Make CI pass/.test(words) ? { fixed: '' } : { 'cart.js': `${/Resolve|Rename|Change/.exec(words)}\n` },
    };
  };
  const { project, github } = await withPulls(t, { agent, files: { 'cart.js': 'old\n' } });
  github.ci = (sha) => {
    const isGreen = sha === github.git('acme', 'rev-parse', 'main') || github.git('acme', 'ls-tree', sha, 'fixed');
    return [{ name: 'test', conclusion: isGreen ? 'success' : 'failure', log: 'No.' }];
  };
  await project.exits(0, 'run', 'Change the cart', '--mode', 'coder-monk', '--branch', 'cart');
  project.git('worktree', 'add', '-q', '../outside/main', 'main');
  project.write({
    '../outside/main/cart.js': 'theirs\n',
    '../outside/bin/git': `#!/bin/sh
'${findProgram('git')}' "$@"; code=$?
for verb in update-ref merge reset push; do case " $* " in *" $verb "*)
  mkdir "$OUTSIDE/$verb-$(cat "$OUTSIDE/round")" 2>/dev/null && kill -9 "$(cat "$OUTSIDE/pid")";;
esac; done
exit $code
`,
  });
  project.git('-C', '../outside/main', 'commit', '-qam', 'Theirs');
  const theirs = project.git('rev-parse', 'main');
  project.git('push', '-q', 'origin', 'main:refs/heads/later');
  project.env.PATH = `${join(project.outside, 'bin')}:${project.env.PATH}`;

  // Each answer sets off the next round.
  const rounds = [
    () => github.comment('maintainer', 'Rename it.'),
    () => github.git('acme', 'update-ref', 'refs/heads/main', theirs),
    () => Object.assign(github.pulls[0], { state: 'closed', merged: true }),
  ];
  const seen = new Set();
  let kills = 0;
  for (; rounds.length > 0; kills++) {
    const watch = project.start('pr', '--watch');
    project.write({ '../outside/pid': String(watch.pid) });
    github.beforeReply = (method, path) => {
      if (method === 'POST' && /comments/.test(path)) rounds.shift()();
      const step = `${rounds.length} ${method} ${path.split('/').at(-1)}`;
      if (!seen.has(step) && (method !== 'GET' || /logs|permission/.test(path))) watch.kill();
      seen.add(step);
    };
    const { code, stdout, stderr } = await watch.exited;
    assert.equal(code, null, stdout + stderr);
  }
  t.diagnostic(`${kills} kills`);
  assert.deepEqual(
    [project.attempts.all.length, github.pulls.length, github.comments.length, github.lineComments.length],
    [4, 1, 2, 2],
  );
  assert.equal(github.git('acme', 'show', 'cart:cart.js'), 'Resolve');
  github.git('acme', 'merge-base', '--is-ancestor', 'main', 'cart');
});
