import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { valueOrThrow } from '../../../src/base/problem.ts';
import { mergedBytes } from '../../../src/formats/merge/merge-documents.ts';
import { mergeOverviews } from '../../../src/formats/merge/merge-overviews.ts';
import { parseOverview } from '../../../src/formats/overview/document.ts';

const parse = (text) => valueOrThrow(parseOverview(Buffer.from(text), { skipGraph: true }));

function merge(...texts) {
  const [base, ours, theirs] = texts.map(parse);
  const merged = mergeOverviews(base.overview, ours.overview, theirs.overview);
  return mergedBytes({ base, ours, theirs }, merged).toString();
}

const choose = (text, side) =>
  text.replace(/^<{7} ours\r?\n(.*?)^={7}\r?\n(.*?)^>{7} theirs\r?\n/gms, side === 'ours' ? '$1' : '$2');

const BASE = `{
  "tasks": [
    {
      // old note
      "taskId": "a",
      "description": "http://x",
      "priority": "P3",
      "status": "Pending"
    },
    { "taskId": "b", "status": "Pending" }
  ]
}
`;

test('only the field that clashes gets markers, and the lines beside it are merged', () => {
  const ours = BASE.replace('P3', 'P1').replace('http://x', 'mine');
  const theirs = BASE.replace('P3', 'P2').replace('Pending', 'Done');
  const conflict = '<<<<<<< ours\n      "priority": "P1",\n=======\n      "priority": "P2",\n>>>>>>> theirs\n';
  assert.equal(merge(BASE, ours, theirs), ours.replace('Pending', 'Done').replace(/ +"priority".*\n/, conflict));
});

test('comments are added, changed and removed where their side did it', () => {
  const comment = (text) =>
    `// top\n${text}`
      .replace('// old note', '/* new note */')
      .replace('"P3",', '"P3", // why')
      .replace('\n  ]', '\n    // more to come\n  ]')
      .replace(/}\n$/, '} // bottom\n');
  const ours = BASE.replace('http://x', 'mine');
  assert.equal(merge(BASE, ours, comment(BASE)), comment(ours));
  assert.equal(merge(BASE, comment(ours), comment(BASE)), comment(ours));
});

test("one side's new order of tasks is kept", () => {
  const tasks = (...ids) => JSON.stringify({ tasks: ids.map((taskId) => ({ taskId, status: 'Pending' })) });
  assert.equal(merge(tasks('a', 'b'), tasks('a', 'b', 'c'), tasks('b', 'a')), tasks('b', 'a', 'c'));
});

const IDS = ['a', 'b', 'c', 'd'];
const FIELDS = ['description', 'mine', 'delegation_details.description', 'delegation_details.runner'];
const change = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({ id: fc.constantFrom(...IDS), field: fc.constantFrom(...FIELDS), to: fc.nat(2) }),
  },
  fc.record({ remove: fc.constantFrom(...IDS) }),
  fc.record({ add: fc.nat(2) }),
  { weight: 2, arbitrary: fc.record({ note: fc.nat(40), beside: fc.boolean() }) },
);
const side = fc.record({ changes: fc.array(change, { maxLength: 6 }), lineEnd: fc.constantFrom('\n', '\r\n') });

/** A side as a table of "id field" to value, and as the file that says so. */
function version(name, { changes, lineEnd }) {
  const cells = new Map(IDS.flatMap((id) => FIELDS.map((field) => [`${id} ${field}`, 'old'])));
  const ids = new Set(IDS);
  for (const { id, field, to, remove, add } of changes) {
    if (id) cells.set(`${id} ${field}`, to === 0 ? undefined : `v${to}`);
    if (add !== undefined) ids.add(`${name}${add}`);
    ids.delete(remove);
  }
  const tasks = [...ids].map((taskId) => {
    const [description, mine, inner, runner] = FIELDS.map((field) => cells.get(`${taskId} ${field}`));
    return { taskId, status: 'Pending', description, delegation_details: { description: inner, runner }, mine };
  });
  const lines = JSON.stringify({ tasks }, null, 2).split('\n');
  const notes = changes.flatMap(({ note, beside }, index) => {
    if (note === undefined) return [];
    const [at, words] = [note % lines.length, `${name} note ${index}`];
    lines[at] = beside ? `${lines[at]} // ${words}` : `/* ${words} */${lineEnd}${lines[at]}`;
    return words;
  });
  const edited = (id) => FIELDS.some((field) => cells.get(`${id} ${field}`) !== 'old');
  return { name, ids, cells, notes, edited, text: lines.join(lineEnd) + lineEnd };
}

test("the merge keeps each side's changes and comments, and marks real clashes alone", () => {
  const base = version('base', { changes: [], lineEnd: '\n' });
  const property = fc.property(side, side, (ourSide, theirSide) => {
    const [ours, theirs] = [version('ours', ourSide), version('theirs', theirSide)];
    const text = merge(base.text, ours.text, theirs.text);
    const outcomes = [
      [ours, theirs],
      [theirs, ours],
    ].map(([chosen, other]) => {
      const settled = choose(text, chosen.name);
      for (const note of [...ours.notes, ...theirs.notes]) assert.equal(settled.split(note).length, 2, note);
      const tasks = new Map(parse(settled).overview.tasks.map((task) => [task.taskId, task]));
      const kept = [...new Set([...chosen.ids, ...other.ids])].filter(
        (id) => !IDS.includes(id) || (chosen.ids.has(id) && (other.ids.has(id) || chosen.edited(id))),
      );
      assert.deepEqual([...tasks.keys()].sort(), kept.sort());
      for (const [cell, value] of chosen.cells) {
        const [id, field] = cell.split(' ');
        if (!tasks.has(id)) continue;
        const found = field.split('.').reduce((holder, key) => holder?.[key], tasks.get(id));
        assert.equal(found, value === 'old' && other.ids.has(id) ? other.cells.get(cell) : value, cell);
      }
      return Object.fromEntries(tasks);
    });
    assert.equal(text.includes('<<<<<<<'), !isDeepStrictEqual(...outcomes));
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});
