import assert from 'node:assert/strict';
import { test } from 'node:test';
import { convertOverview, newOverview, parseOverview, spliceOverview } from '../../src/formats/overview/document.ts';
import { accepted, bytesOf, SAVED_AS } from '../support/parsed.ts';

const open = (content) => accepted(parseOverview(bytesOf(content)));
const withTasks = (document, change) =>
  spliceOverview(document, { ...document.overview, tasks: change(document.overview.tasks) });
const withFirst = (document, fields) => withTasks(document, ([first, ...rest]) => [{ ...first, ...fields }, ...rest]);

const PLAN = `{
    // Café, 5 €
    "tasks": [
        {
            "task_id": "a",
            "Status": "todo", // by Monday
            "big": 12345678901234567890
        },
        // the last one
        { "taskId": "b", "status": "completed", "dependencies": [ "A" /* first */ ] }
    ]
}`;

for (const [name, save] of Object.entries(SAVED_AS)) {
  test(`a new status changes one word of a plan saved with ${name}`, () => {
    assert.deepEqual(withFirst(open(save(PLAN)), { status: 'Done' }).bytes, save(PLAN.replace('todo', 'Done')));
  });
}

test('a large plan is parsed once, and a change writes out only its task', (t) => {
  const tasks = Array.from({ length: 2000 }, (_, index) => ({ taskId: `t${index}`, status: 'Pending' }));
  const text = JSON.stringify({ tasks }, null, 2);
  const [parse, stringify] = [t.mock.method(JSON, 'parse'), t.mock.method(JSON, 'stringify')];
  const { bytes } = withFirst(open(text), { status: 'Done' });
  assert.equal(String(bytes), text.replace('Pending', 'Done'));
  const [first, ...later] = parse.mock.calls.map((call) => call.arguments[0]);
  assert.equal(first, text);
  assert.ok([...later, ...stringify.mock.calls.map(({ result }) => result)].join('').length < text.length / 50);
});

test('progress takes one line, with the indentation and line ends of the file', () => {
  const progress = { revision: 1, status: 'Pending', visits: { a: 1 } };
  const once = withFirst(open(SAVED_AS.CRLF(PLAN)), { progress: { revision: 0, status: 'Done' } });
  const expected = PLAN.replace('67890\n', `67890,\n            "progress": ${JSON.stringify(progress)}\n`);
  assert.deepEqual(withFirst(once, { progress }).bytes, SAVED_AS.CRLF(expected));
});

test('a removed task leaves the comments around it, and a new one is laid out like its neighbour', () => {
  const added = { taskId: 'c', status: 'Pending' };
  const { bytes } = withTasks(open(PLAN), ([, second]) => [{ ...second, dependencies: ['a', 'c'] }, added]);
  const expected = `{
    // Café, 5 €
    "tasks": [
        // the last one
        { "taskId": "b", "status": "completed", "dependencies": [ "A", "c" /* first */ ] },
        {"taskId": "c", "status": "Pending"}
    ]
}`;
  assert.equal(bytes.toString(), expected);
});

test('a new plan grows as if it had been written whole', () => {
  const tasks = [{ taskId: 'a', status: 'Pending', delegation_details: { suggested_mode: 'code' } }];
  const grown = spliceOverview(newOverview({ goal: 'x', tasks: [] }), { goal: 'x', tasks, revision: 1 });
  assert.equal(grown.bytes.toString(), `${JSON.stringify({ goal: 'x', tasks, revision: 1 }, null, 2)}\n`);
  assert.deepEqual(newOverview(grown.overview).bytes, grown.bytes);
});

test('tasks keep the order of the file, and new ones go last', () => {
  const { overview, bytes } = withTasks(open(PLAN), ([a, b]) => [{ taskId: 'c', status: 'Done' }, b, a]);
  assert.equal(overview.tasks.map((task) => task.taskId).join(), 'a,b,c');
  assert.deepEqual(open(bytes).overview, overview);
});

test('text that Windows-1252 cannot hold is written as escapes', () => {
  const { bytes } = withFirst(open(SAVED_AS['Windows-1252'](PLAN)), { description: '登录 🙂' });
  assert.equal(open(bytes).overview.tasks[0].description, '登录 🙂');
  assert.ok(bytes.includes(Buffer.from('Caf\xe9, 5 \x80', 'latin1')));
});

const KEYED = `{
  "projectName": "shop",
  "tasks": {
    // the start
    "a": {
      "status": "Running", // since Monday
      "assignedTo": "code",
      "dependsOn": [],
      "type": "chore"
    }
  }
}`;

test('an older layout is changed under its own names', () => {
  const { bytes } = withFirst(open(KEYED), {
    dependencies: undefined,
    delegation_details: { suggested_mode: 'debug' },
  });
  assert.equal(bytes.toString(), KEYED.replace('"code"', '"debug"').replace('      "dependsOn": [],\n', ''));
});

test('converting keeps comments and unknown keys, and is done once', () => {
  const converted = convertOverview(open(KEYED));
  const expected = `{
  "project_name": "shop",
  "tasks": [
    // the start
    {
      "taskId": "a",
      "status": "In Progress", // since Monday
      "dependencies": [],
      "type": "chore",
      "delegation_details": {
        "suggested_mode": "code"
      }
    }
  ]
}`;
  assert.deepEqual([converted.layout, converted.bytes.toString()], ['current', expected]);
  assert.equal(convertOverview(converted), converted);
});
