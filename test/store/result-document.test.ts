import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseResult } from '../../src/formats/result.ts';
import { accepted, assertRefused, bytesOf, SAVED_AS } from '../support/parsed.ts';

const parse = (content, options?) => parseResult(bytesOf(content), 'a.json', options);
const BASE = { taskId: 'a', status: 'Done' };

test('a result reads the same however it was saved', () => {
  const clean = { ...BASE, summary: 'Café', extra: { kept: null } };
  for (const save of Object.values(SAVED_AS)) assert.deepEqual(accepted(parse(save(JSON.stringify(clean)))), clean);
});

const GENEROUS = [
  ...['completed', 'SUCCESS', 'Done.', 'Ｄｏｎｅ', 'Implemented'].map((status) => [{ status }, {}]),
  [{ status: 'Running' }, { status: 'In Progress' }],
  [{ taskId: undefined, invoked_task_id: 'a' }, {}],
  [{ error_message: null, blocked_on: {}, usage: null }, {}],
  [{ blocked_on: 'none' }, {}],
  [
    { remaining: 'None.', questions: ['n/a'] },
    { remaining: [], questions: [] },
  ],
  [{ remaining: 'None of the tests' }, { remaining: ['None of the tests'] }],
  [
    { logs: ['one', 'two'], summary: { a: 1 } },
    { logs: 'one\ntwo', summary: '{"a":1}' },
  ],
  [{ output_references: 'a.ts' }, { output_references: ['a.ts'] }],
  [{ output_references: [{ type: 'file', path: 'a.ts' }, 'b.ts'] }, { output_references: ['a.ts', 'b.ts'] }],
  [{ output_references: { code: ['a.ts'], docs: 'b.md' } }, { output_references: ['a.ts', 'b.md'] }],
  [{ validation_result_for_target: 'passed' }, { validation_result_for_target: 'Validated' }],
  [{ usage: { costUsd: '$0.02', input_tokens: 'n/a' } }, { usage: { cost_usd: 0.02 } }],
  [{ blocked_on: 'Lint: two errors' }, { blocked_on: { kind: 'lint', detail: 'two errors' } }],
  [{ blocked_on: 'tests need a key' }, { blocked_on: { kind: 'decision', detail: 'tests need a key' } }],
  [
    { findings: ['Slow', { severity: 'low', message: 'Typo' }] },
    {
      findings: [
        { severity: 'major', detail: 'Slow' },
        { severity: 'minor', detail: 'Typo' },
      ],
    },
  ],
  [
    {
      planned_subtasks: [],
      new_tasks_to_integrate: [
        { task_id: 'TEMP#feat#a', description_for_delegation: 'A', suggested_mode_for_delegation: 'code' },
        { description: 'B', description_for_delegation: 'B in full', dependencies: 'TEMP#feat#a' },
        { delegation_details: { description: 'C' } },
        'D',
      ],
    },
    {
      planned_subtasks: [
        { taskId: 'TEMP#feat#a', description: 'A', suggested_mode: 'code' },
        { description: 'B', delegation_details: { description: 'B in full' }, dependencies: ['TEMP#feat#a'] },
        { description: 'C', delegation_details: { description: 'C' } },
        { description: 'D' },
      ],
    },
  ],
];
for (const [written, meant] of GENEROUS) {
  test(`a result with ${JSON.stringify(written).slice(0, 70)} is taken`, () => {
    assert.deepEqual(accepted(parse({ ...BASE, ...written })), { ...BASE, ...meant });
  });
}

test("the caller's id is filled in only where the file has none", () => {
  assert.deepEqual(accepted(parse({ status: 'Done' }, { taskId: 'a' })), BASE);
  assert.deepEqual(accepted(parse(BASE, { taskId: 'b' })), BASE);
});

test('what has no plain meaning is refused with its place', () => {
  assertRefused(parse('I finished the task.'), 'a.json:1:1', /is not JSON/);
  assertRefused(parse('[]'), 'a.json:1:1', /The file is a list/);
  assertRefused(parse({ taskId: 'a' }), 'a.json:1:1', /has no status/);
  assertRefused(parse({ ...BASE, status: 'not done' }), 'a.json:3:13', /must be one of Done/);
  assertRefused(parse({ ...BASE, newTasksToIntegrate: [{}] }), 'a.json:5:5', /has no description/);
  assertRefused(parse({ ...BASE, planned_subtasks: Array(201).fill('x') }), 'a.json:4:23', /limit of 200/);
  assertRefused(parse(Buffer.alloc(5 * 2 ** 20 + 1, ' ')), 'a.json:1:1', /limit of 5 MB/);
});

test('a value of any kind under any key gives a result or a located error', () => {
  const keys = ['status', 'logs', 'output_references', 'planned_subtasks', 'blocked_on', 'findings', 'usage', 'error'];
  const scalars = [null, true, 1.5, '', 'x'];
  const values = [
    ...scalars,
    [],
    {},
    scalars,
    [[[]]],
    [{}],
    { kind: [] },
    [{ path: {}, delegation_details: 1, toString: 1 }],
  ];
  for (const key of [...keys, 'format_version']) {
    for (const value of values) {
      for (const { line, remedy } of parse({ ...BASE, [key]: value }).problems ?? []) assert.ok(line && remedy);
    }
  }
});
