import assert from 'node:assert/strict';
import { test } from 'node:test';
import { apiKeys, mask, withoutApiKeys } from '../../src/platform/api-keys.ts';
import { endGroup, identify, isAlive } from '../../src/platform/processes.ts';
import { eventually, startProgram } from '../support/programs.ts';

const startGroup = (t, script) => startProgram(t, ['sh', '-c', script], { detached: true });

test('a process is known by its pid and its start', async (t) => {
  const child = startGroup(t, 'read _');
  const identity = identify(child.pid);
  assert.ok(isAlive(identity));
  assert.ok(!isAlive({ ...identity, started: `${identity.started}0` }));
  child.stdin.end();
  await child.ended;
  assert.ok(!isAlive(identity));
  for (const pid of [0, -1, 1.5, Number.NaN]) assert.equal(identify(pid), undefined);
});

test('a zombie is not alive', async (t) => {
  const parent = startGroup(t, 'sleep 60 & echo $!; exec sleep 60');
  const pid = Number(await parent.line());
  process.kill(pid, 'SIGKILL');
  await eventually(() => identify(pid) === undefined);
  assert.ok(process.kill(pid, 0));
});

test('a group is ended after its leader has gone, even if it ignores the request', async (t) => {
  const child = startGroup(t, 'trap "" TERM; sleep 60 & echo $!; read _');
  const leader = identify(child.pid);
  const grandchild = identify(Number(await child.line()));
  child.stdin.end();
  await child.ended;
  assert.ok(isAlive(grandchild));
  await endGroup(leader, 40);
  await eventually(() => !isAlive(grandchild));
});

test('a group is asked first, and not waited for once it has gone', async (t) => {
  const child = startGroup(t, 'trap "echo tidied; exit" TERM; (echo ready; exec sleep 60) & wait');
  await child.line();
  await endGroup(identify(child.pid), 3_600_000);
  assert.equal(await child.line(), 'tidied');
});

test('a process that merely has the same pid is left alone', async (t) => {
  const child = startGroup(t, 'read _; echo alive');
  await endGroup({ pid: child.pid, started: `${identify(child.pid).started}0` });
  child.stdin.write('\n');
  assert.equal(await child.line(), 'alive');
});

test('API keys are taken out of an environment, and masked whole', () => {
  const env = { PATH: '/bin', ANTHROPIC_API_KEY: 'dummy-key\n', openai_api_key: 'dummy-key-2', GEMINI_API_KEY: 'x' };
  assert.deepEqual(withoutApiKeys(env), { PATH: '/bin' });
  assert.equal(mask('x dummy-key, dummy-key-2.', apiKeys(env)), 'x [secret], [secret].');
});
