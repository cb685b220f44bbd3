import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { missingOutputs, outOfBounds } from '../../src/checks/access.ts';
import { isTestFile, weakenedTests } from '../../src/checks/weakened-tests.ts';
import { folderWith } from '../support/programs.ts';

const config = { test_files: ['test', '**/*.test.*'] };
const change = (path, kind, addedLines, removedLines = []) => ({ path, kind, addedLines, removedLines });
const weakened = (...changes) => weakenedTests(changes, config).map(({ sentence }) => sentence);

for (const [access, allowed, refused, why] of [
  [{ edit: [] }, [], ['a'], /may edit \(nothing\)/],
  [{ edit: ['!docs/api', 'docs/**', '*.md'] }, ['docs/.a/b', 'A.md'], ['docs/api/x', 'src/A.md'], /may edit/],
  [{ files: ['src/a', './b.ts', 'lib\\c/'] }, ['src/a/x/y', 'b.ts', 'lib/c/d', '.state/docs/n'], ['src/ab'], /files/],
  [{ files: ['!gen'] }, ['src/a'], ['gen/a'], /files/],
  [{ files: ['app/(shop)/[id]/**', 'cafe\u0301'] }, ['app/(shop)/[id]/page.tsx', 'café/a'], ['app/x'], /files/],
  [{ files: ['.'], mustNotModify: ['/ci', '**/*.lock'] }, ['a/ci'], ['ci/x', 'CI/x', 'a/b.lock'], /must_not_modify/],
  [{}, ['.state/specs/a'], ['.state/config.yaml', '.state/Modes/x.md', 'a/../.state/flows/y'], /own settings/],
  [{}, ['..a', 'line\nbreak'], ['../x', 'a/../../x', '/etc/x', 'C:\\x'], /outside the project/],
]) {
  test(`bounds: ${JSON.stringify(access)} refuses ${refused}`, () => {
    const faults = outOfBounds([...allowed, ...refused], { edit: ['**'], mustNotModify: [], ...access });
    assert.deepEqual(
      faults.map(({ path }) => path),
      refused,
    );
    for (const fault of faults) assert.match(fault.why, why);
  });
}

test('outputs are found however they are written', () => {
  const folder = folderWith({ 'src/a.ts': '', '.state/specs/010#feat#x.md': '' });
  const absolute = join(folder, 'src/a.ts');
  const found = [
    ...['src', 'src/', './src/a.ts', 'src\\a.ts', '`src/a.ts`', absolute, pathToFileURL(absolute).href],
    ...[':12', ':12:3', ':1-9', '#L4', '::test_x', ' (new)', ':3 - the parser'].map((end) => `src/a.ts${end}`),
    ...['.state/specs/010#feat#x.md', '.state/specs/010#feat#x.md#goal', 'https://example.com/a', 'old/b.ts', 'old'],
  ];
  const missing = ['src/b.ts', 'src/b.ts:12', 'src/a.ts/x', '#goal', '..', process.execPath, 'a\0b', 'ol'];
  assert.deepEqual(missingOutputs(folder, [...found, ...missing], ['old/b.ts']), missing);
});

test('a test file may move, but not vanish, be gutted or leave the tests', () => {
  const lines = ["import { it } from 'node:test';", "it('a', () => {", '  assert.ok(a());', '});', "it.skip('b', b);"];
  const deleted = change('test/a.js', 'deleted', [], lines);
  const refusal = ['The test file test/a.js was deleted.'];
  assert.deepEqual(weakened(deleted), refusal);
  assert.deepEqual(weakened(deleted, change('test/x/a.js', 'added', [lines[0], lines[1], lines[3]])), refusal);
  assert.deepEqual(weakened(deleted, change('attic/a.js', 'added', lines)), refusal);
  const reformatted = lines.map((line) => line.replaceAll("'", '"'));
  assert.deepEqual(weakened(deleted, change('src/b.test.ts', 'added', reformatted)), []);
  assert.deepEqual(weakened(change('src/a.js', 'deleted', [], lines), change('test/__init__.py', 'deleted', [])), []);

  assert.deepEqual([isTestFile('test/a/b', config), isTestFile('tester.js', config)], [true, false]);
});

