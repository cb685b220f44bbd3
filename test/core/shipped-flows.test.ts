import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { shipped } from '../support/shipped.ts';
import { simulate, task } from '../support/simulator.ts';

const MOST_WALKS = 1500;
const DICE = fc.sample(fc.nat(), { seed: 5, numRuns: 9973, unbiased: true });

const waysOut = (step) => [...Object.keys(step.outcomes ?? {}), ...(step.next || !step.outcomes ? [undefined] : [])];
const edgeName = (flow, step, label) => `${flow}: ${step} --${label ?? 'next'}-->`;

function edgesOf(name) {
  return Object.entries(shipped.flows.get(name).steps).flatMap(([key, step]) =>
    [...waysOut(step), ...(step.max_visits ? ['exhausted'] : [])].map((label) => edgeName(name, key, label)),
  );
}

/**
 * A second reading of the YAML, to hold the engine against. It yields each step that should come, is told the
 * outcome, notes each edge in `taken`, and returns `end` or `fail`.
 */
function* expectedSteps(name, taken, prefix = '') {
  const { steps } = shipped.flows.get(name);
  const visits = {};
  let key = Object.keys(steps)[0];
  while (key !== 'end' && key !== 'fail') {
    const step = steps[key];
    visits[key] = (visits[key] ?? 0) + 1;
    if (visits[key] > step.max_visits) {
      taken.add(edgeName(name, key, 'exhausted'));
      key = step.exhausted ?? 'fail';
      continue;
    }
    const works = step.mode ?? step.run ?? step.checks ?? step.ask ?? step.parallel;
    const called = step.flow && (yield* expectedSteps(step.flow, taken, `${prefix}${key}/`));
    const label = works ? yield { ...step, name: prefix + key } : called;
    const listed = step.outcomes?.[label];
    taken.add(edgeName(name, key, listed && label));
    key = listed ?? (label === 'fail' ? 'fail' : (step.next ?? 'end'));
  }
  return key;
}

function walk(name, taken, roll) {
  const world = simulate({ tasks: [task('t', { flow: name })], config: { max_attempts: 10_000 }, jobs: 8 });
  const expected = expectedSteps(name, taken);
  let { value: step, done } = expected.next();
  while (!done) {
    assert.equal(world.task('t').progress.step, step.name);
    const ways = waysOut(step);
    // In a long flow, few walks would get far if they kept giving up where an earlier one has.
    const onward = ways.filter((way) => step.outcomes?.[way] !== 'fail' || !taken.has(edgeName(name, step.name, way)));
    const untried = onward.filter((way) => !taken.has(edgeName(name, step.name, way)));
    const from = untried.length > 0 && !step.name.includes('/') ? untried : onward;
    const label = from[roll() % from.length];
    if ((step.must_plan || step.leaf_minutes) && (label ?? ways[0]) === ways[0]) planAndFinishOneLeaf(world, label);
    else if (step.ask) world.answer('t', label ?? 'continue');
    else if (step.checks) world.end(world.running[0], label ?? 'pass');
    else {
      assert.equal(world.running.length, step.parallel?.length ?? 1);
      const byExit = step.run && [undefined, 'pass', 'fail'].includes(label);
      for (const job of world.running) world.end(job, byExit ? { passed: label !== 'fail' } : { outcome: label });
    }
    ({ value: step, done } = expected.next(label));
  }
  assert.equal(world.landings.filter(({ taskId, final }) => taskId === 't' && final).length, step === 'end' ? 1 : 0);
  assert.match(world.run().task('t').status, step === 'end' ? /^(Done|Validated)$/ : /^Failed$/);
}

function planAndFinishOneLeaf(world, outcome) {
  const description = `Part ${world.tasks.length}`;
  const leaf = { description, deliverable: 'A part', acceptance_criteria: 'It exists', estimated_minutes: 5 };
  world.end(world.running[0], { outcome, planned_subtasks: [leaf] });
  world.run(() => world.task('t').progress.outcome === undefined);
}

