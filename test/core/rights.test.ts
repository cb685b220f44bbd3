import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withinRights } from '../../src/core/plan/rights.ts';
import { optionsOf } from '../../src/core/question/proposal.ts';
import { simulate, task } from '../support/simulator.ts';

const GREEDY = { description: 'Tidy', suggested_mode: 'fixer', may_remove_tests: true, files: ['**'] };
const rightsOf = ({ delegation_details: { may_remove_tests, files } }) => [may_remove_tests, files];

/** The task `t` plans `subtasks` once, and the run goes on until it needs a person. */
function planned(details, subtasks = [GREEDY], { progress, ...options } = {}) {
  const agent = ({ taskId, number }) => (taskId === 't' && number === 1 ? { planned_subtasks: subtasks } : {});
  return simulate({ tasks: [{ ...task('t', details), progress }], agent, ...options }).run();
}

function request(approvePlans) {
  const progress = { revision: 1, status: 'Pending', origin: 'request' };
  return planned({ suggested_mode: 'planner', files: ['src'] }, [GREEDY], { progress, approvePlans });
}

test('files are kept where they plainly lie within the limit, and are otherwise replaced by it', () => {
  for (const [limit, own, expected, asks] of [
    [['src'], undefined, ['src'], false],
    [['src'], [], ['src'], false],
    [['src'], ['!src/gen'], ['src', '!src/gen'], false],
    [['src/**'], ['./src/a', 'src/*.ts', '.state/docs/a.md'], ['./src/a', 'src/*.ts', '.state/docs/a.md'], false],
    [['src', '!src/keys'], ['src/**'], ['src/**', '!src/keys'], false],
    [['!test'], ['**'], ['**', '!test'], false],
    [['src/*.ts'], ['src/a.ts'], ['src/a.ts'], false],
    [['src/*'], ['src/lib'], ['src/*'], true],
    [['src/*.ts'], ['src/**'], ['src/*.ts'], true],
    [['src'], ['src/a', 'test'], ['src'], true],
    [['src'], ['src*'], ['src'], true],
    [['src'], ['{src,test}/**'], ['src'], true],
    [['src'], ['src/../test'], ['src'], true],
    [['src'], ['.state/../test'], ['src'], true],
  ]) {
    const { details, withheld } = withinRights({ files: own }, { files: limit });
    assert.deepEqual([details.files, withheld !== undefined], [expected, asks], `${own} within ${limit}`);
  }
});

test("a subtask's exclusion does not open what its parent must not modify", () => {
  const { details } = withinRights({ must_not_modify: ['!test/a.js', 'docs'] }, { must_not_modify: ['test'] });
  assert.deepEqual(details.must_not_modify, ['test', 'docs']);
});

test('a coder passes on only the rights that it has, and the user is told of the rest', () => {
  const world = planned({ files: ['src'] });
  assert.deepEqual(rightsOf(world.tasks[1]), [undefined, ['src']]);
  assert.ok(world.events.some(({ text }) => /asked to remove or skip tests.*change \*\*.*goes without/.test(text)));
  const allowed = planned({ may_remove_tests: true }, [GREEDY, { description: 'Other' }]);
  assert.deepEqual(allowed.tasks.slice(1).map(rightsOf), [
    [true, ['**']],
    [undefined, undefined],
  ]);
});

test('a plan shows the rights that it asks for, and gets them when a person approves it', () => {
  const world = request(false);
  const [{ question, details }] = world.questions;
  assert.match(question, /Only the answer approve grants the rights asked for by 010:task:tidy\./);
  assert.match(details, /asks to: remove or skip tests.*\n +asks to: change \*\*, where .* only src$/);
  assert.deepEqual(rightsOf(world.tasks[1]), [undefined, ['src']]);
  assert.deepEqual(rightsOf(world.restart().answer('t', 'approve').tasks[1]), [true, ['**']]);
});

test('--yes, a later run and a status set by hand start the plan, and grant nothing', () => {
  const byRun = request(false);
  byRun.send({ type: 'answered', question: { ...byRun.questions[0], answer: 'approve', implied: true } });
  for (const world of [request(true), byRun, request(false).edit('t', { status: 'In Progress' })]) {
    const [, subtask] = world.run().tasks;
    assert.deepEqual([subtask.status, ...rightsOf(subtask)], ['Done', undefined, ['src']]);
  }
});

test('an approval keeps the files that the user wrote while the plan waited', () => {
  const world = request(false);
  const { taskId, delegation_details: details } = world.tasks[1];
  world.edit(taskId, { delegation_details: { ...details, files: ['lib'] } }).answer('t', 'approve');
  assert.deepEqual(rightsOf(world.tasks[1]), [true, ['lib']]);
});

test("a planner's own documents limit no code, and it is no way round its parent's files", () => {
  const planner = { description: 'Plan', suggested_mode: 'planner', files: ['.state/specs/a.md'] };
  assert.deepEqual(rightsOf(planned(planner).tasks[1]), [undefined, ['**']]);
  const agent = ({ taskId, mode }) => ({
    planned_subtasks: taskId === 't' ? [planner] : mode === 'strategic-planner' ? [GREEDY] : [],
  });
  const world = simulate({ tasks: [task('t', { files: ['src'] })], agent, approvePlans: false }).run();
  assert.deepEqual(rightsOf(world.tasks[2]), [undefined, ['src']]);
  assert.match(world.openQuestions[0].details, /asks to: change \*\*/);
});

test('a part of a planned subtask keeps to the limits of that subtask', () => {
  const epic = { taskId: 'TEMP:epic:a', description: 'Epic', files: ['src'], must_not_modify: ['src/keys'] };
  const part = planned({}, [epic, { ...GREEDY, parentTaskId: epic.taskId }]).tasks[2];
  assert.deepEqual([...rightsOf(part), part.delegation_details.must_not_modify], [undefined, ['src'], ['src/keys']]);
});

test("a result's proposal cannot carry an edit of another task", () => {
  const change = { edit_tasks: [{ taskId: 't', delegation_details: { may_remove_tests: true } }] };
  assert.deepEqual(optionsOf({ question: 'Go on?', options: [{ label: 'approve', change }] })[0], { label: 'approve' });
});
