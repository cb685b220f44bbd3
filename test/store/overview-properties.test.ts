import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { convertOverview, parseOverview, spliceOverview } from '../../src/formats/overview/document.ts';
import { accepted, SAVED_AS } from '../support/parsed.ts';

const RUNS = { seed: 3, numRuns: Number(process.env.PROPERTY_RUNS ?? 150) };
const OLDER_NAMES = {
  taskId: 'task_id',
  description: 'description_summary',
  dependencies: 'dependsOn',
  status: 'Status',
};
const BLANKS = ['', '', ' ', '\n', '\n  ', '\n\t', ' // note, "a": }\n', ' /* note ] */ ', '\n  // note\n  '];
const plain = (value) => JSON.parse(JSON.stringify(value));
const optional = (fields) => fc.record(fields, { requiredKeys: [] });

const text = fc.constantFrom('a', 'café', '": {', '// x', 'end\\', 'two\nlines', '```', ':');
const anything = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(text, fc.nat(9), fc.constant(null)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom('x', 'status', 'progress', '__proto__', '1'), tie('value'), { maxKeys: 3 }),
  ),
})).value;
const status = fc.constantFrom('Pending', 'Done', 'In Progress');
const fields = optional({
  description: text,
  status,
  dependencies: fc.subarray(['old1', 'old2', 'old3']),
  delegation_details: optional({
    suggested_mode: text,
    acceptance_criteria: fc.oneof(text, fc.array(text)),
    note: anything,
  }),
  progress: fc.record({ revision: fc.nat(9), status }),
  extra: anything,
});
const overview = fc
  .tuple(
    optional({ revision: fc.nat(3), journal: anything }),
    fc.array(fc.option(fields, { freq: 4 }), { maxLength: 5 }),
  )
  .map(([top, tasks]) =>
    plain({
      ...top,
      tasks: tasks.flatMap((task, index) => (task ? { taskId: `t${index}`, status: 'Pending', ...task } : [])),
    }),
  );
const habits = fc.record({
  layout: fc.constantFrom('current', 'keyed', 'highLevelPlan'),
  save: fc.constantFrom('plain UTF-8', 'UTF-16', 'Windows-1252', 'a fence'),
  dice: fc.array(fc.nat(999), { minLength: 7, maxLength: 23 }),
});

const read = (bytes) => parseOverview(bytes, { archived: new Set(['old1', 'old2', 'old3']) });

/** The plan as an untidy person might write it. */
function written({ tasks, ...top }, { layout, save, dice }) {
  let thrown = 0;
  const roll = (sides) => dice[thrown++ % dice.length] % sides;
  const blank = () => BLANKS[roll(BLANKS.length)];
  const print = (value) => {
    if (typeof value !== 'object' || value === null) return JSON.stringify(value);
    const [open, close] = Array.isArray(value) ? '[]' : '{}';
    const key = (name) => (open === '[' ? '' : `${JSON.stringify(name)}${blank()}:${blank()}`);
    const members = Object.entries(value).map(([name, item]) => blank() + key(name) + print(item) + blank());
    return `${open}${members.join(',')}${members.length > 0 && roll(3) === 0 ? ',' : ''}${blank()}${close}`;
  };
  const untidy = ({ delegation_details: { suggested_mode, ...rest } = {}, ...task }, whole) => {
    const moved = { assignedTo: suggested_mode, ...(Object.keys(rest).length > 0 && { delegation_details: rest }) };
    const entries = Object.entries(suggested_mode && roll(2) ? { ...task, ...moved } : whole)
      .filter(([key, value]) => !((value === 'Pending' || (key === 'taskId' && layout === 'keyed')) && roll(2)))
      .map(([key, value]) => [(roll(2) && OLDER_NAMES[key]) || key, value]);
    return { ...(roll(3) === 0 && { dependencies: null }), ...Object.fromEntries(entries) };
  };
  const entries = tasks.map((task) => [task.taskId, untidy(task, task)]);
  const holder = layout === 'keyed' ? Object.fromEntries(entries) : entries.map(([, task]) => task);
  return SAVED_AS[save](print({ [layout === 'highLevelPlan' ? layout : 'tasks']: holder, ...top }));
}

const byId = ({ tasks, ...top }) => ({ ...top, tasks: tasks.toSorted((a, b) => a.taskId.localeCompare(b.taskId)) });
const textOfTask = ({ text, overview }, id) => {
  const { start, end } = text.tasks.members[overview.tasks.findIndex((task) => task.taskId === id)];
  return text.source.text.slice(start, end);
};

