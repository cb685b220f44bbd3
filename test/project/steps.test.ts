import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { design } from '../../src/features/design-qa/design.ts';
import { screenshots } from '../../src/features/design-qa/screenshots.ts';
import { scoreUx } from '../../src/features/design-qa/ux-rules.ts';
import { deploy } from '../../src/features/lifecycle/deploy.ts';
import { gate } from '../../src/features/lifecycle/gates.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { shippedCatalog, task } from '../support/simulator.ts';
import { exampleUxSpec } from '../support/ux-spec.ts';

/** The task `t` in a folder of its own. `run(step, word, config)` runs one of its steps in this process. */
function site(t, { files = {}, progress, others = [] } = {}) {
  const workspace = mkdtempSync(join(tmpdir(), 'taskbus-steps-'));
  t.after(() => rmSync(workspace, { recursive: true }));
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(workspace, file)), { recursive: true });
    writeFileSync(join(workspace, file), text);
  }
  const own = { ...task('t'), progress };
  const call = { workspace, layout: layoutOf(workspace), task: own, thread: [], overview: { tasks: [own, ...others] } };
  return {
    has: (file) => existsSync(join(workspace, file)),
    write: (file, text) => writeFileSync(join(workspace, file), text),
    note: (entry) => call.thread.push(entry),
    run: (step, word, config) =>
      step({ ...call, args: [word], catalog: { config: { ...shippedCatalog.config, ...config } } }),
  };
}

const lacks = ({ findings = [] }) => findings.map(({ detail }) => detail).join('\n');

test('the example spec scores 100, and each flaw in it is found in its own part', () => {
  assert.deepEqual([scoreUx(exampleUxSpec()).score, scoreUx(exampleUxSpec()).gaps], [100, []]);
  const flaws = [
    ['hierarchy', /"help" cannot be reached/, (spec) => spec.pages.push({ ...spec.pages[1], id: 'help' })],
    ['hierarchy', /no navigation/, (spec) => delete spec.navigation],
    ['hierarchy', /dead link to "ordres"\. Change it to "orders"/, (spec) => spec.navigation.push('ordres')],
    ['hierarchy', /Two pages have the id/, (spec) => spec.pages.push(spec.pages[1])],
    ['components', /"orders" is empty/, (spec) => delete spec.pages[1].components],
    ['components', /"constructor", which is not defined/, (spec) => spec.pages[0].components.push('constructor')],
    ['layout', /has no layout/, (spec) => delete spec.pages[0].layout],
    ['tokens', /no color tokens.*"color\.primary", which is not/s, (spec) => delete spec.tokens.color],
    ['data', /no empty state.*no error state/s, (spec) => delete spec.pages[1].states],
    ['user flows', /needs a sign-in/, (spec) => delete spec.pages[0].signs_in],
    ['user flows', /from "orders" to "sign-in"/, (spec) => spec.flows['check an order'].reverse()],
    ['user flows', /no user flows/, (spec) => delete spec.flows],
  ];
  for (const [part, found, spoil] of flaws) {
    const spec = exampleUxSpec();
    spoil(spec);
    const { parts, gaps } = scoreUx(spec);
    assert.match(gaps.map(({ gap, fix }) => `${gap} ${fix}`).join('\n'), found);
    assert.ok(parts[part] < 100, String(found));
  }
});

test('a critical gap holds the design gate whatever the score, and a small one does not', (t) => {
  const gateOn = (spoil) => {
    const spec = exampleUxSpec();
    spoil(spec);
    const files = { '.state/design/ux.yaml': JSON.stringify(spec) };
    return site(t, { files }).run(design, 'gate', { design: { pass_score: 50 } });
  };
  for (const spoil of [(spec) => spec.navigation.push('checkout'), (spec) => delete spec.pages[0].signs_in]) {
    const { outcome, summary } = gateOn(spoil);
    assert.match(`${outcome} ${summary}`, /^below The UX spec scores [89]\d .* With 1 critical gap, no score passes/);
  }
  assert.equal(gateOn((spec) => delete spec.pages[0].layout).outcome, 'passed');
});

test('the merge gate names a check that is red and excused', (t) => {
  const { run, note } = site(t);
  note({ kind: 'checks', outcome: 'pass', commit: 'a', red: ['lint'] });
  note({ kind: 'checks', outcome: 'skipped', commit: 'a' });
  note({ kind: 'result', mode: 'code-critic' });
  assert.match(run(gate, 'merge').summary, /^Merge: 1 check red, as before this work began \(lint\)/);
  note({ kind: 'checks', outcome: 'pass', commit: 'b' });
  assert.match(run(gate, 'merge').summary, /^Merge: no check fails/);
});

