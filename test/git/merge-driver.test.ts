import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { mergeOverviewFiles, resolveConflictedOverview } from '../../src/git/merge/merge-driver.ts';
import { registerMergeDriver } from '../../src/git/merge/register-merge-driver.ts';
import { gitIn } from '../support/plain-git.ts';
import { bundledProgram, folderWith } from '../support/programs.ts';

const task = (taskId, more = {}) => ({ taskId, status: 'Pending', ...more });
const plan = (...tasks) => `${JSON.stringify({ tasks }, null, 2)}\n`;
const [A, B, C] = ['a', 'b', 'c'].map((id) => task(id));
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

function mergeFiles(base, ours, theirs) {
  const folder = folderWith({ base, ours, theirs });
  const result = mergeOverviewFiles(...['base', 'ours', 'theirs'].map((name) => join(folder, name)));
  return { ...result, said: result.messages.join('\n'), text: readFileSync(join(folder, 'ours'), 'utf8') };
}

/** A repository whose project is a subfolder, and whose branch `other` is ready to be merged. */
function branched(base, ours, theirs) {
  const root = join(folderWith({ 'app/project_overview.json': base }), 'app');
  const [git, file] = [gitIn(root), join(root, 'project_overview.json')];
  git('init', '-b', 'main', '..');
  git('add', '.');
  git('commit', '-m', 'base');
  for (const [checkout, text] of [
    [['-b', 'other'], theirs],
    [['main'], ours],
  ]) {
    git('checkout', ...checkout);
    writeFileSync(file, text);
    git('commit', '-am', 'change');
  }
  return { root, git, file, text: () => readFileSync(file, 'utf8') };
}

test('a clash is named by task and field', () => {
  const side = (tier) => task('a', { delegation_details: { tier } });
  const { clean, said } = mergeFiles(plan(A, B), plan(side('cheap')), plan(side('smart'), { ...B, priority: 'P1' }));
  assert.equal(clean, false);
  assert.match(said, /a: delegation_details\.tier is "cheap" in ours and "smart" in theirs\.\n.*b was removed in ours/);
});

test("git's clean merge is not used when it is wrong", () => {
  const { clean, text } = mergeFiles(plan(A, B), plan(C, A, B), plan(A, B, C));
  assert.deepEqual([clean, text], [true, plan(C, A, B)]);
});

test('a file that both branches added has every task', () => {
  assert.equal(mergeFiles('', plan(A), plan(B)).text, plan(A, B));
});

test('a cycle that only the merge makes is pointed out', () => {
  const { said } = mergeFiles(
    plan(A, B),
    plan({ ...A, dependencies: ['b'] }, B),
    plan(A, { ...B, dependencies: ['a'] }),
  );
  assert.match(said, /a .* b .* a.*taskbus check/);
});

test('a side that cannot be read is merged line by line, and says so', () => {
  const [ours, theirs] = [plan(A, B).replace('"a"', 'a'), plan(A, { ...B, status: 'Done' })];
  const { clean, said, text } = mergeFiles(plan(A, B), ours, theirs);
  assert.deepEqual([clean, text], [true, theirs.replace('"a"', 'a')]);
  assert.match(said, /\(ours\):4:\d+ .*line by line/s);
  assert.equal(mergeFiles(plan(A, B), ours, plan(C, B)).clean, false);
});

test('git merges through the registered driver', async () => {
  const { root, git, text } = branched(plan(A), plan(A, B), plan(A, C));
  const program = bundledProgram(`
    import { mergeOverviewFiles } from './src/git/merge/merge-driver.ts';
    process.exitCode = mergeOverviewFiles(...process.argv.slice(3)).clean ? 0 : 1;`);
  const entry = join(folderWith({ "it's 100%A/bin.mjs": `import ${JSON.stringify(program)};` }), "it's 100%A/bin.mjs");
  await registerMergeDriver(root, entry);
  const { status, stderr } = git('merge', 'other');
  assert.equal(status, 0, stderr);
  assert.equal(text(), plan(A, B, C));
});

test("with taskbus gone, git's text merge takes over", async (t) => {
  const { root, git, text } = branched(plan(A), plan(A, B), plan(A, C));
  await registerMergeDriver(root, join(root, 'gone.js'));
  const { PATH } = process.env;
  t.after(() => Object.assign(process.env, { PATH }));
  process.env.PATH = git('--exec-path').stdout.trim();
  assert.equal(git('merge', 'other').status, 1);
  assert.match(text(), /<{7} ours\n.*"b".*={7}\n.*"c"/s);
});

test("without the driver, a conflict is resolved from git's versions, and a person's resolution is left alone", () => {
  const { root, git, file, text } = branched(plan(A), plan(A, B), plan(A, C));
  assert.equal(resolveConflictedOverview(root), undefined);
  assert.equal(git('merge', 'other').status, 1);
  assert.equal(resolveConflictedOverview(root).resolved, true);
  assert.equal(text(), plan(A, B, C));
  writeFileSync(file, plan(A, B));
  assert.match(resolveConflictedOverview(root).messages[0], /no conflict left/);
  assert.equal(text(), plan(A, B));
  const withSlip = plan(A, B).replace('},', '}');
  writeFileSync(file, withSlip);
  resolveConflictedOverview(root);
  assert.equal(text(), withSlip);
});

test('a conflict in UTF-16, which git leaves with no markers, is resolved too', () => {
  const { root, git, file } = branched(...[plan(A), plan(A, B), plan(A, C)].map(utf16));
  git('merge', 'other');
  assert.equal(resolveConflictedOverview(root).resolved, true);
  assert.deepEqual(readFileSync(file), utf16(plan(A, B, C)));
});
