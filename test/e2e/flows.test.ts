import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOLD, rig, task } from '../support/rig.ts';

/** The best outcome that a brief offers. */
const best = ({ brief }) => /"outcome": "<one of: ([^ >]+)/.exec(brief)?.[1];
const stepsOf = ({ attempts }, taskId) => attempts.where(taskId ? { taskId } : {}).map(({ step }) => step);
const landed = (project) => project.git('log', '--format=%(trailers:key=Taskbus-Task,valueonly)').match(/\S+/g) ?? [];
const briefAt = (project, wanted) => project.attempts.where(wanted).at(-1).brief;

test('validated: a red check and an unmet criterion go back, and the change lands as Validated', async (t) => {
  const drafts = ['red', 'green', 'green and whole'];
  const agent = ({ step }) => {
    if (step === 'write') return { files: { 'a.txt': drafts.shift() } };
    const findings = [{ severity: 'major', detail: 'It is not whole.' }];
    return { result: drafts.length > 0 ? { outcome: 'failed', findings } : { outcome: 'validated' } };
  };
  const tasks = [task('a', { flow: 'validated', verify: 'grep green a.txt' })];
  const project = await rig(t, { git: true, tasks, agent });
  const { stdout } = await project.exits(0, 'run');
  assert.deepEqual(stepsOf(project), ['write', 'write', 'validate', 'write', 'validate']);
  assert.deepEqual(stdout.match(/attempt \d/g), ['attempt 2', 'attempt 4'], 'only work that is done over is numbered');
  assert.match(briefAt(project, { step: 'write' }), /grep green a\.txt.*major finding: It is not whole\./s);
  assert.deepEqual([project.statuses(), landed(project)], [{ a: 'Validated' }, ['a']]);
  assert.equal(project.read('a.txt'), 'green and whole');
});

test("in place, a command's change is checked, and a lint block gets the fix command and then the fixer", async (t) => {
  const checks = { lint: { run: '! grep -r bad src', fix: 'rm -f src/*.tmp' } };
  const blocked = { status: 'Blocked', blocked_on: { kind: 'lint' } };
  const agent = ({ taskId, mode, number }) => {
    if (mode === 'fixer') return { files: { 'src/hard': 'good' } };
    return number === 1 ? { files: { [`src/${taskId}`]: 'bad' }, result: blocked } : {};
  };
  const flow = { steps: { generate: { run: 'echo bad > src/made' } } };
  const tasks = [task('easy.tmp'), task('hard', { dependencies: ['easy.tmp'] })];
  const project = await rig(t, {
    tasks: [...tasks, task('made', { flow, dependencies: ['hard'] })],
    config: { checks },
    agent,
  });
  assert.match((await project.exits(1, 'run')).stdout, /made {2}Failed {2}The check "lint" failed/);
  assert.deepEqual(stepsOf(project), ['work', 'work', 'work', 'fix', 'work']);
  assert.deepEqual(Object.values(project.statuses()), ['Done', 'Done', 'Failed']);
});

test('review: "not approved" does not pass, and after three rounds the work and findings go to a person', async (t) => {
  const findings = [{ severity: 'major', detail: 'The handle leaks.' }];
  const planned_subtasks = [{ description: 'Close the handle', suggested_mode: 'fixer' }];
  const reviews = [
    { outcome: 'not approved', summary: 'approved? No.' },
    { summary: 'This is not approved.' },
    { outcome: 'changes', summary: 'Not approved.', planned_subtasks },
    { outcome: 'changes' },
    { outcome: 'approved', findings: [{ severity: 'critical', detail: 'It loses data.' }, ...findings] },
    { outcome: 'approved' },
  ];
  const agent = (attempt) => {
    if (attempt.step.endsWith('/review')) return { result: reviews.shift() };
    if (attempt.step.endsWith('/write')) return { files: { 'a.txt': `draft ${attempt.number}` } };
    return { result: { outcome: best(attempt), summary: `Said at ${attempt.step}.` } };
  };
  const project = await rig(t, { git: true, tasks: [task('a', { flow: 'review' })], agent });
  await project.exits(3, 'run');
  assert.deepEqual(
    [stepsOf(project).slice(0, 2), project.attempts.where({ step: 'round/write' }).length],
    [['brief', 'read'], 3],
  );
  assert.deepEqual([landed(project), project.read('a.txt'), project.statuses()], [[], undefined, { a: 'Blocked' }]);
  assert.match((await project.exits(0, 'inbox')).stdout, /has not approved.*It loses data.*The handle leaks/s);
  assert.match((await project.exits(0, 'diff', 'a')).stdout, /^\+draft 9/m);

  await project.exits(0, 'answer', 'a', 'another-round: Use a with block.');
  await project.exits(0, 'run');
  assert.match(briefAt(project, { step: 'extra-round/write' }), /Use a with block\./);
  assert.deepEqual([landed(project), project.read('.state/design/a-brief.md')], [['a'], 'Said at brief.\n']);
});

