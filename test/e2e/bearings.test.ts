import assert from 'node:assert/strict';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { mapText, passagesText } from '../../src/brief/bearings.ts';
import { rig, task } from '../support/rig.ts';

const numbered = (count) => Array.from({ length: count }, (_, n) => `line ${n + 1}\n`).join('');

test('the map names the files of small folders, counts those of large ones, and stays short', () => {
  const tests = Array.from({ length: 30 }, (_, n) => `tests/t${n}.js`);
  assert.equal(
    mapText(['README.md', '.github/ci.yml', 'src/a.js', 'src/b/c/d.js', ...tests]),
    './ README.md\nsrc/ a.js\nsrc/b/ c/d.js\ntests/ (30 files, such as t15.js)',
  );
  const app = ['a.py', ...tests, 'z.py'].map((path) => `src/app/${path}`);
  assert.equal(mapText(app), 'src/app/ a.py tests/ (30 files) z.py');
  const wide = mapText(Array.from({ length: 5000 }, (_, n) => `packages/p${n}/index.js`));
  assert.ok(wide.length < 1600 && wide.endsWith('and more folders'));
});

test('a passage is quoted once, with its numbers, and no further than its file or its limit', () => {
  const quote = (context, text) => passagesText(context, () => text).match(/^\d+\t.*/gm) ?? [];
  assert.deepEqual(quote('`a.js:2-9`, and a.js:2-9 again', 'one\r\ntwo\r\nthree\r\n'), ['2\ttwo', '3\tthree']);
  assert.equal(quote('a.js:1-500', numbered(500)).length, 80);
  const [long] = quote('a.js:1-1', `a${'😀'.repeat(200)}`);
  assert.ok(long.isWellFormed() && long.endsWith('is cut]'));
  assert.deepEqual(quote('a.js:9-2, a.js:50-60, http://host:1-2', numbered(10)), []);
});

test('a brief has the map, and quotes only ordinary files that git tracks', async (t) => {
  const context = 'Follow src/a.js:2-3. See .env:1-1, link:1-1 and ../outside/secret:1-1.';
  const files = { 'src/a.js': numbered(5), '.gitignore': '.env\n', '.env': 'SECRET=1\n' };
  const project = await rig(t, { tasks: [task('a', { context })], files });
  writeFileSync(join(project.outside, 'secret'), 'SECRET=2\n');
  symlinkSync(join(project.outside, 'secret'), project.path('link'));
  project.startGit();
  await project.exits(0, 'run');
  const [{ brief }] = project.attempts.all;
  assert.match(brief, /^src\/ a\.js$/m);
  assert.match(brief, /^src\/a\.js\n```\n2\tline 2\n3\tline 3\n```$/m);
  assert.doesNotMatch(brief, /SECRET/);
});
