// `npm run test:install`. It needs the registry, and the git URL installs the last commit.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { packageFile } from '../src/platform/package-files.ts';
import { PATH_WITHOUT_AGENTS } from './support/path-without-agents.ts';

const run = (cwd, file, args, env) => execFileSync(file, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

const SOURCES = {
  'npm pack': (folder) =>
    join(folder, run(packageFile(), 'npm', ['pack', '--silent', '--pack-destination', folder]).split('\n').at(-1)),
  'a git URL': () => `git+${pathToFileURL(packageFile())}`,
};

for (const [name, sourceIn] of Object.entries(SOURCES)) {
  test(`installed from ${name}, the demo, init and the library work`, (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'taskbus-install-'));
    t.after(() => rmSync(folder, { recursive: true, force: true }));
    const home = join(folder, 'home');
    mkdirSync(home);
    writeFileSync(join(folder, 'package.json'), '{ "private": true }');
    run(folder, 'npm', ['install', '--engine-strict', sourceIn(folder)]);

    const env = { PATH: PATH_WITHOUT_AGENTS, HOME: home, TMPDIR: home };
    const bin = join(folder, 'node_modules/.bin/taskbus');
    const ended = JSON.parse(run(folder, bin, ['demo', '--json'], env).split('\n').at(-1));
    assert.deepEqual([ended.type, ended.exit_code], ['demo_ended', 0]);
    run(folder, bin, ['init'], env);
    const script = "import { openProject } from 'taskbus'; console.log((await openProject().add('Say hello')).taskId)";
    assert.equal(run(folder, process.execPath, ['--input-type=module', '-e', script], env), '010:feat:say_hello');
  });
}