test('a bare UX spec is below the pass, and a broken one is named by its line', (t) => {
  const judged = (text) => site(t, { files: { '.state/design/ux.yaml': text } }).run(design, 'gate');
  assert.match(lacks(judged('pages: [{ id: home }]')), /scores 8 of 100, and 80 passes.*"home" is empty/s);
  const { outcome, summary } = judged('pages:\n  - id: home\n  - purpose: Help\n');
  assert.match(`${outcome} ${summary}`, /^unusable \.state\/design\/ux\.yaml:3/);
});

test('the gates name what an artifact lacks, however its Markdown is written', (t) => {
  const spec =
    '# Requirements for a shop\r\n## 1. Requirements\r\n1. **R1**: Sells.\r\n### Limits\r\n| R2 | Fast |\r\n- R12: Safe.\r\n';
  const scenarios = '## Scenarios\n```sh\n# a comment\n```\nR1 to R2 hold.\n';
  const decision = '## Decision\nThis.\n## Options\n- Only this\n  - and a detail\n';
  const files = {
    '.state/specs/t.md': spec + scenarios,
    '.state/design/t-decision.md': decision,
    '.state/design/t-interfaces.md': 'R12',
  };
  const others = [
    task('done', { parentTaskId: 't', status: 'Done', context: 'It meets\nR1.' }),
    task('dropped', { parentTaskId: 't', status: 'Cancelled', context: 'R2' }),
  ];
  const { run } = site(t, { files, others });
  assert.match(lacks(run(gate, 'signal')), /^A scenario that names R12\.\n.*Scope\.$/);
  assert.match(
    lacks(run(gate, 'plan')),
    /^At least two options.*\n.*Consequences\.\nAn interface that names R1, R2\.$/,
  );
  assert.equal(lacks(run(gate, 'build')), 'A finished subtask that names R2, R12.');
  assert.equal(run(gate, 'wisdom').outcome, 'lacking');
  assert.throws(() => run(gate, 'sginal'), /It takes: signal, plan/);
});

test('a serious finding or a failed check keeps the merge back, and becomes a fix of its own each time', (t) => {
  const findings = [{ severity: 'major', detail: 'The 404 is a 500.', phase: 'gate' }];
  const { run, note } = site(t, { progress: { phase: 'gate', findings } });
  assert.equal(run(gate, 'merge').outcome, 'lacking');
  const [first] = run(gate, 'fix').planned_subtasks;
  assert.match(first.context, /The 404 is a 500/);
  note({ kind: 'checks', step: 'check', outcome: 'fail', text: 'lint failed', details: 'a.js:3 unused' });
  assert.match(run(gate, 'fix').planned_subtasks[0].context, /a\.js:3 unused/);
  const later = site(t, { others: [task('fix', { parentTaskId: 't', description: first.description })] });
  assert.notEqual(later.run(gate, 'fix').planned_subtasks[0].description, first.description);
});

test('a deploy runs only the commands that were just approved, and a failed smoke test says why', async (t) => {
  const { run, note, has, write } = site(t, { progress: { in_place: true } });
  assert.match((await run(deploy, 'offer')).summary, /Nothing was deployed: the config has no deploy\.run/);
  const config = { deploy: { run: 'echo > live', smoke: 'echo 502 && exit 1' } };
  const offerAnd = async (text) => {
    note({ kind: 'result', text: (await run(deploy, 'offer', config)).summary });
    note({ kind: 'answer', text });
  };
  const refuses = async (settings = config) =>
    assert.deepEqual([(await run(deploy, 'run', settings)).outcome, has('live')], ['unapproved', false]);
  await refuses();
  await offerAnd('skip');
  await refuses();
  await offerAnd('approve');
  await refuses({ deploy: { run: 'echo edited > live' } });
  note({ kind: 'note', text: 'Attempt 3 was interrupted.' });
  await refuses();
  await offerAnd('approve');
  write('app.txt', 'edited after the offer');
  await refuses();
  await offerAnd('yes');
  const { outcome, summary } = await run(deploy, 'run', config);
  assert.match(`${outcome} ${summary}`, /^failed The smoke test failed\.\n```\n502/);
  assert.ok(has('live'));
});

test('screenshots that are not configured, fail or leave nothing each say so', async (t) => {
  const { run } = site(t);
  const outcomeOf = async (screenshot) => (await run(screenshots, '', { design: { screenshot } })).outcome;
  assert.deepEqual(await Promise.all([undefined, 'exit 1', 'exit 0'].map(outcomeOf)), ['skipped', 'failed', 'none']);
});
