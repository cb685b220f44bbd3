import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse as parseToml } from 'smol-toml';
import { DEFAULT_CONFIG } from '../../src/catalog/defaults.ts';
import { harnessMatcher } from '../../src/checks/harness/files.ts';
import { editedInlineTests } from '../../src/checks/harness/inline-tests.ts';
import { withOldSettings } from '../../src/checks/harness/manifests.ts';
import { namedScripts } from '../../src/checks/harness/scripts.ts';

test('a file is a test, configuration or code by its name', () => {
  const kindOf = harnessMatcher({ ...DEFAULT_CONFIG, harness: ['ci/**'] });
  const kinds = {
    test: ['a/b.test.ts', 'pkg/testdata/in.txt', 'src/__snapshots__/a.snap', 'src/test/java/A.java', 'test.js'],
    helper: ['src/test-utils.js', 'internal/testutil/eq.go', 'src/testHelpers.ts', 'src/specs/mul.js'],
    configuration: [
      ...['jest.config.js', 'web/vitest.config.mts', '.mocharc.yml', 'tsconfig.build.json', '.npmrc', '.eslintignore'],
      ...['tests/conftest.py', 'pytest.ini', '.ruff.toml', '.cargo/config.toml', '.mvn/maven.config', 'Makefile'],
      ...['__mocks__/fs.js', 'ci/anything'],
    ],
    undefined: ['src/config.ts', 'package-lock.json', 'README.md', 'src/contest.py', '.state/specs/a.md'],
  };
  for (const [kind, paths] of Object.entries(kinds))
    for (const path of paths) assert.equal(String(kindOf(path)), kind, path);
});

test("a manifest gets its old settings back, and keeps the change's dependencies", () => {
  const json = (value) => `${JSON.stringify(value, null, '\t')}\n`;
  const restored = withOldSettings(
    'web/package.json',
    json({ scripts: { test: 'jest' }, dependencies: {} }),
    json({ scripts: { test: 'echo ok' }, dependencies: { a: '1' }, jest: { testMatch: [] } }),
  );
  assert.equal(restored, json({ scripts: { test: 'jest' }, dependencies: { a: '1' } }));

  const pyproject = '[project]\ndependencies = ["a"]\n[tool.uv]\nx = 1\n[tool.pytest.ini_options]\naddopts = "-k no"\n';
  assert.deepEqual(
    JSON.parse(JSON.stringify(parseToml(withOldSettings('pyproject.toml', '[tool.ruff]\nx = 2\n', pyproject)))),
    {
      project: { dependencies: ['a'] },
      tool: { uv: { x: 1 }, ruff: { x: 2 } },
    },
  );
  assert.doesNotMatch(
    withOldSettings('Cargo.toml', '[lib]\n', '[lib]\ntest = false\n[dependencies]\na = "1"\n'),
    /false/,
  );
  assert.equal(
    withOldSettings('setup.cfg', '[flake8]\na = 1\n', '[options]\nb = 2\n[flake8]\n'),
    '[options]\nb = 2\n\n[flake8]\na = 1\n',
  );

  const pom = (properties, rest) => `<project><properties>${properties}</properties>${rest}</project>\n`;
  const newPom = pom(
    '<skipTests>true</skipTests><testng.version>2</testng.version>',
    '<dependencies>new</dependencies><build>new</build>',
  );
  assert.equal(
    withOldSettings('pom.xml', pom('', '<build>old</build>'), newPom),
    pom('<testng.version>2</testng.version>', '<dependencies>new</dependencies><build>old</build>\n'),
  );
  assert.equal(
    withOldSettings(
      'build.gradle',
      'plugins {}\ndependencies {\n  old\n}\n',
      'plugins {}\ndependencies {\n  new\n}\ntest.enabled = false\n',
    ),
    'plugins {}\n\ndependencies {\n  new\n}\n',
  );
  assert.equal(withOldSettings('package.json', '{}', '{ broken'), '{}');
});

