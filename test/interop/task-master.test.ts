import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatProblem, valueOrThrow } from '../../src/base/problem.ts';
import { readTaskMaster } from '../../src/features/exchange/task-master.ts';
import { newOverview, parseOverview } from '../../src/formats/overview/document.ts';

const read = (file, options = {}) =>
  readTaskMaster(Buffer.from(JSON.stringify(file, null, 2)), 'tasks.json', { existing: [], takenIds: [], ...options });
const entry = (id, more = {}) => ({ id, title: `T${id}`, ...more });
const tasksOf = (...entries) => valueOrThrow(read({ tasks: entries })).tasks;
const said = (parsed) => (parsed.problems ?? parsed.warnings).map(formatProblem).join('\n');

test('tasks and subtasks keep all that they said, in a plan that reads back the same', () => {
  const form = { id: 1, title: 'The form', details: 'Use HTML.', testStrategy: 'Submit it.', parentTaskId: 7 };
  const login = { id: 7, title: 'Add login', description: 'Sign in.', details: 'OAuth.', priority: 'high' };
  const file = { tasks: [{ ...login, complexity: 8, subtasks: [form] }] };
  const { tasks } = valueOrThrow(read(file, { takenIds: ['030:old:x'] }));
  const shared = { status: 'Pending', dependencies: [], priority: 'P2' };
  assert.deepEqual(tasks, [
    {
      ...shared,
      taskId: '040:task:add_login',
      description: 'Add login',
      delegation_details: { description: 'Sign in.\n\nOAuth.' },
      task_master: { tag: 'master', id: '7', title: 'Add login', priority: 'high', complexity: 8 },
    },
    {
      ...shared,
      taskId: '050:task:form',
      description: 'The form',
      parentTaskId: '040:task:add_login',
      delegation_details: { description: 'Use HTML.', suggested_mode: 'coder-monk', acceptance_criteria: 'Submit it.' },
      task_master: { tag: 'master', id: '7.1', title: 'The form', parentTaskId: 7 },
    },
  ]);
  assert.deepEqual(valueOrThrow(parseOverview(newOverview({ tasks }).bytes)).overview.tasks, tasks);
});

test('a dependency is a sibling, a dotted id or a top-level task, and never the parent', () => {
  const subtasks = [entry(1, { dependencies: [1] }), entry(2, { dependencies: [1, '3.1', 1.1, '4', 3] })];
  const tasks = tasksOf(entry(1, { subtasks: [entry(1)] }), entry(3, { subtasks }), entry(4, { dependencies: ['1'] }));
  const origin = (taskId) => tasks.find((task) => task.taskId === taskId).task_master.id;
  assert.deepEqual(Object.fromEntries(tasks.map((task) => [origin(task.taskId), task.dependencies.map(origin)])), {
    1: [],
    1.1: [],
    3: [],
    3.1: ['1'],
    3.2: ['3.1', '1.1', '4'],
    4: ['1'],
  });
});

test('each status has its counterpart, and an unknown one waits for a person', () => {
  const statuses = ['pending', 'in-progress', 'review', 'done', 'deferred', 'cancelled', 'someday'];
  const parsed = read({ tasks: statuses.map((status, id) => entry(id, { status })) });
  assert.deepEqual(
    parsed.value.tasks.map((task) => task.status),
    ['Pending', 'In Progress', 'Implemented', 'Done', 'Blocked', 'Cancelled', 'Blocked'],
  );
  assert.match(said(parsed), /^tasks\.json:\d+:\d+ {2}Task 6 has the unknown status "someday"/);
});

test('a second import adds only what is new, also after the file has gained tags', () => {
  const existing = tasksOf(entry(1), entry(2));
  const later = [entry(1, { status: 'done', subtasks: [entry(1, { dependencies: [2] })] }), entry(2)];
  const { tasks, skipped } = valueOrThrow(read({ master: { tasks: later } }, { existing }));
  assert.deepEqual(
    [skipped, tasks.map((task) => [task.taskId, task.parentTaskId, task.dependencies])],
    [2, [['030:task:t1', '010:task:t1', ['020:task:t2']]]],
  );
  assert.equal(read({ tasks: [{ id: 1, title: 'From another plan' }] }, { existing }).value.skipped, 0);
});

test('of several tags, master or the one asked for is read', () => {
  const [one, two] = [{ tasks: [entry(1)] }, { tasks: [entry(1), entry(2)] }];
  const master = read({ next: two, master: one });
  assert.equal(master.value.tasks.length, 1);
  assert.match(said(master), /also has: next/);
  for (const parsed of [read({ next: two, master: one }, { tag: 'next' }), read({ next: two })]) {
    assert.deepEqual([parsed.value.tasks.length, parsed.warnings], [2, []]);
  }
  assert.match(said(read({ next: two }, { tag: 'nxt' })), /Did you mean next\?/);
  assert.match(said(read({ a: one, b: two })), /Choose one with --tag: a, b/);
});

test('a file is read as an editor on Windows saves it', () => {
  const bytes = Buffer.from('\ufeff{"tasks": [{"id": 1, "title": "Café"},]} // mine\r\n', 'utf16le');
  const { value } = readTaskMaster(bytes, 'tasks.json', { existing: [], takenIds: [] });
  assert.equal(value.tasks[0].description, 'Café');
});

const REFUSED = [
  [[entry(1, { dependencies: [9] })], /:7:9 {2}Task 1 depends on 9, which is not in the file/],
  [[entry(1, { dependencies: [2] }), entry(2, { dependencies: [1] })], /010:task:t1.*020:task:t2/],
  [[entry(1, { dependencies: [1] })], /010:task:t1/],
  [[entry(1), entry('1')], /The id 1 is used twice/],
  [[null], /has no id/],
  [[entry(1, { subtasks: 'none' })], /not a list/],
  ['text', /not a Task Master plan/],
];
for (const [tasks, words] of REFUSED) {
  test(`refused: ${JSON.stringify(tasks)}`, () => {
    const parsed = read({ tasks });
    assert.equal(parsed.ok, false);
    assert.match(said(parsed), words);
  });
}