test('build: tests, code and docs each pass their critic, and land as one commit', async (t) => {
  const files = {
    tests: { 'test/a.test.sh': 'test -f a.sh' },
    implement: { 'a.sh': 'true' },
    docs: { 'README.md': 'Run a.sh.' },
  };
  const findings = [{ severity: 'minor', detail: 'A name could be better.' }];
  const agent = (attempt) => ({
    files: files[attempt.step],
    result: { outcome: best(attempt), ...(attempt.step === 'review-code' && { findings }) },
  });
  const tasks = [task('a', { flow: 'build', verify: 'sh test/a.test.sh' })];
  const project = await rig(t, { git: true, tasks, agent });
  await project.exits(0, 'run');
  assert.equal(
    stepsOf(project).join(' '),
    'tests review-tests implement review-code polish docs review-docs self-review',
  );
  assert.deepEqual([landed(project), project.read('README.md')], [['a'], 'Run a.sh.']);
  assert.deepEqual(project.task('a').progress.findings[0].detail, findings[0].detail);
});

test('consensus: the answer is printed and kept, and a stage that writes is refused', async (t) => {
  const agent = ({ taskId, step, number }) => {
    if (!taskId) return { result: { outcome: 'consensus' } };
    return { files: number === 1 ? { 'stray.txt': 'x' } : {}, result: { summary: `Tabs, says ${step}.` } };
  };
  const project = await rig(t, { git: true, agent });
  const { stdout } = await project.exits(0, 'run', 'tabs or spaces?');
  assert.deepEqual(stepsOf(project), ['triage', 'generate', 'generate', 'refine', 'validate', 'curate']);
  assert.match(briefAt(project, { step: 'curate' }), /says generate.*says refine.*says validate/s);
  assert.match(stdout, /^Tabs, says curate\.$/m);
  const [report, ...others] = project.git('ls-files', '.state/reports', '*.txt').split('\n');
  assert.deepEqual([project.read(report), others], ['Tabs, says curate.\n', []]);
});

test("hybrid: the curator's plan is carried out, with a flow made for the task", async (t) => {
  const steps = {
    write: { mode: 'backend', next: 'critics' },
    critics: { parallel: ['security-critic', 'test-critic'], outcomes: { approved: 'end', changes: 'fail' } },
  };
  const planned_subtasks = [{ description: 'Add the cache', suggested_mode: 'backend', flow: { steps } }];
  const deeds = {
    triage: { result: { outcome: 'hybrid' } },
    curate: { result: { summary: 'Cache by key.', planned_subtasks } },
    write: { files: { 'cache.js': '' } },
    critics: { result: { outcome: 'approved' } },
  };
  const files = { '.state/flows/ours.yaml': 'description: How we ship.\nsteps: { all: { mode: coder } }\n' };
  const project = await rig(t, { files, agent: ({ step }) => deeds[step] ?? {} });
  await project.exits(0, 'run', 'make it faster', '--yes');
  assert.equal(
    stepsOf(project).join(' '),
    'triage generate refine validate curate write critics critics closing-review',
  );
  assert.match(briefAt(project, { step: 'curate' }), /- ours: How we ship\./);
  assert.deepEqual(Object.values(project.statuses()), ['Done', 'Done']);
});

