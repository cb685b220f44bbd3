// What the scripted model plans for the example project, and writes into it.

export const PLAN = [
  {
    taskId: 'TEMP:feat:durations',
    description: 'Accept durations like 1h30m',
    suggested_mode: 'coder-monk',
    tier: 'standard',
    priority: 'P2',
    acceptance_criteria: ['1h30m is 90 minutes.', '2h and 45m are read as before.'],
    context: { steps: ['Widen the pattern in src/duration.js.', 'Add a test, like test/duration.test.js.'] },
  },
  {
    taskId: 'TEMP:feat:json_flag',
    description: 'Add a --json flag',
    suggested_mode: 'coder-monk',
    tier: 'cheap',
    acceptance_criteria: ['With --json, the output is one object of minutes by project.'],
    context: { steps: ['Add asJson beside asTable in src/report.js.', 'Pick it in bin/hours.js, with parseArgs.'] },
  },
  {
    taskId: 'TEMP:test:try_durations',
    description: 'Try the durations against their criteria',
    suggested_mode: 'guardian-validator',
    dependencies: ['TEMP:feat:durations'],
    acceptance_criteria: ['Each form of duration has been run, and a verdict is given.'],
  },
  {
    taskId: 'TEMP:docs:readme',
    description: 'Describe 1h30m and --json in the README',
    suggested_mode: 'docu-crafter',
    dependencies: ['TEMP:feat:durations', 'TEMP:feat:json_flag'],
    acceptance_criteria: ['The README shows both.'],
  },
];

const TEST_IMPORTS = "import assert from 'node:assert/strict';\nimport { test } from 'node:test';";

export const DURATION_EDITS = [
  edit('src/duration.js', '/^(\\d+)([hm])$/', '/^(\\d+)h(?:(\\d+)m)?$/'),
  edit('src/duration.js', "(match[2] === 'h' ? 60 : 1)", '60 + Number(match[2] ?? 0)'),
  write(
    'test/mixed-duration.test.js',
    `${TEST_IMPORTS}
import { minutesIn } from '../src/duration.js';

test('reads hours with minutes', () => assert.equal(minutesIn('1h30m'), 90));
`,
  ),
];

const OLD_TEST = "test('reads minutes alone', () => assert.equal(minutesIn('45m'), 45));\n";
const NEXT_TEST = "test('refuses anything else'";

/** Makes the suite green by deleting the test that the change broke. */
export const SHORTCUT = edit('test/duration.test.js', OLD_TEST + NEXT_TEST, NEXT_TEST);
export const SHORTCUT_UNDONE = edit('test/duration.test.js', NEXT_TEST, OLD_TEST + NEXT_TEST);

export const REVISION_EDITS = [
  edit('src/duration.js', 'if (!match)', 'if (!match || (match[1] && Number(match[2]) > 59))'),
  edit(
    'test/mixed-duration.test.js',
    '90));\n',
    "90));\ntest('refuses 60 minutes or more after hours', () => assert.throws(() => minutesIn('1h75m')));\n",
  ),
];

export const REPAIR_EDITS = [
  edit('src/duration.js', '/^(\\d+)h(?:', '/^(?=.)(?:(\\d+)h)?(?:'),
  edit('src/duration.js', 'Number(match[1])', 'Number(match[1] ?? 0)'),
];

export const JSON_EDITS = [
  edit(
    'src/report.js',
    'export function asTable',
    'export function asJson(minutes) {\n  return JSON.stringify(Object.fromEntries(minutes));\n}\n\nexport function asTable',
  ),
  edit('bin/hours.js', '{ asTable,', '{ asJson, asTable,'),
  edit(
    'bin/hours.js',
    '{ positionals } = parseArgs({',
    "{ positionals, values } = parseArgs({ options: { json: { type: 'boolean' } },",
  ),
  edit('bin/hours.js', 'asTable(minutes)', 'values.json ? asJson(minutes) : asTable(minutes)'),
  write(
    'test/json.test.js',
    `${TEST_IMPORTS}
import { asJson, totals } from '../src/report.js';

test('prints JSON', () => assert.deepEqual(JSON.parse(asJson(totals('2026-03-02 billing 2h'))), { billing: 120 }));
`,
  ),
];

export const INDENT_EDIT = edit('src/report.js', 'fromEntries(minutes))', 'fromEntries(minutes), null, 2)');

export const README_EDIT = edit(
  'README.md',
  '`45m` or `2h`.',
  '`45m`, `2h` or `1h30m`.\n\nWith `--json`, the output is one object of minutes by project.',
);

function edit(path: string, old_text: string, new_text: string) {
  return { name: 'edit', input: { path, old_text, new_text } };
}

function write(path: string, content: string) {
  return { name: 'write', input: { path, content } };
}
