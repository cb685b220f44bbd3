import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { endChildGroup } from '../../src/platform/processes.ts';
import { wrapped } from '../../src/platform/wrapper.ts';
import { eventually, folderWith } from '../support/programs.ts';

const FILES = { brief: 'brief', stdout: 'stdout', stderr: 'stderr', exitCode: 'exit' };

/** Starts a wrapped command, tells it `said`, and then lets go of every pipe, as a starter that dies does. */
async function abandon(t, platform, said) {
  const cwd = mkdtempSync(join(tmpdir(), 'taskbus-test-'));
  t.after(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'brief'), 'the brief');
  const [file, ...args] = wrapped(['sh', '-c', 'cat; echo trouble >&2; exit 7'], FILES, { platform });
  const child = spawn(file, args, { cwd });
  for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
  child.stdin.end(said);
  await once(child, 'exit');
  return Object.fromEntries(readdirSync(cwd).map((name) => [name, readFileSync(join(cwd, name), 'utf8').trim()]));
}

for (const platform of ['linux', 'win32']) {
  test(`a command never runs if its starter dies before recording its pid (${platform} wrapper)`, async (t) => {
    assert.deepEqual(await abandon(t, platform, ''), { brief: 'the brief' });
  });

  test(`an orphan reads its brief, writes its output and leaves its exit code (${platform} wrapper)`, async (t) => {
    const left = await abandon(t, platform, '\n');
    assert.deepEqual(left, { brief: 'the brief', stdout: 'the brief', stderr: 'trouble', exit: '7' });
  });
}

test('a command that is asked to end has time to tidy up, and leaves no exit code', async () => {
  const cwd = folderWith({ brief: '' });
  const script = 'trap "sleep 0.2; echo > tidy; exit" TERM; echo > ready; while :; do sleep 0.1; done';
  const [file, ...args] = wrapped(['sh', '-c', script], FILES);
  const child = spawn(file, args, { cwd, detached: true });
  child.stdin.end('\n');
  await eventually(() => existsSync(join(cwd, 'ready')));
  await endChildGroup(child.pid, once(child, 'exit'), 60_000);
  assert.deepEqual(readdirSync(cwd).sort(), ['brief', 'ready', 'stderr', 'stdout', 'tidy']);
});
