import assert from 'node:assert/strict';
import { chmodSync, linkSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { agentRig, KEY } from '../support/agent-rig.ts';

async function refused(call, why) {
  const { text, isError } = await call;
  assert.match(text, why);
  assert.equal(isError, true);
}

const write = (rig, path) => rig.tool('write', { path, content: 'new' });

test('input is validated before a tool runs', async (t) => {
  const rig = agentRig(t);
  await refused(rig.tool('write', { path: 'a' }), /required property 'content'/);
  await refused(rig.tool('read', { path: {}, file: 'a' }), /additional properties: file.*path must be string/);
  await refused(rig.tool('search', { pattern: '(' }), /Invalid regular expression/);
  assert.deepEqual(readdirSync(rig.workspace), []);
});

test("writes hold the mode's globs and the task's", async (t) => {
  const job = {
    edit: ['src/**', '.state/docs/**', '!**/*.lock'],
    files: ['src/a/**'],
    mustNotModify: ['src/a/api.ts'],
  };
  const rig = agentRig(t, { job });
  for (const path of ['src/a/.dot/x.ts', '.state/docs/x.md', rig.path('src/a/y.ts')]) {
    assert.equal((await write(rig, path)).isError, undefined, path);
  }
  for (const path of ['README.md', 'src/a/x.lock', 'src/a/../../x'])
    await refused(write(rig, path), /this mode may edit/);
  await refused(write(rig, 'src/b.ts'), /task's files/);
  await refused(write(rig, 'src/a/API.ts'), /must_not_modify/);
  symlinkSync(rig.workspace, rig.path('src/a/top'));
  await refused(write(rig, 'src/a/top/README.md'), /this mode may edit/);
});

test("git's files and taskbus's own are never written, however they are spelled", async (t) => {
  const rig = agentRig(t, { files: { '.state/config.yaml': 'jobs: 1' } });
  symlinkSync('.state', rig.path('alias'));
  for (const path of [
    ...['.git', '.git/hooks/pre-commit', 'sub/.GIT/config', '.git./config', 'Project_Overview.json', '.state/run/x'],
    ...['.state/tasks/020.json', '.STATE/Modes/x.md', '.state/flows/x.yaml', './a/../.state/config.local.yaml'],
    ...['project_overview.json::$DATA', 'alias/questions/q.md'],
  ]) {
    await refused(write(rig, path), /no agent may write/);
  }
  await refused(rig.tool('edit', { path: 'alias/config.yaml', old_text: '1', new_text: '9' }), /no agent may write/);
  for (const path of ['.gitignore', '.state/running.md', '..a']) assert.equal((await write(rig, path)).changed, path);
});

test('nothing outside the workspace is read or written, by any link', async (t) => {
  const rig = agentRig(t);
  const outside = join(rig.root, 'outside.txt');
  writeFileSync(outside, 'private');
  symlinkSync(outside, rig.path('file'));
  symlinkSync(rig.root, rig.path('folder'));
  symlinkSync(join(rig.root, 'missing'), rig.path('dangling'));
  for (const path of ['../outside.txt', outside, 'file', 'folder/outside.txt', 'folder/new/x', '../work space2/x']) {
    await refused(write(rig, path), /outside the project/);
    await refused(rig.tool('read', { path }), /outside the project/);
  }
  await refused(write(rig, 'dangling'), /leads nowhere/);
  await refused(rig.tool('list', { path: 'folder' }), /outside the project/);
  assert.equal((await rig.tool('search', { pattern: 'private' })).text, 'Nothing was found.');
  linkSync(outside, rig.path('hard'));
  await write(rig, 'hard');
  assert.equal(readFileSync(outside, 'utf8'), 'private');
});

test('edit replaces exact text once, or everywhere when asked, and shows a diff', async (t) => {
  const rig = agentRig(t, {
    files: { a: 'x = 1\ny = 1\n', long: 'x\n'.repeat(2000), latin: Buffer.from([0x78, 0xe9]) },
  });
  const edit = (old_text, new_text, rest) => rig.tool('edit', { path: 'a', old_text, new_text, ...rest });
  chmodSync(rig.path('a'), 0o755);
  await refused(edit('z', ''), /not in a.*\nx = 1\ny = 1/);
  await refused(edit('z', '', { path: 'long' }), /not in long\. Read the file/);
  await refused(edit('= 1', '= 2'), /occurs 2 times/);
  await refused(edit('x', 'y', { path: 'latin' }), /not UTF-8/);
  await edit('x', '$&');
  await edit('1', '11', { replace_all: true });
  assert.deepEqual([rig.read('a'), statSync(rig.path('a')).mode & 0o777], ['$& = 11\ny = 11\n', 0o755]);
  assert.match(rig.events.find(({ type }) => type === 'edit').diff, /^--- a\/a\n.*\n-x = 1\n\+\$& = 1\n y = 1\n$/s);
});

test('line ends and a byte order mark survive', async (t) => {
  const rig = agentRig(t, { files: { a: '\uFEFFone\r\ntwo\r\nthree\nfour\r\n' } });
  await rig.tool('edit', { path: 'a', old_text: '\ntwo\nthree', new_text: '\n2\n3' });
  assert.equal(rig.read('a'), '\uFEFFone\r\n2\r\n3\nfour\r\n');
  await rig.tool('write', { path: 'a', content: 'a\nb\n' });
  assert.equal(rig.read('a'), 'a\r\nb\r\n');
});

test('read comes in bounded parts, and refuses what is no text', async (t) => {
  const wide = `${'x'.repeat(1990)}${KEY}${'😀'.repeat(9000)}\nx${'😀'.repeat(9000)}`;
  const rig = agentRig(t, { files: { long: 'line\n'.repeat(9000), wide, 'd/bin': Buffer.from([1, 0]) } });
  const { text } = await rig.tool('read', { path: 'long' });
  const [, last, next] = /(\d+)\tline\n\[9000 lines in all; go on with offset (\d+)\]$/.exec(text);
  assert.ok(text.length <= 30_000 && Number(next) === Number(last) + 1);
  assert.equal((await rig.tool('read', { path: 'long', offset: 8999, limit: 5 })).text, '8999\tline\n9000\tline\n');
  const cut = (await rig.tool('read', { path: 'wide' })).text;
  assert.ok(cut.length < 5000 && cut.isWellFormed() && !cut.includes(KEY.slice(0, 5)));
  await refused(rig.tool('read', { path: 'long', offset: 9001 }), /only 9000 lines/);
  await refused(rig.tool('read', { path: 'd/bin' }), /binary/);
  await refused(rig.tool('read', { path: 'd' }), /Use list/);
  await refused(rig.tool('read', { path: 'e' }), /does not exist/);
});

test('list and search skip what is ignored, unless they start in it', async (t) => {
  const names = ['top.ts', 'a.log', 'src/a.ts', 'src/keep.log', 'src/gen/b.ts', 'out/deep/c.ts', 'node_modules/m/i.js'];
  const files = Object.fromEntries([...names, '.git/HEAD', '.state/run/x'].map((name) => [name, 'x\r\nNeedle\r\n']));
  const rig = agentRig(t, { files: { ...files, '.gitignore': '/out/\n*.log', 'src/.gitignore': '/gen\n!keep.log' } });
  const lines = async (name, input) => (await rig.tool(name, input)).text.split('\n');
  assert.deepEqual(await lines('list', {}), ['.gitignore', 'top.ts', 'src/.gitignore', 'src/a.ts', 'src/keep.log']);
  assert.deepEqual(await lines('list', { path: 'out', glob: 'deep/*' }), ['out/deep/c.ts']);
  assert.deepEqual(await lines('list', { path: 'node_modules/m' }), ['node_modules/m/i.js']);
  const search = { pattern: '^needle$', ignore_case: true };
  assert.deepEqual(await lines('search', { ...search, glob: '*.ts' }), ['top.ts:2:Needle', 'src/a.ts:2:Needle']);
  assert.deepEqual(await lines('search', { ...search, path: 'a.log' }), ['a.log:2:Needle']);
});

test('a search is bounded in matches and in time', async (t) => {
  const rig = agentRig(t, { files: { a: `${'a'.repeat(60)}!\n`.repeat(150) }, job: { limits: { seconds: 100 } } });
  assert.match((await rig.tool('search', { pattern: 'a' })).text, /^a:100:a+!\n\[These are the first 100/m);
  rig.clock.seconds = 89.95;
  await refused(rig.tool('search', { pattern: '^(a+)+$' }), /took too long/);
});