for (const [path, skips, innocent] of [
  [
    'test/a.ts',
    ["it.skip('a')", "describe.only('a')", "xit('a')", "fit('a')", 'test.concurrent.skip.each([])', 't.skip();'],
    ['query.skip(5)', "// it.skip('a')", "run('it.skip(1)')", 'find({ skip: true })', 'exit(1)', 'fit(model)'],
  ],
  [
    'test/b.mjs',
    ["test('a', { skip: true }, f)", "it('a', { todo: 'x' }, f)", "it('a', { only: true }, f)", "it.todo('a', f)"],
    ["it.todo('a')", "test('a', { skip: false }, f)", "it('pages', () => page({ skip: 2 }))"],
  ],
  [
    'test/a.py',
    ['@pytest.mark.skip(reason="x")', '@pytest.mark.xfail', '@unittest.skipIf(a)', 'self.skipTest("x")'],
    ['# pytest.skip()', 'def test_skip():', 'reader.skip(3)'],
  ],
  ['test/a_test.go', ['t.Skip("x")', 't.SkipNow()', '//go:build ignore'], ['reader.Skip(2)', '// t.Skip()']],
  ['src/lib.rs', ['#[ignore]', '#[ignore = "slow"]'], ['#[test]', 'use ignore::Walk;']],
  ['test/A.java', ['@Disabled("x")', '@Ignore', '@Test(enabled = false)'], ['@JsonIgnore', '@IgnoreCase']],
  [
    'test/a_spec.rb',
    ["xit 'a' do", 'skip', "pending 'x'", "fit 'a' do", "it 'a', skip: true do"],
    ['pending = []', 'skip_before_action :a', "it 'can skip' do"],
  ],
]) {
  test(`new skips in ${path}`, () => {
    const named = weakened(change(path, 'modified', [...innocent, ...skips]));
    assert.deepEqual(
      named.map((sentence) => sentence.slice(sentence.indexOf(': ') + 2)),
      skips,
    );
    const indented = skips.map((line) => `  ${line}`);
    assert.deepEqual(weakened(change(path, 'modified', indented, skips)), []);
  });
}

test('a new file may skip on a condition, but not outright', () => {
  const added = change('test/a.py', 'added', ['@pytest.mark.skipif(WINDOWS)', '@pytest.mark.skip']);
  assert.deepEqual(weakened(added), ['test/a.py newly skips a test: @pytest.mark.skip']);
});

test('a new test in an old file may skip on a condition, and an old test may not', () => {
  for (const [path, heading, skip] of [
    ['test/a_test.go', (name) => `func Test${name}(t *testing.T) {`, '\tif testing.Short() { t.Skip("slow") }'],
    ['test/a.py', (name) => `def test_${name}():`, '@pytest.mark.skipif(WINDOWS)'],
  ]) {
    const skipped = (name) => (skip.startsWith('@') ? [skip, heading(name)] : [heading(name), skip]);
    const edit = (added, lines) => weakened({ ...change(path, 'modified', added), content: lines.join('\n') });
    assert.deepEqual(edit(skipped('New'), [heading('Old'), ...skipped('New')]), []);
    assert.equal(edit([skip, heading('New')], [...skipped('Old'), heading('New')]).length, 1);
  }
});

test('silencing a linter for a whole file lowers the bar', () => {
  for (const [path, whole, narrow] of [
    ['a.py', '# flake8: noqa', 'import a  # noqa: F401'],
    ['a.ts', '// @ts-nocheck', '// @ts-expect-error'],
    ['a.js', '/* eslint-disable */', '/* eslint-disable no-console */'],
    ['a.rs', '#![allow(warnings)]', '#[allow(dead_code)]'],
  ]) {
    assert.deepEqual(weakened(change(path, 'modified', [whole, narrow])), [
      `${path} newly silences a linter: ${whole}`,
    ]);
    assert.deepEqual(weakened(change(path, 'deleted', [], [whole]), change(`b/${path}`, 'added', [whole])), []);
  }
});
