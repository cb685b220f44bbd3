import assert from 'node:assert/strict';
import { test } from 'node:test';
import { flowProblems } from '../../src/core/catalog/flow-problems.ts';

const catalog = {
  modes: new Map([
    ['coder-monk', { slug: 'coder-monk', aliases: ['code'] }],
    ['code-critic', { slug: 'code-critic' }],
  ]),
  flows: new Map([
    ['direct', { steps: { work: { mode: 'code' } } }],
    ['outer', { steps: { call: { flow: 'mine' } } }],
  ]),
};
const flawsOf = (steps, name = undefined) => flowProblems(name, { steps }, catalog);

const SOUND = {
  "an alias, and the task's own mode": { a: { mode: 'Code', next: 'b' }, b: { mode: '$suggested_mode' } },
  'a loop through max_visits': { a: { run: 'x', outcomes: { odd: 'b' } }, b: { max_visits: 2, next: 'a' } },
  'a loop through a person': { a: { run: 'x', next: 'b' }, b: { ask: 'Again?', outcomes: { yes: 'a', no: 'end' } } },
  'a step reached only by exhaustion': { a: { max_visits: 1, next: 'a', exhausted: 'b' }, b: { flow: 'direct' } },
  'two ways to one step': { a: { run: 'x', outcomes: { pass: 'b', fail: 'c' } }, b: { next: 'c' }, c: { run: 'y' } },
  'an artifact': { a: { mode: 'code', artifact: '.state/reports/{task}.md' } },
};
for (const [what, steps] of Object.entries(SOUND)) test(`sound: ${what}`, () => assert.deepEqual(flawsOf(steps), []));

const FLAWED = [
  [{ a: { mode: 'coder-mnk' } }, 'a.mode', /Did you mean coder-monk\?/],
  [{ a: { parallel: ['code', 'zebra'], next: 'end' } }, 'a.parallel.1', /The modes are coder-monk, code-critic/],
  [{ a: { parallel: ['code', 'coder-monk'], next: 'end' } }, 'a.parallel.1', /coder-monk twice/],
  [{ a: { flow: 'direkt' } }, 'a.flow', /Did you mean direct\?/],
  [{ a: { run: 'x', outcomes: { pass: 'reveiw' } }, review: { run: 'y' } }, 'a.outcomes.pass', /mean review\?/],
  [{ a: { next: 'constructor' } }, 'a.next', /not a step/],
  [{ a: { mode: 'code', run: 'x' } }, 'a.run', /both mode and run/],
  [{ a: { run: 'x', tier: 'smart' } }, 'a.tier', /means nothing/],
  [{ a: { next: 'end', outcomes: { x: 'end' } } }, 'a.outcomes', /only counts visits/],
  [{ a: { run: 'x', exhausted: 'end' } }, 'a.exhausted', /no max_visits/],
  [{ a: { parallel: ['code'], read_only: false, next: 'end' } }, 'a.read_only', /none of them can write/],
  [{ a: { max_visits: 1 } }, 'a', /does nothing/],
  [{ end: { run: 'x' } }, 'end', /built-in/],
  [{ 'a/b': { run: 'x' } }, 'a/b', /"\/"/],
  [{ a: { next: '2' }, 2: { run: 'x' } }, '2', /number/],
  [{ a: { checks: 'all', outcomes: { passed: 'end' } } }, 'a.outcomes.passed', /Did you mean pass\?/],
  [{ a: { flow: 'direct', outcomes: { approved: 'end' } } }, 'a.outcomes.approved', /are end, fail/],
  [{ a: { ask: 'Well?' } }, 'a.ask', /outcomes or next/],
  [{ a: { parallel: ['code'], outcomes: {} } }, 'a.parallel', /outcomes or next/],
  [{ a: { mode: 'code', artifact: '.state/config.yaml' } }, 'a.artifact', /artifact folders/],
  [{ a: { mode: 'code', artifact: '.state/docs/../../x.md' } }, 'a.artifact', /artifact folders/],
  [{ a: { mode: 'code', artifact: '.state/docs/' } }, 'a.artifact', /artifact folders/],
  [{ a: { run: 'x' }, b: { run: 'y' } }, 'b', /never be reached/],
  [{ a: { next: 'b' }, b: { run: 'x', next: 'c' }, c: { next: 'b' } }, 'b', /no bound: b -> c -> b\./],
  [{ a: { next: 'b' }, b: { max_visits: 1, next: 'end', exhausted: 'a' } }, 'a', /a -> b -> a.*"b" stays in/],
  [{ a: { ask: 'Go?', next: 'end', max_visits: 1, exhausted: 'a' } }, 'a', /no bound: a -> a/],
  [{ a: { max_visits: 2, next: 'b' }, b: { run: 'x', outcomes: { pass: 'a', fail: 'b' } } }, 'b', /b -> b/],
];
for (const [steps, path, words] of FLAWED) {
  test(`flawed: ${JSON.stringify(steps)}`, () => {
    const flaws = flawsOf(steps);
    assert.deepEqual(
      flaws.map((flaw) => flaw.path.join('.')),
      [`steps.${path}`],
    );
    assert.match(`${flaws[0].message} ${flaws[0].remedy}`, words);
  });
}

test('a flow that runs itself through another is refused with the chain', () => {
  const [flaw] = flawsOf({ a: { flow: 'outer' } }, 'mine');
  assert.deepEqual(flaw.path, ['steps', 'a', 'flow']);
  assert.match(flaw.message, /mine -> outer -> mine/);
  assert.deepEqual(flawsOf({ a: { flow: 'outer' } }, 'other'), []);
});

test('a very long flow does not overflow the stack', () => {
  const steps = Object.fromEntries(Array.from({ length: 20_000 }, (_, at) => [`s${at}`, { next: `s${at + 1}` }]));
  assert.deepEqual(flawsOf({ ...steps, s20000: { run: 'x' } }), []);
});
