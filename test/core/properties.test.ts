import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { flowProblems } from '../../src/core/catalog/flow-problems.ts';
import { executorOf } from '../../src/core/engine/queries.ts';
import { obstacleTo } from '../../src/core/plan/graph.ts';
import { isDone } from '../../src/core/plan/statuses.ts';
import { isOpen } from '../../src/core/question/question.ts';
import { validate } from '../../src/generated/validate-overview.js';
import { shippedCatalog, simulate, task } from '../support/simulator.ts';

const RUNS = { seed: Number(process.env.SEED ?? 2), numRuns: Number(process.env.RUNS ?? 100) };
const MODES = ['coder-monk', 'code-critic', 'researcher', 'solution-architect'];
const LABELS = ['good', 'fair', 'poor'];

/** Makes the choices of one run, so that a seed is all that a failure needs to be seen again. */
const chance = fc.noShrink(fc.noBias(fc.integer({ min: 1, max: 2 ** 31 - 2 }))).map((seed) => {
  let state = seed;
  const below = (bound) => {
    state = (state * 48_271) % (2 ** 31 - 1);
    return state % bound;
  };
  return { seed, below, oneOf: (items) => items[below(items.length)], oneIn: (odds) => below(odds) === 0 };
});

function randomPlan({ below, oneOf, oneIn }, most, details = () => ({})) {
  const ids = Array.from({ length: 1 + below(most) }, (_, index) => `t${index}`);
  const tasks = ids.map((id, index) =>
    task(id, {
      dependencies: ids.slice(0, index).filter(() => oneIn(4)),
      priority: oneOf(['P1', 'P2', undefined, 'P4']),
      suggested_mode: oneOf(MODES),
      ...details(),
    }),
  );
  for (const index of tasks.keys()) tasks.push(...tasks.splice(below(index + 1), 1));
  return tasks;
}

/** Any flow that the loader would accept. */
function randomFlow(dice, flows) {
  const { below, oneOf, oneIn } = dice;
  for (;;) {
    const names = Array.from({ length: 1 + below(5) }, (_, index) => `s${index}`);
    const steps = names.map((name, index) => {
      const to = () => (oneIn(2) ? (names[index + 1] ?? 'end') : oneOf([...names, 'end', 'fail']));
      const outcomes = (labels) => Object.fromEntries(labels.map((label) => [label, to()]));
      const step = oneOf([
        () => ({ mode: oneOf([...MODES, '$suggested_mode']), next: to() }),
        () => ({ mode: oneOf(MODES), outcomes: outcomes(LABELS) }),
        () => ({ run: 'make', outcomes: outcomes(['pass', 'fail']) }),
        () => ({ checks: 'all', overlap: true, outcomes: outcomes(['pass', 'fail']) }),
        () => ({ ask: 'Which?', outcomes: outcomes(LABELS) }),
        () => ({ parallel: MODES.slice(below(3)), outcomes: outcomes(LABELS) }),
        () => ({ flow: oneOf(['review-round', ...Object.keys(flows)]), outcomes: outcomes(['end', 'fail']) }),
        () => ({ max_visits: 2, next: to() }),
      ])();
      return [name, oneIn(2) ? { ...step, max_visits: 1 + below(3), exhausted: to() } : step];
    });
    const flow = { subtasks: !oneIn(4), steps: Object.fromEntries(steps) };
    const catalog = { ...shippedCatalog, flows: new Map([...shippedCatalog.flows, ...Object.entries(flows)]) };
    if (flowProblems(undefined, flow, catalog).length === 0) return flow;
  }
}

