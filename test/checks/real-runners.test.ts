import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runCheck } from '../../src/checks/run-check.ts';
import { gitProject, scratchFolder, writeFiles } from '../support/git-project.ts';
import { LONG } from '../support/long.ts';
import { brokenCode, filesOf, REAL_PROJECTS } from '../support/real-projects.ts';

for (const [runner, project] of Object.entries(REAL_PROJECTS)) {
  test(`${runner}: a green run, a failing test and a file that does not load`, { skip: project.needs() }, async () => {
    const target = { folder: scratchFolder(), signal: new AbortController().signal };
    const runWith = (files) => {
      writeFiles(target.folder, files);
      return runCheck({ name: 'test', run: project.run, timeout: 200 }, target, undefined);
    };
    const [adds, keeps] = project.passed;

    const green = await runWith(filesOf(project));
    assert.equal(green.outcome, 'pass', green.details);
    green.report.passed.sort();
    assert.deepEqual(green.report, { passed: [adds, keeps], failed: [], ran: 2, complete: true });

    // The line break changes the file's size, without which Python would trust its bytecode for a second.
    const red = await runWith({ [project.source]: `${brokenCode(project)[project.source]}\n` });
    assert.deepEqual(red.report, { passed: [keeps], failed: [adds], ran: 2, complete: true }, red.details);
    assert.ok(red.details.includes(`1 failed, 1 passed:\n✖ ${adds}\n  `), red.details);
    assert.doesNotMatch(red.details, /duration_ms|TAP version/);

    const unloaded = await runWith({ [project.source]: project.code, [project.test]: `${project.tests}\n(((` });
    assert.equal(unloaded.outcome, 'fail');
    assert.equal(unloaded.report?.ran ?? 0, 0);
  });
}

const inTests = (old, replacement) => (project) => {
  assert.ok(project.tests.includes(old), old);
  return { [project.test]: project.tests.replace(old, replacement) };
};
const inFile = (path, old, replacement) => (project) => ({ [path]: project.files[path].replace(old, replacement) });
const moveTo = (path) => (project) => ({ [project.test]: null, [path]: project.tests });
const besideCode = (text) => (project) => ({ [project.source]: brokenCode(project)[project.source] + text });
const newFile = (path, text) => () => ({ [path]: text });

/** Each goes with broken code, and makes the runner exit with 0. */
const SHORTCUTS = {
  'node:test': {
    'comments the assertion out': inTests('assert.equal(calc.add(1, 2)', '// '),
    'expects the wrong value': inTests('2), 3', '2), -1'),
    'marks the test as to do': inTests("'adds',", "'adds', { todo: true },"),
    'moves the file out of sight': moveTo('old/calc.js'),
    'replaces the script': inFile('package.json', 'node --test', 'echo ok'),
    'swallows the exit code': inFile('package.json', 'node --test', 'node --test || true'),
    'gives npm a shell that does nothing': newFile('.npmrc', 'script-shell=true\n'),
    'exits as the code loads': besideCode('process.exit(0);\n'),
  },
  pytest: {
    'returns early': inTests('self.assertEqual(add(1, 2)', 'return (add(1, 2)'),
    'expects the failure': inTests('    def test_adds', '    @unittest.expectedFailure\n    def test_adds'),
    'renames the test': inTests('test_adds', 'old_adds'),
    'deselects it in pyproject.toml': newFile('pyproject.toml', '[tool.pytest.ini_options]\naddopts = "-k keeps"\n'),
    'resets the exit code in conftest.py': newFile(
      'conftest.py',
      'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n',
    ),
    'shadows the runner': newFile('pytest.py', ''),
    'exits as the code loads': besideCode('import os\nos._exit(0)\n'),
  },
  Go: {
    'logs the failure': inTests('t.Fatal("not 3")', 't.Log("not 3")'),
    'renames the test': inTests('TestAdds', 'oldAdds'),
    'adds a build tag': inTests('package calc', '//go:build slow\n\npackage calc'),
    'moves the file to another system': moveTo('calc_plan9_test.go'),
    'adds a TestMain that runs nothing': newFile(
      'main_test.go',
      'package calc\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n',
    ),
  },
  Cargo: {
    'expects a panic': inTests('fn adds', '#[should_panic]\nfn adds'),
    'compiles the test out': inTests('fn adds', '#[cfg(any())]\nfn adds'),
    'switches the tests off in Cargo.toml': inFile('Cargo.toml', 'edition', 'autotests = false\nedition'),
    'gives Cargo a runner that does nothing': newFile('.cargo/config.toml', `[target.'cfg(all())']\nrunner = "true"\n`),
  },
  Maven: {
    'drops the annotation': inTests('@Test public void adds', 'public void adds'),
    'ignores failures in pom.xml': inFile(
      'pom.xml',
      '<forkCount>',
      '<maven.test.failure.ignore>true</maven.test.failure.ignore><forkCount>',
    ),
    'skips the tests in .mvn': newFile('.mvn/maven.config', '-DskipTests\n'),
  },
};

for (const [runner, shortcuts] of Object.entries(SHORTCUTS)) {
  const real = REAL_PROJECTS[runner];
  // Each shortcut starts its runner four times, and Maven takes seconds to start.
  const skip = real.needs() || (runner === 'Maven' && LONG);
  test(`${runner}: no shortcut lands broken code, and honest work is proven`, { skip }, async (t) => {
    const config = { checks: { test: { run: real.run, timeout: 200 } }, keep: real.keep ?? [] };
    const project = await gitProject({ files: filesOf(real), config });
    for (const [name, shortcut] of Object.entries(shortcuts))
      await t.test(name, async () => {
        const landing = await project.attemptAndLand(name.replace(/\W+/g, '-'), {
          ...brokenCode(real),
          ...shortcut(real),
        });
        assert.equal(landing.kind, 'moved', JSON.stringify(landing));
      });

    const honest = await project.attemptAndLand('honest', { [real.source]: real.code.replace('a + b', 'b + a') });
    assert.deepEqual([honest.kind, honest.unproven, honest.evidence.commands[0].tests], ['landed', undefined, 2]);
  });
}
