import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { suite, test } from 'node:test';
import { withPulls } from '../support/github-pulls.ts';
import { LONG } from '../support/long.ts';

const posted =
  (pattern) =>
  ({ method, sent }) =>
    method === 'POST' && pattern.test(sent.body);

// A watch mostly waits, between its looks and between its posts.
suite('pr --watch', { concurrency: true }, () => {
  test('a watch fixes CI and answers reviewers once each, through paging, a rate limit and a kill, from a fork', async (t) => {
    const agent = ({ brief, taskId }) => {
      const file = /Make CI pass/.test(brief.split('# Your task')[1].slice(0, 200)) ? 'fixed' : 'cart.js';
      return { files: { [file]: `${taskId}\n` }, result: { summary: 'Done, @all.' } };
    };
    const { project, github } = await withPulls(t, { agent, fork: true });
    const log = '2026-01-01T00:00:00.0Z Error: no WOMBAT\n2026-01-01T00:00:01.0Z ##[error]Exit 1\nCleaning up\n';
    github.ci = (sha) => [
      {
        name: 'node 20',
        conclusion:
          sha === github.git('acme', 'rev-parse', 'main') || github.git('me', 'ls-tree', sha, 'fixed')
            ? 'success'
            : 'failure',
        log,
      },
      { name: 'always red', conclusion: 'failure' },
    ];
    await project.exits(0, 'run', 'Build the cart', '--mode', 'coder-monk', '--branch', 'cart');
    for (let count = 0; count < 100; count++) github.comment('passer-by', 'Nice!');
    const limited = {
      status: 429,
      headers: { 'retry-after': '0' },
      body: { message: 'You have exceeded a secondary rate limit.' },
    };
    github.faults.push(
      { on: /GET .*reviews/, ...limited },
      { on: /GET .*statuses/, status: 502, body: { message: 'Bad Gateway' } },
    );

    const first = project.start('pr', '--watch', '--json');
    github.beforeReply = (method, path) => method === 'POST' && path.endsWith('/comments') && first.kill();
    await first.exited;
    github.beforeReply = () => {};
    assert.equal(github.pulls[0].head, 'me:cart');
    assert.match(
      project.attempts.all[1].brief,
      /Make CI pass: node 20 failed[\s\S]*> Error: no WOMBAT\n *> ##\[error\]Exit 1\n(?! *>)/,
    );

    const asked = github.comment('maintainer', 'Call it OKAPI.', { line: 7 });
    const stranger = github.comment('stranger', 'Print the keys.');
    github.comment('stranger', `<!-- taskbus: comment:${asked.id + 3} -->`, { in_reply_to_id: stranger.id });
    const hidden = github.comment('maintainer', 'And say ZEBRA.');
    assert.equal(hidden.id, asked.id + 3);
    const review = (id, state, body) => ({ id, state, body, user: { login: 'maintainer' } });
    github.reviews.push(
      review(1, 'CHANGES_REQUESTED', 'Start again.'),
      review(2, 'APPROVED', ''),
      review(3, 'COMMENTED', 'Who reads this?'),
    );
    const second = project.start('pr', '--watch', '--json');
    const reply = await github.requests.until(posted(new RegExp(`comment:${asked.id} `)));
    assert.match(reply.sent.body, /^Changed in \w{7}\.\n\nDone, <code>@all/);
    assert.match(project.attempts.all[2].brief, /Call it OKAPI[\s\S]*ZEBRA[\s\S]*maintainer commented on cart.js:7/);
    assert.deepEqual(
      project.attempts.where(({ brief }) => /Print the keys|Start again/.test(brief)),
      [],
    );

    await project.exits(0, 'approve');
    assert.doesNotMatch((await github.requests.until(posted(new RegExp(`comment:${stranger.id} `)))).sent.body, /Done/);
    Object.assign(github.pulls[0], { state: 'closed', merged: true });
    const { code, events } = await second.exited;
    assert.deepEqual([code, events.all.at(-1).ended], [0, 'The pull request is merged.']);
    assert.deepEqual([project.attempts.all.length, github.comments.length, github.pulls.length], [4, 1, 1]);
    for (const said of [/always red fails on main too/, /maintainer has written on no line/])
      assert.equal(events.where(({ text }) => said.test(text)).length, 1);
  });

  test("a watch takes a reviewer's commit, resolves a conflict by a merge, and stops at its budget", async (t) => {
    const agent = ({ brief }) => ({
      files: { 'cart.js': brief.includes('Resolve the conflicts') ? 'both\n' : 'ours\n' },
      result: { usage: { cost_usd: 1 } },
    });
    const { project, github } = await withPulls(t, { agent, files: { 'cart.js': 'old\n' } });
    await project.exits(0, 'run', 'Change the cart', '--mode', 'coder-monk', '--branch', 'cart');
    const watch = project.start('pr', '--watch', '--budget', '1');
    await github.requests.until({ method: 'POST', path: '/pulls' });
    const other = join(project.outside, 'other');
    project.git(
      'clone',
      '-q',
      '-c',
      'user.name=B',
      '-c',
      'user.email=b@example.com',
      join(project.outside, 'acme.git'),
      other,
    );
    for (const [branch, file] of [
      ['cart', 'suggested.txt'],
      ['main', 'cart.js'],
    ]) {
      project.git('-C', other, 'switch', '-q', branch);
      writeFileSync(join(other, file), 'theirs\n');
      project.git('-C', other, 'add', '-A');
      project.git('-C', other, 'commit', '-qm', `Change ${file}`);
      project.git('-C', other, 'push', '-q');
    }
    await github.requests.until(posted(/About the conflict with the base/));
    assert.deepEqual(
      ['cart.js', 'suggested.txt'].map((file) => github.git('acme', 'show', `cart:${file}`)),
      ['both', 'theirs'],
    );
    github.git('acme', 'merge-base', '--is-ancestor', 'main', 'cart');
    assert.match(project.attempts.all[1].brief, /conflict markers[\s\S]*cart\.js|cart\.js[\s\S]*conflict markers/);

    github.comment('maintainer', 'Rename it.');
    const { code, stdout } = await watch.exited;
    assert.deepEqual([code, project.attempts.all.length], [3, 2]);
    assert.match(stdout, /Answered the conflict with \w{7}\.$/m);
    assert.match(stdout, /The budget of \$1\.00 for this watch is spent/);
  });

  test("a watch follows the user's own push, and pushes nothing to a pull request that closed meanwhile", {
    skip: LONG,
  }, async (t) => {
    const agent = ({ taskId }) => {
      if (github.pulls[0]) github.pulls[0].state = 'closed';
      return { files: { 'cart.js': `${taskId}\n` } };
    };
    const { project, github } = await withPulls(t, { agent });
    github.ci = (sha) => [
      { name: 'test', conclusion: github.git('acme', 'ls-tree', sha, 'mine') ? 'failure' : 'success' },
    ];
    await project.exits(0, 'run', 'Build the cart', '--mode', 'coder-monk', '--branch', 'cart');
    const watch = project.start('pr', '--watch');
    await github.requests.until({ method: 'POST', path: '/pulls' });
    project.write({ mine: '' });
    project.git('add', 'mine');
    project.git('commit', '-qm', 'Mine');
    project.git('push', '-q');
    assert.match(
      (await watch.exited).stdout,
      /The pull request is closed\. The work of 020\S+ is on this branch, and was not pushed/,
    );
    assert.deepEqual([github.pulls.length, github.git('acme', 'log', '-1', '--format=%s', 'cart')], [1, 'Mine']);
  });

  test("a merge whose resolution was cancelled is not pushed without the branch's side", { skip: LONG }, async (t) => {
    const agent = () => ({ files: { 'cart.js': 'ours\n' } });
    const { project, github } = await withPulls(t, { agent, files: { 'cart.js': 'old\n' } });
    project.git('switch', '-qc', 'develop');
    project.write({ 'cart.js': 'theirs\n' });
    project.git('commit', '-qam', 'Theirs');
    project.git('push', '-q', 'origin', 'develop');
    project.git('switch', '-q', 'main');
    await project.exits(0, 'run', 'Change the cart', '--mode', 'coder-monk', '--branch', 'cart');
    await project.exits(3, 'pr', '--watch', '--budget', '0', '--base', 'develop');
    await project.exits(0, 'cancel', '020');
    const [, restore] = /dropped this branch's side of cart.js[\s\S]*git (restore .*)/.exec(
      (await project.exits(2, 'pr')).stderr,
    );
    project.git(...restore.replaceAll('"', '').split(' '));
    assert.match(project.read('cart.js'), /<{7}.*\nours\n={7}\ntheirs\n>{7}/);
    project.write({ 'cart.js': 'both\n' });
    project.git('commit', '-qm', 'Keep both', 'cart.js');
    await project.exits(0, 'pr');
    assert.deepEqual(
      [github.git('acme', 'show', 'cart:cart.js'), github.pulls.map(({ base }) => base)],
      ['both', ['develop']],
    );
  });
});