test("direct: the built-in agent's edits show before it has finished, and a read-only step has no shell", async (t) => {
  const model = async ({ turn, tools }) => {
    if (!tools.includes('write')) return { calls: [{ name: 'finish', input: { status: 'Done' } }] };
    if (turn === 0) return { calls: [{ name: 'write', input: { path: 'a.txt', content: 'new\n' } }] };
    await run.events.until({ type: 'edit' });
    return { calls: [{ name: 'finish', input: { status: 'Done' } }] };
  };
  const look = { steps: { look: { mode: 'coder-monk', read_only: true } } };
  const tasks = [task('a', { flow: 'direct' }), task('b', { flow: look, dependencies: ['a'] })];
  const project = await rig(t, { tasks, model, files: { 'a.txt': 'old\n' } });
  const run = project.start('run', '--json');
  assert.equal((await run.exited).code, 0);
  assert.match(run.events.where({ type: 'edit', path: 'a.txt' })[0].diff, /^-old\n\+new$/m);
  const hasShell = project.server.requests.map(({ tools }) => tools.includes('shell'));
  assert.deepEqual(hasShell, [true, true, false]);
});

test("direct: any other program's edits show as they happen, each once", async (t) => {
  const files = { 'a.txt': 'one\n', 'gone.txt': 'bye\n', '.gitignore': 'out/\n' };
  const project = await rig(t, { git: true, files, tasks: [task('a', { flow: 'direct' })], agent: () => HOLD });
  const run = project.start('run', '--json');
  const attempt = await project.attempts.until({ taskId: 'a' });
  await attempt.act({ shell: 'mkdir out && echo two > out/a && mv out/a a.txt && touch out/ignored' });
  await run.events.until({ type: 'edit' });
  attempt.finish({
    shell: "echo three > out/a && mv out/a a.txt && rm gone.txt && printf 'x\\0' > out/b && mv out/b b.bin",
  });
  assert.equal((await run.exited).code, 0);
  const shown = run.events.where({ type: 'edit' }).map(({ path, diff }) => `${path} ${diff.match(/^[-+I]\w/gm)}`);
  assert.deepEqual(shown.toSorted(), ['a.txt -o,+t', 'a.txt -t,+t', 'b.bin It', 'gone.txt -b']);
});

const BILLING = `
steps:
  write: { mode: $suggested_mode, max_visits: 3, next: test }
  test: { run: 'echo ran >> "$OUTSIDE/tests"; grep -q good a.txt', outcomes: { pass: critics, fail: write } }
  critics: { parallel: [security-critic, code-critic], outcomes: { approved: confirm, changes: write } }
  confirm: { ask: Land this billing change?, outcomes: { land: end, drop: fail } }
`;

test("a user's flow with a loop, a command, a parallel and an ask survives SIGKILL in the loop", async (t) => {
  const files = { '.state/flows/billing.yaml': BILLING };
  const project = await rig(t, { git: true, files, tasks: [task('a', { flow: 'billing' })], agent: () => HOLD });
  const numbered = (number) => project.attempts.until({ number });

  let run = project.start('run');
  await (await numbered(1)).finish({ files: { 'a.txt': 'bad' } });
  const second = await numbered(3);
  await run.kill();
  await second.finish({ files: { 'a.txt': 'good' } });

  run = project.start('run');
  const critics = [await numbered(5), await numbered(6)];
  await critics[0].finish({ result: { outcome: 'changes', summary: 'Round half to even.' } });
  await run.kill();

  run = project.start('run');
  critics[1].finish({ result: { outcome: 'approved' } });
  const third = await numbered(7);
  assert.match(third.brief, /Round half to even\./);
  third.finish({ files: { 'a.txt': 'good and even' } });
  for (const number of [9, 10]) (await numbered(number)).finish({ result: { outcome: 'approved' } });
  assert.equal((await run.exited).code, 3);
  assert.deepEqual([landed(project), project.task('a').progress.visits], [[], { write: 3 }]);

  await project.exits(0, 'answer', 'a', 'land');
  assert.deepEqual([landed(project), project.read('a.txt'), project.attempts.all.length], [['a'], 'good and even', 7]);
  assert.equal(project.read('../outside/tests'), 'ran\n'.repeat(3));
});
