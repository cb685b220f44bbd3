import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mergeOverviews } from '../../../src/formats/merge/merge-overviews.ts';

const plan = (fields) => ({ tasks: fields ? [{ taskId: 'a', status: 'Pending', ...fields }] : [] });
const ran = (status, revision, more = {}) => ({ status, progress: { status, revision, ...more } });

/** Merges three versions of one task, and holds that it makes no difference which side is ours. */
function merge(base, ours, theirs) {
  const merged = mergeOverviews(plan(base), plan(ours), plan(theirs));
  const mirrored = mergeOverviews(plan(base), plan(theirs), plan(ours));
  const sorted = (overview) => JSON.parse(JSON.stringify(overview), (_, v) => (Array.isArray(v) ? v.toSorted() : v));
  assert.deepEqual(sorted(mirrored.theirs), sorted(merged.ours));
  return { task: merged.ours.tasks[0], conflicts: merged.conflicts.map(({ field }) => field.join('.')) };
}

test('nested and unknown keys merge one by one, and only the same one clashes', () => {
  const { task, conflicts } = merge(
    { mine: { x: 1, y: 1, z: 1 }, gone: 1 },
    { mine: { x: 2, y: 1, z: 2 }, gone: 1, constructor: 1 },
    { mine: { x: 1, y: 3, z: 3 } },
  );
  assert.deepEqual(task, { taskId: 'a', status: 'Pending', mine: { x: 2, y: 3, z: 2 }, constructor: 1 });
  assert.deepEqual(conflicts, ['mine.z']);
});

test('dependencies are a set', () => {
  const { task } = merge({ dependencies: ['x', 'y'] }, { dependencies: ['y', 'p'] }, { dependencies: ['q', 'x', 'p'] });
  assert.deepEqual(task.dependencies, ['p', 'q']);
});

test('progress never clashes: the higher revision wins, digests unite and spend adds over the base', () => {
  const { task, conflicts } = merge(
    ran('In Progress', 1, { cost_usd: 0.1, tokens: 10, digests: ['0'] }),
    ran('In Progress', 3, { cost_usd: 0.3, tokens: 30, digests: ['0', '1'], step: 'write', cost_unknown: true }),
    ran('In Progress', 5, { cost_usd: 0.2, tokens: 15, digests: ['0', '2'], step: 'review' }),
  );
  const expected = { cost_usd: 0.4, tokens: 35, digests: ['0', '1', '2'], step: 'review', cost_unknown: true };
  assert.deepEqual([task.progress, conflicts], [ran('In Progress', 5, expected).progress, []]);
});

test('a run that reached both branches is paid for once', () => {
  const done = ran('Done', 2, { cost_usd: 1 });
  assert.equal(merge({}, done, { ...done, priority: 'P1' }).task.progress.cost_usd, 1);
});

test("of two coordinators' statuses the further wins, and keeps its own record", () => {
  const { task } = merge({}, ran('Done', 2, { commit: 'abc' }), ran('Failed', 9, { error: 'x' }));
  assert.deepEqual(task, { taskId: 'a', ...ran('Done', 9, { commit: 'abc' }) });
});

const STATUSES = {
  "a person's status beats the coordinator's": [{}, { status: 'Cancelled' }, ran('Done', 2), 'Cancelled'],
  "a person's reset counts, though the status is the base's": [
    {},
    { ...ran('Failed', 2), status: 'Pending' },
    ran('Done', 3),
    'Pending',
  ],
  'an order that one side has carried out is not given again': [
    { ...ran('Done', 2), status: 'Pending' },
    { ...ran('Done', 2), status: 'Pending', priority: 'P1' },
    ran('Done', 4),
    'Done',
  ],
  'a task reopened on one side stays open': [
    ran('Done', 2),
    { ...ran('Done', 2), priority: 'P1' },
    ran('Pending', 3),
    'Pending',
  ],
  'a task that both sides added and one ran': [undefined, {}, ran('Done', 2), 'Done'],
};
for (const [what, [base, ours, theirs, status]] of Object.entries(STATUSES)) {
  test(what, () => {
    const { task, conflicts } = merge(base, ours, theirs);
    assert.deepEqual([task.status, conflicts], [status, []]);
  });
}

test("two people's statuses clash", () => {
  assert.deepEqual(merge({}, { status: 'Done' }, { status: 'Cancelled' }).conflicts, ['status']);
});

test("a removal clashes with a person's edit, and not with the coordinator's", () => {
  assert.deepEqual(merge({}, undefined, { description: 'new' }).conflicts, ['']);
  assert.deepEqual(merge({}, undefined, { status: 'Done' }).conflicts, ['']);
  assert.deepEqual(merge({}, undefined, ran('Failed', 3)), { task: undefined, conflicts: [] });
});

test('a removal clashes with a new dependent, unless the task may have been archived', () => {
  const clashesAt = (status) => {
    const theirs = { tasks: [...plan({ status }).tasks, { taskId: 'b', status: 'Pending', dependencies: ['a'] }] };
    return mergeOverviews(plan({ status }), plan(), theirs).conflicts.length;
  };
  assert.deepEqual([clashesAt('Pending'), clashesAt('Done')], [1, 0]);
});

test('an id is the same in another spelling, and the larger revision is kept', () => {
  const { ours, conflicts } = mergeOverviews(
    { ...plan({ taskId: '010:a:b' }), revision: 1 },
    { ...plan({ taskId: '010:a:b', priority: 'P1' }), revision: 2 },
    { ...plan({ taskId: '010#a#b' }), revision: 4 },
  );
  assert.deepEqual([ours, conflicts], [{ ...plan({ taskId: '010#a#b', priority: 'P1' }), revision: 4 }, []]);
});
