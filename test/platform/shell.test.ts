import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BoundedOutput } from '../../src/platform/bounded-output.ts';
import { identify } from '../../src/platform/processes.ts';
import { awakeTimeout, runShell } from '../../src/platform/shell.ts';
import { bundledProgram, eventually, folderWith, startProgram } from '../support/programs.ts';

const run = (command, options) => runShell(command, { cwd: folderWith(), timeoutSeconds: 60, ...options });
const STUBBORN_CHILD = `sh -c 'trap "" TERM; echo $$ > pid; exec sleep 600' &`;
const pidIn = (cwd) => eventually(() => existsSync(join(cwd, 'pid')) && Number(readFileSync(join(cwd, 'pid'))));
const deathOf = (pid) => eventually(() => identify(pid) === undefined);

test('a command gets its folder, its variables and no input, and gives plain text in order', async () => {
  const cwd = folderWith();
  const command = String.raw`cat; pwd; printf '\033[31m%s\033[0m\r\n\0' "$WORD" >&2; echo end; exit 3`;
  const result = await run(command, { cwd, env: { WORD: 'héllo' } });
  assert.deepEqual(result, { exitCode: 3, timedOut: false, output: `${cwd}\nhéllo\nend\n` });
});

test('API keys are withheld, and masked if the command finds one elsewhere', async (t) => {
  process.env.ANTHROPIC_API_KEY = 'dummy-key-for-a-test';
  t.after(() => delete process.env.ANTHROPIC_API_KEY);
  const cwd = folderWith({ '.env': 'dummy-key-for-a-test' });
  assert.equal((await run('echo "<$ANTHROPIC_API_KEY>"; cat .env', { cwd })).output, '<>\n[secret]');
});

test('long output keeps its start and its end', async () => {
  const { output } = await run('seq 500000');
  assert.ok(output.length < 31_000);
  assert.match(output, /^1\n2\n.*characters left out.*\n500000\n$/s);
});

test('no cut leaves a part of a secret', () => {
  for (let offset = 0; offset < 200; offset++) {
    const output = new BoundedOutput(100);
    for (const piece of ['.'.repeat(offset), 'QQQQQQ', 'ZZZZZZ', '.'.repeat(200 - offset)]) output.add(piece);
    assert.doesNotMatch(output.text(['QQQQQQZZZZZZ']), /[QZ]/);
  }
});

test('what a command leaves running ends with it', async () => {
  const { exitCode, output } = await run('trap "" TERM; sleep 600 & echo $!');
  assert.equal(exitCode, 0);
  await deathOf(Number(output));
});

test('a timeout is no success, whatever the command then exits with', async () => {
  const result = await run('trap "exit 0" TERM; sleep 600 & wait', { timeoutSeconds: 0.2 });
  assert.deepEqual([result.exitCode, result.timedOut], [undefined, true]);
});

test('an abort ends grandchildren too', async () => {
  const cwd = folderWith();
  const controller = new AbortController();
  const running = run(`${STUBBORN_CHILD} wait`, { cwd, signal: controller.signal });
  const pid = await pidIn(cwd);
  controller.abort();
  assert.deepEqual(await running, { exitCode: undefined, timedOut: false, output: '' });
  await deathOf(pid);
  await run('touch started', { cwd, signal: controller.signal });
  assert.ok(!existsSync(join(cwd, 'started')));
});

test('a command does not outlive a coordinator that is killed', async (t) => {
  const cwd = folderWith();
  const program = bundledProgram(`
    import { runShell } from './src/platform/shell.ts';
    await runShell(process.argv[2], { cwd: '.', timeoutSeconds: 600 });`);
  const coordinator = startProgram(t, [process.execPath, program, `${STUBBORN_CHILD} wait`], { cwd });
  const pid = await pidIn(cwd);
  coordinator.kill('SIGKILL');
  await deathOf(pid);
});

test('a daemon that leaves the group and keeps the output open is not waited for', async () => {
  const script = `const c = child_process.spawn("sleep", ["600"], { detached: true, stdio: "inherit" }); c.unref(); c.pid`;
  const { exitCode, output } = await run(`"${process.execPath}" -p '${script}'`);
  assert.equal(exitCode, 0);
  assert.ok(Number(output) > 1);
  process.kill(Number(output));
});

test('a command that cannot start is a value', async () => {
  const lost = await run('true', { cwd: join(folderWith(), 'gone') });
  assert.equal(lost.exitCode, undefined);
  assert.match(lost.output, /could not be started.*gone/s);
  for (const command of ['echo \0', `echo ${'x'.repeat(3_000_000)}`]) {
    assert.match((await run(command)).output, /^The command could not be started/);
  }
});

test('time asleep does not count toward a timeout', (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  let now = 0;
  t.mock.method(Date, 'now', () => now);
  const pass = (ms) => {
    now += ms;
    t.mock.timers.tick(1000);
  };
  const expire = t.mock.fn();
  awakeTimeout(3000, expire);
  for (const ms of [1000, 3_600_000, 1000]) pass(ms);
  assert.equal(expire.mock.callCount(), 0);
  pass(1000);
  assert.equal(expire.mock.callCount(), 1);
});
