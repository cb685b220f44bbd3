import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import picomatch from 'picomatch';
import { DEFAULT_CONFIG } from '../../src/catalog/defaults.ts';
import { loadCatalog } from '../../src/catalog/load-catalog.ts';
import { loadConfig } from '../../src/catalog/load-config.ts';
import { findMode } from '../../src/core/catalog/catalog.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { accepted, assertRefused, SAVED_AS } from '../support/parsed.ts';

const scratch = mkdtempSync(join(tmpdir(), 'taskbus-catalog-'));
after(() => rmSync(scratch, { recursive: true }));

function project(files) {
  const layout = layoutOf(mkdtempSync(join(scratch, 'project-')));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(layout.state, name)), { recursive: true });
    writeFileSync(join(layout.state, name), content);
  }
  return layout;
}
const config = (text) => loadConfig(project({ 'config.yaml': text }));

test('what ships loads with no warning, and an absent or empty config is the defaults', () => {
  const parsed = loadCatalog(project({}));
  assert.deepEqual([accepted(parsed).config, parsed.warnings], [DEFAULT_CONFIG, []]);
  for (const text of ['', '# jobs: 4\n', '---\n', 'checks:\nretry:\n'])
    assert.deepEqual(accepted(config(text)), DEFAULT_CONFIG);
});

test('the default globs tell tests from code', () => {
  const isTest = picomatch(DEFAULT_CONFIG.test_files, { dot: true });
  const tests = [
    'a.test.ts',
    'src/__tests__/a.js',
    'pkg/test_a.py',
    'a_test.go',
    'tests/a.rs',
    'spec/a.rb',
    'x/ATest.java',
  ];
  assert.deepEqual(
    [...tests, 'src/latest.ts', 'contest.py', 'src/Latest.java'].filter((file) => isTest(file)),
    tests,
  );
});

test('a config reads the same however it was saved or spelt', () => {
  const text = 'notify: echo café\nbudget_usd: 2.5\nsandbox: "off"\ncopy: [.env]\nretry:\n  escalate: false\n';
  const clean = accepted(config(text));
  assert.deepEqual(
    [clean.notify, clean.budget_usd, clean.retry.escalate, clean.retry.times],
    ['echo café', 2.5, false, 3],
  );
  for (const [name, save] of Object.entries(SAVED_AS)) {
    if (!name.includes('prose')) assert.deepEqual(accepted(config(save(text))), clean, name);
  }
  assert.deepEqual(accepted(config(text.replace('\n  ', '\n\t'))), clean);
  const loose = 'Notify: echo café\nbudgetUsd: "2.5"\nsandbox: false\ncopy: .env\nRETRY: { Escalate: no, times: ~, }';
  assert.deepEqual(accepted(config(loose)), clean);
});

test('text that looks like a number stays as it was typed', () => {
  const { runners } = accepted(config('runners: { a: { command: [run, 010], env: { V: 1.10 } } }'));
  assert.deepEqual(runners.a, { command: ['run', '010'], env: { V: '1.10' } });
});

test('the local config merges over the shared one, and the fallback route stays last', () => {
  const merged = accepted(
    loadConfig(
      project({
        'config.yaml': 'jobs: 2\ncopy: [a]\nchecks: { test: npm test, lint: lint }\nroutes: { data: { mode: code } }',
        'config.local.yaml': 'copy: [b]\nchecks: { test: { timeout: 5 } }\ntimeouts: { check_seconds: 60 }',
      }),
    ),
  );
  assert.deepEqual([merged.jobs, merged.copy, Object.keys(merged.routes).slice(-2)], [2, ['b'], ['data', 'plan']]);
  assert.deepEqual(merged.checks, [
    { name: 'test', run: 'npm test', timeout: 5 },
    { name: 'lint', run: 'lint', timeout: 60 },
  ]);
});

test('a key near nothing known is a warning', () => {
  const parsed = config('jobs: 2\ncolour_scheme: dark');
  assert.deepEqual(accepted(parsed), { ...DEFAULT_CONFIG, jobs: 2 });
  assert.deepEqual(
    parsed.warnings.map(({ severity, line }) => [severity, line]),
    [['warning', 2]],
  );
});

