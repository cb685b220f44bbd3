import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buildGraph } from '../../src/core/plan/graph.ts';
import { markFor } from '../../src/core/plan/trust.ts';
import { simulate, task } from '../support/simulator.ts';

const PLAN = { planned_subtasks: [{ description: 'Round it', suggested_mode: 'fixer', context: 'Every word' }] };
const issue = (flow, untrusted) => ({
  ...task('issue', { flow }),
  progress: { revision: 1, status: 'Pending', origin: 'request', untrusted },
});
const ran = ({ attempts }) => attempts.some(({ mode }) => mode === 'fixer');

function planned() {
  const agent = ({ step }) => ({ sort: { outcome: 'bug' }, fix: PLAN })[step];
  return simulate({ tasks: [issue('issue', 'held')], agent }).run();
}

test("no status given to an issue's task stands in for the approval of its plan", () => {
  for (const status of ['Pending', 'In Progress', 'Implemented', 'Done', 'Validated', 'Failed', 'Error', 'Cancelled'])
    assert.equal(ran(planned().edit('issue', { status }).run()), false, status);

  const world = planned().edit('issue', { status: 'Failed' }).run();
  const { taskId, details } = world.questions.at(-1);
  assert.match(details, /Every word/);
  assert.equal(world.answer(taskId, 'approve').run().task(taskId).status, 'Done');
});

test('allowing a claim does not approve the plan that was sent back', () => {
  const world = planned();
  const answered = { type: 'answered', question: { ...world.questions[0], answer: 'Not like that' } };
  world.send(answered, { type: 'claimed', id: 'claim-1', holder: 'ide', taskId: 'issue' });
  assert.equal(ran(world.answer('issue', 'approve').run()), false);
});

test("the supervisor's split of an issue that was allowed to write waits for approval too", () => {
  const agent = ({ mode }) => ({ supervisor: { outcome: 'split', ...PLAN }, fixer: {} })[mode] ?? { status: 'Failed' };
  const world = simulate({ tasks: [issue('direct', 'allowed')], agent }).run();
  assert.deepEqual([ran(world), world.questions.map(({ kind }) => kind)], [false, ['untrusted']]);
  assert.ok(ran(world.answer(world.questions[0].taskId, 'approve').run()));
});

test('what a proposal adds under an issue is unapproved, and its rework is as untrusted as it was', () => {
  const graph = buildGraph([issue('issue', 'allowed'), task('own')]);
  assert.deepEqual(
    [markFor(graph, 'issue'), markFor(graph, undefined, ['issue']), markFor(graph, 'own', ['own'])],
    ['unapproved', 'held', undefined],
  );
});