/** A world in which whatever can go wrong sometimes does. The person tires, and then answers nothing. */
function unreliable({ below, oneOf, oneIn }) {
  let [answers, plans] = [6, 3];
  const setback = () => ({ reason: `Setback ${below(3)}.` });
  const mishaps = [
    () => ({ status: 'Failed', passed: false, error_message: setback().reason }),
    () => ({ outcome: 'unheard of' }),
    () => ({ remaining: ['the rest'] }),
    () => ({ status: 'Blocked', blocked_on: { kind: oneOf(['lint', 'tests', 'spec', 'decision', 'other']) } }),
    () => ({ recommended_mode: oneOf(MODES) }),
    () => ({ proposals: plans-- > 0 ? [{ question: 'Also this?' }, { question: 'And that?' }] : [] }),
    () => ({ planned_subtasks: plans-- > 0 ? [{ description: `Part ${plans}`, suggested_mode: oneOf(MODES) }] : [] }),
    () => ({ ending: { kind: oneOf(['invalid', 'refused', 'interrupted']), ...setback() } }),
    () => ({ ending: { kind: 'interrupted', limited: { seconds: 60 }, ...setback() } }),
  ];
  return {
    agent: ({ outcomes }) => ({ outcome: oneOf([...outcomes, outcomes[0]]), ...(oneIn(3) && oneOf(mishaps)()) }),
    checks: () => oneOf(['pass', 'pass', 'fail', 'flaky', 'timeout', 'skipped']),
    land: () => (oneIn(3) ? { kind: oneOf(['refused', 'refused', 'empty', 'halted']), ...setback() } : undefined),
    person: ({ options, free_text: isFree }) =>
      oneIn(2) && answers-- > 0
        ? oneOf([...options.flatMap(({ label }) => [label, `${label}: a note`]), ...(isFree ? ['Think.'] : [])])
        : undefined,
    pick: oneOf,
  };
}

function randomSettings({ below, oneOf, oneIn }) {
  const config = {
    max_attempts: 4 + below(20),
    autonomy: oneOf(['auto', 'auto', 'suggest']),
    queues: oneIn(3) ? { coding: 1, verification: 1 } : {},
    fallback: oneOf([undefined, 'spare']),
    retry: { times: below(4), escalate: !oneIn(4) },
    checks: oneIn(2) ? [{ name: 'test', run: 'make test', timeout: 1 }] : [],
  };
  return { config, jobs: 1 + below(4), inPlace: oneIn(3), approvePlans: oneIn(2), watch: true, slow: true };
}

/** Nothing was left behind that could have gone on without a person. */
function assertAtRest(world) {
  assert.equal(world.state.jobs.size, 0);
  for (const one of world.tasks) {
    const { status, progress } = one;
    const waits =
      obstacleTo(world.state.graph, one) !== undefined ||
      progress?.stage === 'children' ||
      executorOf(world.state, one) === 'claim';
    if (['Pending', 'In Progress', 'Implemented'].includes(status)) assert.ok(waits, JSON.stringify(one));
    if (status === 'Blocked') assert.ok(world.questions.some(({ id }) => id === progress.question));
  }
  for (const question of world.openQuestions) assert.ok(isOpen(question, world.state.graph.tasks), question.id);
  assert.deepEqual(world.tasks, [...world.recorded.values()]);
  assert.ok(validate({ tasks: JSON.parse(JSON.stringify(world.tasks)) }), JSON.stringify(validate.errors));
}

function runWithKills(world, { oneIn }) {
  while (world.step()) if (oneIn(8)) world.restart();
}

test('on any graph, in any order of endings and kills, each task runs once and after its dependencies', () => {
  fc.assert(
    fc.property(chance, (dice) => {
      const tasks = randomPlan(dice, 20);
      const world = simulate({ tasks, jobs: 1 + dice.below(5), inPlace: dice.oneIn(3), pick: dice.oneOf });
      runWithKills(world, dice);
      assert.ok(world.tasks.every(isDone));
      assert.deepEqual(world.attempts.map(({ taskId }) => taskId).sort(), tasks.map(({ taskId }) => taskId).sort());
    }),
    RUNS,
  );
});

test('no slot stays empty while a task is ready, and a failure stops only what depends on it', () => {
  fc.assert(
    fc.property(chance, (dice) => {
      const [tasks, jobs] = [randomPlan(dice, 20), 1 + dice.below(5)];
      const doomed = dice.oneOf(tasks).taskId;
      const agent = ({ taskId }) => (taskId === doomed ? { status: 'Failed' } : {});
      const config = { retry: { times: 0, escalate: false } };
      const world = simulate({ tasks, jobs, config, agent, inPlace: true, pick: dice.oneOf });
      const isReady = ({ status, dependencies }) =>
        status === 'Pending' && dependencies.every((id) => isDone(world.task(id)));
      do assert.ok(world.running.length === jobs || !world.tasks.some(isReady));
      while (world.step());
      const needsDoomed = (id) => id === doomed || world.task(id).dependencies.some(needsDoomed);
      for (const { taskId, status } of world.tasks)
        assert.equal(status, taskId === doomed ? 'Failed' : needsDoomed(taskId) ? 'Pending' : 'Done');
    }),
    RUNS,
  );
});