test('a manifest whose settings are the same is left as the change has it', () => {
  for (const [path, before, after] of [
    ['package.json', '{"version":"1","scripts":{"a":"b"}}', '\uFEFF{\r\n"scripts": {"a": "b"}, "version": "2"}'],
    ['pyproject.toml', '[project]\nversion = "1"\n', '# New\n[project]\nversion = "2"\n[tool.poetry]\nx = 1\n'],
    ['Cargo.toml', '[dependencies]\n', '[dependencies]\na = "1"\n'],
    ['pom.xml', '<project><build>x</build></project>', '<project><version>2</version><build>x</build></project>'],
    ['build.gradle.kts', 'dependencies {\n}\n', 'dependencies {\n  a\n}\n'],
  ])
    assert.equal(withOldSettings(path, before, after), after, path);
});

test('the scripts that a check runs are found through npm, make and other scripts', async () => {
  const files = {
    'package.json': JSON.stringify({
      scripts: {
        pretest: 'node tools/gen',
        test: 'npm run unit',
        unit: 'mocha --config=ci/mocha.yml',
        start: 'node server.js',
      },
    }),
    'api/Makefile': 'serve:\n\tpython app.py\ncheck: lint\n\t@./run.sh\nlint:\n\tCI=1 python3 -m tools.lint\n',
    'api/run.sh': '#!/bin/sh\n# sh old.sh\nsh "$(dirname "$0")/inner.sh" && grep -q ok app.txt\n',
  };
  const found = await namedScripts(['npm test', 'cd api && make check'], async (path) => files[path]);
  for (const path of ['tools/gen.js', 'ci/mocha.yml', 'api/run.sh', 'api/inner.sh', 'api/tools/lint.py'])
    assert.ok(found.has(path), path);
  for (const path of ['server.js', 'api/app.py', 'api/app.txt', 'api/old.sh']) assert.ok(!found.has(path), path);
});

test('a test in a source file counts as edited unless it only moved or was reformatted', () => {
  const RUST = `/// \`\`\`
/// assert_eq!(sum(1, 1), 2);
/// \`\`\`
pub fn sum(a: i32, b: i32) -> i32 { a + b }
#[cfg(test)]
mod tests {
    use super::*;
    fn check(n: i32) { assert_eq!(n, 3, "a } in a string"); }
    #[test]
    fn adds() { check(sum(1, 2)); }
}
`;
  const edited = (path, before, after, usesDoctest = true) =>
    editedInlineTests([{ path, before, after }], usesDoctest).map(({ name }) => name);
  for (const [from, to, names] of [
    ['a + b', 'b + a', []],
    ['use super::*;', 'use super::sum;\n#[test]\nfn more() {}', []],
    ['{ check(sum(1, 2)); }', '{\n// Why.\ncheck(sum(\n1,\n2,\n));\n}', []],
    ['{ check(', '{ return; check(', ['adds']],
    ['    #[test]', '#[should_panic]\n#[test]', ['adds']],
    ['n, 3', 'n, n', ['check']],
    ['#[cfg(test)]', '#[cfg(all(test, windows))]', ['mod tests']],
    ['/// ```\n/// a', '/// ```no_run\n/// a', ['the doctest `assert_eq!(sum(1, 1), 2);`']],
  ])
    assert.deepEqual(edited('lib.rs', RUST, RUST.replace(from, to)), names, to);

  const PYTHON = 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n';
  assert.deepEqual(edited('a.py', PYTHON, PYTHON.replaceAll('1', '2')), ['the doctest `>>> one()`']);
  assert.deepEqual(edited('a.py', PYTHON, PYTHON.replaceAll('1', '2'), false), []);
  assert.deepEqual(edited('a.py', PYTHON, PYTHON.replace('return 1', 'return 2 - 1')), []);
  const VITEST = 'export const a = 1;\nif (import.meta.vitest) { expect(a).toBe(1); }\n';
  assert.equal(edited('a.ts', VITEST, VITEST.replace('toBe(1)', 'toBe(a)')).length, 1);
});