for (const [text, place, expected] of [
  ['retry:\n  tmes: 2', '2:3', /Did you mean times\?/],
  ['Jobs: many', '1:7', /jobs is "many", and must be a whole number/],
  ['jobs: 0', '1:7', /at least 1/],
  ['checks:\n  test: { fix: x }', '2:3', /checks.test has no run/],
  ['jobs: 1\njobs: 2', '2:1', /appears twice/],
  ['retry:\n  times: 2\nmodels:\n\tcheap: a', '4:1', /tab/],
  ['setup: "npm', '1:12', /closing quote/],
  ['copy:\n  - **/.env', '2:5', /glob in quotes/],
  ['copy:\n  - !secret', '2:5', /in quotes/],
  ['copy: &a [*a]', '1:11', /alias/],
  ['<<<<<<< HEAD\njobs: 1\n', '1:1', /conflict markers/],
  ['format_version: 2\njbos: 1', '1:17', /format version 2/],
  ['runner: antropic', '1:9', /no runner named "antropic".\nDid you mean anthropic\?/],
  ['just words', '1:1', /must be a set of keys/],
  [`copy: ${'['.repeat(9000)}`, '1:106', /limit of 100/],
  ['- '.repeat(9000), '1:201', /limit of 100/],
]) {
  test(`the config ${JSON.stringify(text.slice(0, 30))} is refused with its place`, () => {
    assertRefused(config(text), `.state/config.yaml:${place}`, expected);
  });
}

test('a config cut anywhere gives a config or a located error', () => {
  const text = 'a: &x { "b": [c, \'d\'] }\nchecks:\n  t:\n    <<: *x\n    run: |\n      go\n? [e]\n: f';
  for (let end = 0; end <= text.length; end++) {
    for (const { line, remedy } of config(text.slice(0, end)).problems ?? []) assert.ok(line && remedy);
  }
});

test("a project's modes and flows join the shipped ones, or replace them", () => {
  const catalog = accepted(
    loadCatalog(
      project({
        'config.yaml': 'runners: { mine: { command: go } }\nmodes: { code: { runner: mine, tier: Smart } }',
        'modes/README.md': 'About these files.',
        'modes/bare.md': 'Only a prompt.\n',
        'modes/My Mode.md': SAVED_AS['UTF-16']('---\nEdit: src/**\nshell: yes\ngoals: [a, b]\n---\nOne\n---\nTwo\n'),
        'modes/coder-monk.md': '---\nedit: false\n---\nMine.',
        'flows/direct.yml': 'steps:\n  only: { mode: bare, next: end }',
      }),
    ),
  );
  const defaults = { description: '', tier: 'standard', edit: [], shell: false, queue: 'general', source: 'project' };
  assert.deepEqual(catalog.modes.get('bare'), {
    ...defaults,
    slug: 'bare',
    name: 'bare',
    prompt: 'Only a prompt.',
    max_minutes: 30,
  });
  const own = catalog.modes.get('my-mode');
  assert.deepEqual([own.edit, own.shell, own.max_minutes, own.prompt], [['src/**'], true, 10, 'One\n---\nTwo']);
  const { prompt, edit, max_minutes, runner, tier } = findMode(catalog, 'code');
  assert.deepEqual([prompt, edit, max_minutes, runner, tier], ['Mine.', [], undefined, 'mine', 'smart']);
  assert.deepEqual([Object.keys(catalog.flows.get('direct').steps), catalog.modes.has('readme')], [['only'], false]);
});

for (const [file, text, place, expected] of [
  ['config.local.yaml', 'default_mode: coder-munk', '1:15', /Did you mean coder-monk\?/],
  ['config.yaml', 'blocked:\n  lint: fix-lnt', '2:9', /no mode or flow named/],
  ['config.yaml', 'routes:\n  code: { flow: nowhere }', '2:17', /no flow named/],
  ['modes/a.md', '---\nname: A\nshel: true\n---\nGo.', '3:1', /Did you mean shell\?/],
  ['modes/a.md', '---\nname: A\n', '1:1', /never closed/],
  ['modes/a.md', '\n', '1:1', /is empty/],
  ['flows/a.yaml', 'Steps:\n  one: { Mode: nobody, next: end }', '2:16', /nobody/],
  ['flows/a.yaml', 'steps:\n  one: { next: 2 }\n  2: { next: end }', '3:3', /only a number/],
]) {
  test(`${file} with ${JSON.stringify(text)} is refused with its place`, () => {
    assertRefused(loadCatalog(project({ [file]: text })), `.state/${file}:${place}`, expected);
  });
}

test('two files for one flow are refused', () => {
  const text = 'steps: { only: { mode: code, next: end } }';
  assertRefused(
    loadCatalog(project({ 'flows/a.yaml': text, 'flows/a.yml': text })),
    '.state/flows/a.yml',
    /a\.yaml defines a too/,
  );
});