test('random flows and outcomes always end, within max_attempts for each word from a person', () => {
  fc.assert(
    fc.property(chance, (dice) => {
      const flows = { inner: randomFlow(dice, {}) };
      const flow = () => (dice.oneIn(3) ? dice.oneOf([...shippedCatalog.flows.keys()]) : randomFlow(dice, flows));
      const settings = randomSettings(dice);
      const tasks = randomPlan(dice, 4, () => ({ flow: flow() }));
      const world = simulate({ tasks, flows, ...settings, ...unreliable(dice) });
      runWithKills(world, dice);
      assertAtRest(world);
      for (const { taskId } of world.tasks) {
        const answers = world.notes.filter((note) => note.taskId === taskId && note.kind === 'answer').length;
        const attempts = world.attempts.filter((attempt) => attempt.taskId === taskId && attempt.mode).length;
        assert.ok(attempts <= settings.config.max_attempts * (1 + answers));
      }
    }),
    { ...RUNS, numRuns: RUNS.numRuns * 3 },
  );
});

test('whatever status a person sets, and whenever, the run comes to rest', () => {
  fc.assert(
    fc.property(chance, (dice) => {
      const tasks = randomPlan(dice, 4, () => ({ flow: randomFlow(dice, {}) }));
      const world = simulate({ tasks, ...randomSettings(dice), ...unreliable(dice) });
      for (let orders = 0; orders < 5; orders++) {
        world.run(() => dice.oneIn(4));
        const status = dice.oneOf(['Pending', 'Pending', 'Implemented', 'Done', 'Failed', 'Cancelled']);
        const { taskId, progress } = dice.oneOf(world.tasks);
        if (progress) world.edit(taskId, { status });
      }
      runWithKills(world, dice);
      assertAtRest(world);
    }),
    RUNS,
  );
});

test('claims, answers, results written by hand and statuses, in any order, leave no closed task with a job or a question', () => {
  const seen = new Set();
  fc.assert(
    fc.property(chance, (dice) => {
      const { oneOf, oneIn } = dice;
      const asRequest = (one) =>
        oneIn(2) ? { ...one, progress: { revision: 1, status: 'Pending', origin: 'request' } } : one;
      const tasks = randomPlan(dice, 3, () => ({ flow: randomFlow(dice, {}) })).map(asRequest);
      const scripts = unreliable(dice);
      const world = simulate({ tasks, ...randomSettings(dice), ...scripts });
      const deeds = [
        (taskId) => world.claim(oneIn(2) ? taskId : undefined),
        (taskId) => world.writeResult(taskId, { status: oneOf(['Done', 'Validated', 'Failed', 'Blocked']) }),
        (taskId) => {
          const { ending: _, ...fields } = scripts.agent({ outcomes: LABELS });
          world.writeResult(taskId, fields);
        },
        (taskId) =>
          world.task(taskId).progress && world.edit(taskId, { status: oneOf(['Pending', 'Done', 'Cancelled']) }),
        () => {
          const [question] = world.openQuestions;
          if (question) world.answer(question.taskId, `${question.options.at(-1).label}${oneOf(['', ': a note'])}`);
        },
      ];
      for (let turn = 0; turn < 12; turn++) {
        world.run(() => oneIn(3));
        oneOf(deeds)(oneOf(world.tasks).taskId);
      }
      runWithKills(world, dice);
      assertAtRest(world);
      for (const { kind } of world.questions) seen.add(kind);
      if (world.attempts.some(({ holder }) => holder)) seen.add('claim');
    }),
    { ...RUNS, numRuns: RUNS.numRuns * 3 },
  );
  for (const kind of ['claim', 'plan', 'proposal', 'blocked', 'stuck', 'change', 'step'])
    assert.ok(seen.has(kind), kind);
});
