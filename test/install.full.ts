// `npm run test:install`. It needs the registry, and the git URL installs the last commit.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { packageFile } from '../src/platform/package-files.ts';
import { PATH_WITHOUT_AGENTS } from './support/path-without-agents.ts';

const run = (cwd, file, args, env) => execFileSync(file, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

const MOST_MIB = 90;
const CONSUMER = `import { openProject, type RunEvent } from 'taskbus';
export const events: RunEvent[] = [];
export const added: string = (await openProject().add('Say hello')).taskId;
// @ts-expect-error A type that failed to resolve would accept this.
await openProject().set('010', 5);
`;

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
    const mib = Number.parseInt(run(folder, 'du', ['-sk', 'node_modules']), 10) / 1024;
    t.diagnostic(`node_modules takes ${mib.toFixed(1)} MiB on disk`);
    assert.ok(mib < MOST_MIB, `${mib} MiB`);
    // npm passes over an optional package that fails to install, which would flatter the size.
    const { optionalDependencies } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
    for (const optional of Object.keys(optionalDependencies))
      assert.ok(existsSync(join(folder, 'node_modules', optional)), optional);
    const notices = readFileSync(join(folder, 'node_modules/taskbus/dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    for (const bundled of ['commander', 'jschardet', 'preact'])
      assert.match(notices, new RegExp(`^${bundled} \\d`, 'm'));

    const env = { PATH: PATH_WITHOUT_AGENTS, HOME: home, TMPDIR: home };
    const bin = join(folder, 'node_modules/.bin/taskbus');
    const ended = JSON.parse(run(folder, bin, ['demo', '--json'], env).split('\n').at(-1));
    assert.deepEqual([ended.type, ended.exit_code], ['demo_ended', 0]);
    run(folder, bin, ['init'], env);
    const script = "import { openProject } from 'taskbus'; console.log((await openProject().add('Say hello')).taskId)";
    assert.equal(run(folder, process.execPath, ['--input-type=module', '-e', script], env), '010:feat:say_hello');

    writeFileSync(join(folder, 'plan.json'), '\ufeff{"tasks": [{"id": 1, "title": "Café"}]}', 'utf16le');
    run(folder, bin, ['import', 'plan.json'], env);
    assert.match(run(folder, bin, ['status'], env), /Café/);

    writeFileSync(join(folder, 'consumer.mts'), CONSUMER);
    const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--types', 'node'];
    const nodeTypes = ['--typeRoots', packageFile('node_modules/@types')];
    run(folder, packageFile('node_modules/.bin/tsc'), [...flags, ...nodeTypes, 'consumer.mts']);
  });
}