test('any way of writing a plan reads as that plan, and writing it back changes no byte', () => {
  const holds = (plan, how) => {
    const document = accepted(read(written(plan, how)));
    assert.deepEqual(document.overview, plan);
    assert.equal(spliceOverview(document, plain(plan)), document);
    assert.deepEqual(spliceOverview(spliceOverview(document, { ...plan, zero: 0 }), plan).overview, plan);
  };
  fc.assert(fc.property(overview, habits, holds), RUNS);
});

test('splice after splice, the text says the new plan', () => {
  const holds = (plan, how, later) => {
    let document = accepted(read(written(plan, how)));
    for (const [other, onlyEdits] of later) {
      const edited = document.overview.tasks.map(
        (task) => other.tasks.find(({ taskId }) => taskId === task.taskId) ?? task,
      );
      const next = onlyEdits ? { ...document.overview, tasks: edited } : other;
      const before = document;
      document = spliceOverview(before, next);
      assert.deepEqual(byId(document.overview), byId(next));
      assert.deepEqual(accepted(read(document.bytes)).overview, document.overview);
      for (const { taskId } of next.tasks.filter((task) => before.overview.tasks.includes(task))) {
        assert.equal(textOfTask(document, taskId), textOfTask(before, taskId));
      }
    }
  };
  fc.assert(
    fc.property(overview, habits, fc.array(fc.tuple(overview, fc.boolean()), { minLength: 2, maxLength: 3 }), holds),
    RUNS,
  );
});

test('a plan is called plain only while reading it unchecked gives the same, and no check would speak', () => {
  const faults = [
    {},
    {},
    { dependencies: ['t0', 'missing'] },
    { dependencies: ['t0', 't1'] },
    { taskId: 'T1' },
    { status: 'done' },
    { priority: 'urgent!' },
    { dependsOn: ['old1'] },
    { after: 't1' },
    { subtasks: ['More'] },
    { description: '' },
  ];
  const seen = new Set();
  const holds = (plan, later) => {
    let document = accepted(read(Buffer.from(JSON.stringify(plan))));
    for (const [at, fault, edit] of later) {
      const { tasks } = document.overview;
      const task = { taskId: `t${at}`, status: 'Pending', ...tasks[at], ...plain(edit), ...fault };
      document = spliceOverview(document, { ...document.overview, tasks: tasks.toSpliced(at, 1, task) });
      seen.add(Boolean(document.plainBeside));
      if (!document.plainBeside) return;
      const checked = read(document.bytes);
      assert.deepEqual(checked.warnings, []);
      assert.deepEqual(accepted(parseOverview(document.bytes, { isPlain: true })).overview, checked.value.overview);
    }
  };
  const edits = fc.array(fc.tuple(fc.nat(5), fc.constantFrom(...faults), fields), { minLength: 1, maxLength: 3 });
  fc.assert(fc.property(overview, edits, holds), RUNS);
  assert.equal(seen.size, 2);
});

test('converting changes the words and not the plan', () => {
  const holds = (plan, how) => {
    const converted = accepted(read(convertOverview(accepted(read(written(plan, how)))).bytes));
    assert.deepEqual([converted.layout, converted.overview], ['current', plan]);
    assert.equal(convertOverview(converted), converted);
  };
  fc.assert(fc.property(overview, habits, holds), RUNS);
});

test('a damaged plan gives a plan or a located error, and a cut-off one never a plan', () => {
  const junk = fc.constantFrom(...'"{}[],:\\/*\n\0é0'.split(''), '', 'null', '"tasks":', '```\n');
  const holds = (plan, how, damages) => {
    const bytes = written(plan, how);
    for (const [position, inserted, dropped] of damages) {
      const at = position % bytes.lastIndexOf('}');
      const cut = read(bytes.subarray(0, at));
      assert.equal(cut.ok, false);
      const mutated = read(Buffer.concat([bytes.subarray(0, at), Buffer.from(inserted), bytes.subarray(at + dropped)]));
      for (const problem of [...cut.problems, ...(mutated.problems ?? [])]) {
        assert.ok(
          problem.line >= 1 && problem.column >= 1 && problem.message && problem.remedy,
          JSON.stringify(problem),
        );
      }
      if (mutated.ok) accepted(read(convertOverview(mutated.value).bytes));
    }
  };
  fc.assert(
    fc.property(overview, habits, fc.array(fc.tuple(fc.nat(9999), junk, fc.nat(4)), { minLength: 5 }), holds),
    RUNS,
  );
});