for (const name of shipped.flows.keys()) {
  test(`each edge of ${name} is taken, and leads where its file says`, () => {
    const taken = new Set();
    const untaken = () => edgesOf(name).filter((edge) => !taken.has(edge));
    let rolls = 0;
    for (let walks = 0; walks < MOST_WALKS && untaken().length > 0; walks++)
      walk(name, taken, () => DICE[rolls++ % DICE.length]);
    assert.deepEqual(untaken(), []);
  });
}

/** Runs a flow whose steps give the listed outcomes in turn, and after those their best. */
function play(flow, script, options) {
  const next = ({ step }) => script[step]?.shift();
  const agent = (job) => {
    const said = next(job) ?? job.outcomes[0];
    return typeof said === 'object' ? said : { outcome: said };
  };
  const world = simulate({ tasks: [task('t', { flow })], agent, checks: next, ...options }).run();
  const path = world.begun.filter(({ taskId }) => taskId === 't').map(({ step }) => step ?? 'LAND');
  return { world, path: path.join(' '), status: world.task('t').status };
}

const thrice = (value) => [value, value, value];
const FOLLOW_UP = [{ description: 'Handle the empty list', suggested_mode: 'coder-monk' }];

test('validated: unmet criteria go back twice, and then each becomes a follow-up', () => {
  assert.equal(play('validated', { validate: ['failed'] }).status, 'Validated');
  const { world, path, status } = play('validated', {
    validate: thrice('failed'),
    'follow-up': [{ planned_subtasks: FOLLOW_UP }],
  });
  assert.equal(path, `${'write check validate '.repeat(3)}follow-up LAND LAND`);
  assert.deepEqual([status, world.tasks[1].status], ['Done', 'Done']);
});

test('a task is not Done because its validator or its curator forgot the plan', () => {
  for (const flow of ['validated', 'hybrid']) {
    const { world, status } = play(flow, { validate: thrice('failed') });
    assert.deepEqual([status, world.landings], ['Failed', []], flow);
  }
  assert.equal(play('hybrid', { curate: ['nothing'] }).status, 'Done');
});

test('review: nothing lands after three rounds, and the person sees the open findings', () => {
  const changes = { outcome: 'changes', findings: [{ severity: 'major', detail: 'It leaks a handle.' }] };
  const { world, path, status } = play('review', { read: ['questions'], 'round/review': thrice(changes) });
  assert.equal(path, `brief read clarify${' round/write round/review'.repeat(3)}`);
  assert.equal(status, 'Blocked');
  assert.match(world.questions[0].details, /major: It leaks a handle/);
  const writers = world.attempts.filter(({ edit }) => edit.length > 0);
  assert.deepEqual(new Set(writers.map(({ step }) => step)), new Set(['round/write']));
});

test('review: only a declared approval passes', () => {
  const critical = [{ severity: 'critical', detail: 'It drops the table.' }];
  for (const verdict of [
    { outcome: 'not approved' },
    { summary: 'approved' },
    { status: 'Validated' },
    { status: 'Failed', outcome: 'approved' },
    { outcome: 'approved', findings: critical },
  ]) {
    const { world } = play('review', { 'round/review': Array(30).fill(verdict) });
    assert.deepEqual([world.landings, world.task('t').status], [[], 'Blocked'], JSON.stringify(verdict));
  }
});

test('build: a major finding goes back once, a critical one always, and the rest are recorded', () => {
  const finding = (outcome, severity) => ({ outcome, findings: [{ severity, detail: `A ${severity} thing.` }] });
  const { world, path, status } = play('build', {
    'review-tests': [finding('approved', 'minor')],
    'review-code': [finding('changes', 'major'), finding('approved', 'critical'), finding('changes', 'major')],
  });
  assert.match(path, /^tests review-tests( implement review-code){3} check /);
  assert.equal(status, 'Done');
  assert.deepEqual(
    world.task('t').progress.findings.map(({ severity }) => severity),
    ['minor', 'major'],
  );
});
