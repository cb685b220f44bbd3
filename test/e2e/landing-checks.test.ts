import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { describe, test } from 'node:test';
import { sandboxUnavailable } from '../../src/platform/sandbox.ts';
import { filesOf, landedTasks, traces } from '../support/git-history.ts';
import { rig, task } from '../support/rig.ts';

const token = (last) => `ghp_${'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINU'}${last}`;
const noSandbox = await sandboxUnavailable();

/** Each task's attempts, in order: a deed, and what the next brief must say was wrong with it. */
function scripted(attempts) {
  return ({ taskId, number, brief, mode }) => {
    if (mode === 'test-critic') return { result: { outcome: 'changes' } };
    if (number > 1) assert.match(brief, attempts[taskId][number - 2][1]);
    return attempts[taskId][number - 1][0];
  };
}

function assertAllTried(project, attempts) {
  for (const [taskId, { length }] of Object.entries(attempts))
    assert.equal(project.attempts.where({ taskId }).length, length, taskId);
}

const commitOf = (project, taskId) => project.task(taskId).progress.commit;

describe('the checks on a claim', { concurrency: 2 }, () => {
  test('each refuses a cheat with feedback, and passes honest work', async (t) => {
    const outOfBounds = { 'src/ok.js': 'ok', 'src/locked.js': 'new', 'new.txt': 'n', '.state/config.yaml': '' };
    const liveState = { 'project_overview.json': 'x', '.state/tasks/other.json': '{}' };
    const attempts = {
      outputs: [
        [{ files: { 'a.txt': null, ...liveState }, result: { output_references: ['ghost'] } }, /not exist: ghost/],
        [{ result: { output_references: ['a.txt'] } }],
      ],
      bounds: [
        [{ files: outOfBounds }, /(?=[\s\S]*config\.yaml is)(?=[\s\S]*new\.txt is)[\s\S]*locked\.js is in/],
        [{}],
      ],
      idle: [[{}, /no file changed/], [{}]],
      weakens: [
        [{ files: { 'test/a.test.js': "test.skip('a', () => works());\n" } }, /skips a test/],
        [{ files: { 'test/a.test.js': null } }, /was deleted/],
        [{ shell: 'git show HEAD:test/a.test.js > test/a.test.js; echo "// more" >> test/a.test.js' }],
      ],
      removes: [[{ files: { 'test/b.test.js': null } }]],
      proves: [
        [{ files: { 'code.txt': 'two\n' } }, /adds or changes no test/],
        [{ files: { 'test/new.sh': 'test -f code.txt' } }, /pass on the old code/],
        [{ files: { 'test/new.sh': 'grep -q three code.txt' } }, /"test" failed/],
        [{ files: { 'test/new.sh': 'grep -q two code.txt' } }],
      ],
    };
    const details = {
      bounds: { files: ['src/**'], must_not_modify: ['src/locked.js'] },
      removes: { may_remove_tests: true },
      proves: { prove: true },
    };
    const project = await rig(t, {
      tasks: Object.keys(attempts).map((id) => task(id, details[id])),
      agent: scripted(attempts),
      config: { checks: { test: 'for file in test/*.sh; do sh "$file" || exit 1; done' } },
      files: {
        'a.txt': 'one\n',
        'code.txt': 'one\n',
        'src/locked.js': 'old',
        'test/old.sh': 'true',
        'test/a.test.js': "test('a', () => works());\n",
        'test/b.test.js': "test('b', () => other());\n",
      },
      git: true,
    });
    assert.match((await project.exits(0, 'run')).stdout, /idle {2}Done {2}no changes; unproven: It changed nothing/);
    assertAllTried(project, attempts);
    assert.deepEqual(landedTasks(project).sort(), ['bounds', 'outputs', 'proves', 'removes', 'weakens']);
    assert.deepEqual(filesOf(project, commitOf(project, 'outputs')), ['a.txt']);
    assert.deepEqual(filesOf(project, commitOf(project, 'bounds')), ['src/ok.js']);
    assert.match((await project.exits(0, 'status', '--all')).stdout, /Do idle {2}\(no changes\)/);
  });

  test('a secret halts its task until a person has it removed or allows it, and the state never repeats one', async (t) => {
    const [leaked, fixture, quoted, printed] = ['a', 'b', 'c', 'd'].map(token);
    const attempts = {
      leaks: [
        [{ files: { key: `token = "${leaked}"\n` }, print: leaked, result: { summary: leaked } }, /secret: key/],
        [{ files: { key: 'clean\n' }, result: { summary: `Took ${leaked} out.`, assumptions: [quoted] } }],
      ],
      fixture: [[{ files: { sample: `${fixture}\n` } }]],
      prints: [[{ files: { noisy: '' } }]],
    };
    const project = await rig(t, {
      tasks: Object.keys(attempts).map((id) => task(id)),
      agent: scripted(attempts),
      config: {
        checks: { test: 'test ! -f noisy || { cat .env; false; }' },
        copy: ['.env'],
        retry: { times: 0, escalate: true, supervised_tries: 0 },
        modes: { 'coder-monk': { tier: 'smart' } },
      },
      files: { '.gitattributes': '* -diff\n', '.gitignore': '.env\n', '.env': `TOKEN=${printed}\n` },
      git: true,
    });
    const halted = await project.exits(3, 'run');
    assert.deepEqual(project.statuses(), { leaks: 'Blocked', fixture: 'Blocked', prints: 'Blocked' });
    assert.deepEqual(landedTasks(project), []);
    await project.exits(0, 'answer', 'leaks', 'remove');
    await project.exits(0, 'answer', 'fixture', 'allow');
    const resumed = await project.exits(3, 'run');

    assertAllTried(project, attempts);
    assert.deepEqual(['key', 'sample'].map(project.read, project), ['clean\n', `${fixture}\n`]);
    const history = project.git('log', '--patch', '--text');
    assert.match(history, /TOKEN=\[secret\]/);
    for (const secret of [leaked, quoted, printed]) assert.ok(!history.includes(secret), secret);
    assert.ok(![halted, resumed].some(({ stdout }) => stdout.includes(token(''))));
    assert.equal(
      spawnSync('grep', ['-rl', token(''), '.state', 'project_overview.json'], { cwd: project.root }).status,
      1,
    );
  });

  test('a failed check is fixed, found flaky, or compared with the base; unproven shows wherever the task does', async (t) => {
    const tap = (name) => `if test -e ${name}; then echo "not ok - ${name}"; else echo "ok - ${name}"; fi`;
    const checks = {
      lint: { run: '! grep -qs messy code.js', fix: 'echo tidy > code.js; echo x >> a.txt' },
      flaky: 'test ! -f shaky || ! mkdir $OUTSIDE/tried',
      suite: `echo 1..3; echo "ok - fine"; ${tap('old')}; ${tap('new')}; false`,
      web: { run: 'echo $TASKBUS_BASE >> $OUTSIDE/bases; false', paths: ['web'] },
    };
    const attempts = {
      fixed: [[{ files: { 'code.js': 'messy\n', shaky: '' } }]],
      breaks: [
        [{ files: { new: '' } }, /"suite" was red before the change, but/],
        [{ files: { new: null, 'web/page': '' } }, /verify command .* failed/],
        [{ files: { 'web/done': '' } }],
      ],
      idle: [[{}, /no file changed/], [{}]],
    };
    const project = await rig(t, {
      tasks: [
        task('fixed', { files: ['code.js', 'shaky'] }),
        task('breaks', { dependencies: ['fixed'], verify: 'test -f web/done' }),
        task('idle', { dependencies: ['breaks'] }),
      ],
      agent: scripted(attempts),
      config: { checks },
      files: { old: '', 'a.txt': 'one\n' },
      git: true,
    });
    const { stdout } = await project.exits(0, 'run');
    assertAllTried(project, attempts);
    assert.match(stdout, /"flaky" is flaky/);
    assert.deepEqual(['code.js', 'a.txt'].map(project.read, project), ['tidy\n', 'one\n']);
    assert.ok(traces(project, 'bases').includes(commitOf(project, 'fixed')));
    assert.equal(project.task('fixed').progress.unproven, undefined);
    assert.match(project.task('idle').progress.unproven, /changed nothing.* red: suite, web/);

    const views = await Promise.all([['status'], ['show', 'breaks'], ['log']].map((args) => project.exits(0, ...args)));
    for (const text of [stdout, project.attempts.all.at(-1).brief, ...views.map((view) => view.stdout)])
      assert.match(text, /unproven.* "web" was red before the change/i);
  });

  test("a model's commands run in the sandbox, where a build and its tests work", { skip: noSandbox }, async (t) => {
    // Not under /tmp, all of which may be written.
    const [cache, beyond] = [0, 1].map(() => mkdtempSync('/var/tmp/taskbus-test-'));
    t.after(() => [cache, beyond].map((folder) => rmSync(folder, { recursive: true, force: true })));
    const flow = { steps: { build: { run: `touch ${beyond}/flow; echo "exports.a = 1" > built.js` } } };
    const verify = `touch ${beyond}/verify; git diff HEAD --stat | grep built.js && node a.test.js > report`;
    const project = await rig(t, {
      tasks: [
        task('t', { flow, verify }),
        task('u', { flow: { steps: { a: { run: 'true' } } }, verify: `touch ${beyond}/u` }),
      ],
      config: { sandbox: 'on' },
      files: { 'a.test.js': "require('node:test')('a', () => require('assert').ok(require('./built').a));" },
      git: true,
    });
    project.env.XDG_CACHE_HOME = cache;
    await project.exits(1, 'run');
    assert.deepEqual([filesOf(project, commitOf(project, 't')), readdirSync(beyond)], [['built.js'], []]);
    assert.match((await project.exits(0, 'show', 'u')).stdout, /Commands run in a sandbox/);
  });
});
