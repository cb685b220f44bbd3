import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rig, task } from '../support/rig.ts';

const RED = { checks: { test: 'exit 1' }, retry: { times: 0 } };

/** The script that docs/flows.md shows. */
const NO_MAJORS = `import { readFileSync, writeFileSync } from 'node:fs';
const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
const { findings = [] } = read(process.env.TASKBUS_LAST_RESULT);
const rounds = read(process.env.TASKBUS_THREAD).filter((entry) => entry.step === 'review').length;
const outcome = findings.some((finding) => finding.severity !== 'minor') ? 'again' : 'clean';
writeFileSync(process.env.TASKBUS_RESULT, JSON.stringify({ status: 'Done', outcome, summary: \`Review \${rounds}: \${outcome}.\` }));
`;

for (const git of [false, true]) {
  test(`a user's script routes on the last result and the thread, ${git ? 'in a worktree' : 'in place'}`, async (t) => {
    const flow = `steps:
  review: { mode: code-critic, max_visits: 3, next: gate }
  gate: { run: node gate.mjs, read_only: true, outcomes: { clean: end, again: review } }`;
    const project = await rig(t, {
      git,
      config: RED,
      tasks: [task('a', { flow: 'mine' })],
      files: { 'gate.mjs': NO_MAJORS, '.state/flows/mine.yaml': flow },
      agent: ({ number }) => ({ result: { findings: [{ severity: number === 1 ? 'major' : 'minor', detail: 'x' }] } }),
    });
    await project.exits(0, 'run');
    const { thread } = await project.json('show', 'a');
    assert.deepEqual(
      thread.filter(({ step }) => step === 'gate').map(({ text }) => text),
      ['Review 1: again.', 'Review 2: clean.'],
    );
  });
}

test('in a worktree, a read_only command keeps its reports, loses its litter, and fails if it edits the project', async (t) => {
  const only = (run) => ({ flow: { steps: { only: { run, read_only: true } } } });
  const project = await rig(t, {
    git: true,
    files: { 'a.txt': 'old' },
    tasks: [
      task('reports', only('mkdir -p .state/reports && echo fine > .state/reports/r.md && echo x > litter')),
      task('edits', only('echo new > a.txt')),
    ],
  });
  await project.exits(1, 'run');
  assert.deepEqual(project.statuses(), { reports: 'Done', edits: 'Failed' });
  assert.deepEqual([project.read('.state/reports/r.md'), project.read('a.txt')], ['fine\n', 'old']);
  assert.doesNotMatch(project.git('ls-files'), /litter/);
  assert.match(JSON.stringify((await project.json('show', 'edits')).thread), /The step is read_only.*a\.txt/);
  assert.deepEqual(project.attempts.all, []);
});

test("in place, red checks fail only a command that may change code, and not a copy of the release's flows", async (t) => {
  const outcomes = { gathered: 'end', nothing: 'end' };
  const flows = {
    plain: '{ run: "true" }',
    declared: '{ run: echo > notes.md, changes_code: false }',
    released: '{ run: taskbus step audit-facts, outcomes: { gathered: end, nothing: end } }',
  };
  const project = await rig(t, {
    config: RED,
    tasks: [
      ...Object.keys(flows).map((flow) => task(flow, { flow })),
      task('inline', { flow: { steps: { only: { run: 'taskbus step audit-facts', outcomes } } } }),
    ],
    files: Object.fromEntries(
      Object.entries(flows).map(([name, step]) => [`.state/flows/${name}.yaml`, `steps: { only: ${step} }`]),
    ),
  });
  await project.start('run').exited;
  const { plain, ...others } = project.statuses();
  assert.deepEqual(others, { declared: 'Done', released: 'Done', inline: 'Done' });
  assert.match(plain, /Failed|Blocked/);
});
