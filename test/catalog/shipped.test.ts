import assert from 'node:assert/strict';
import { test } from 'node:test';
import picomatch from 'picomatch';
import { findMode, writesProject } from '../../src/core/catalog/catalog.ts';
import { flowProblems } from '../../src/core/catalog/flow-problems.ts';
import { validate as validFlow } from '../../src/generated/validate-flow.js';
import { validate as validMode } from '../../src/generated/validate-mode.js';
import { shipped } from '../support/shipped.ts';

const mayEdit = (slug, file) => picomatch(shipped.modes.get(slug).edit, { dot: true })(file);

test('every shipped flow fits the schema and has no flaw', () => {
  for (const [name, flow] of shipped.flows) {
    assert.ok(validFlow(flow), `${name}: ${JSON.stringify(validFlow.errors)}`);
    assert.deepEqual(flowProblems(name, flow, shipped), [], name);
    assert.ok(flow.description, name);
  }
});

test('a step that makes a mode choose explains each outcome', () => {
  for (const [name, flow] of shipped.flows) {
    for (const [stepName, step] of Object.entries(flow.steps).filter(([, step]) => step.mode)) {
      for (const label of Object.keys(step.outcomes ?? {})) {
        assert.ok(step.prompt.includes(`- \`${label}\`:`), `${name}, ${stepName}, ${label}`);
      }
    }
  }
});

test('every shipped mode fits the schema, and states its tier and queue', () => {
  for (const { slug, prompt, ...front } of shipped.modes.values()) {
    assert.ok(validMode(front), `${slug}: ${JSON.stringify(validMode.errors)}`);
    assert.ok(front.name && front.description && front.tier && front.queue && prompt.trim(), slug);
  }
});

test('no name means two modes', () => {
  for (const mode of shipped.modes.values()) {
    for (const alias of mode.aliases ?? []) assert.equal(findMode(shipped, alias), mode, alias);
  }
  const slugs = ['code', 'debug', 'architect', 'ask'].map((name) => findMode(shipped, name).slug);
  assert.deepEqual(slugs, ['coder-monk', 'coder-monk', 'solution-architect', 'researcher']);
});

test('modes that plan or judge cannot write the project, and only the validator among them has a shell', () => {
  const judges = [...shipped.modes.values()].filter((mode) => mode.queue !== 'coding' && mode.slug !== 'docu-crafter');
  assert.deepEqual(
    judges.filter((mode) => writesProject(mode.edit ?? [])),
    [],
  );
  assert.deepEqual(
    judges.filter((mode) => mode.shell).map((mode) => mode.slug),
    ['guardian-validator'],
  );
});

test('the test author and the doc writer reach their own files in common layouts, and no source', () => {
  const tests = ['test/a.js', 'src/a.test.ts', 'pkg/a_test.go', 'test_a.py', 'x/conftest.py', 'crate/tests/a.rs'];
  const docs = ['README.md', 'README', 'pkg/CHANGELOG.md', 'docs/img/a.svg', 'guide.rst', '.state/docs/a.json'];
  for (const file of tests) assert.ok(mayEdit('test-author', file), file);
  for (const file of docs) assert.ok(mayEdit('docu-crafter', file), file);
  for (const file of ['src/latest.ts', 'src/contest.py', 'package.json', 'requirements.txt', 'src/README.ts']) {
    assert.ok(!mayEdit('test-author', file) && !mayEdit('docu-crafter', file), file);
  }
});

test("the planner's example of an inline flow is sound", () => {
  const flow = JSON.parse(/```json(.*?)```/s.exec(shipped.modes.get('strategic-planner').prompt)[1]);
  assert.ok(validFlow(flow));
  assert.deepEqual(flowProblems(undefined, flow, shipped), []);
});
