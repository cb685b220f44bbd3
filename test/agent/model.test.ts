import assert from 'node:assert/strict';
import { test } from 'node:test';
import { agentRig, calling, DONE, KEY } from '../support/agent-rig.ts';

for (const [failure, remedy] of [
  [{ status: 401, message: `bad key ${KEY}` }, /bad key \[secret\].*Set ANTHROPIC_API_KEY/],
  [{ status: 402 }, /credit/],
  [{ status: 403 }, /may not use claude-sonnet-5-6/],
  [{ status: 404 }, /no model claude-sonnet-5-6.*"models"/],
  [{ status: 400, message: 'Your credit balance is too low.' }, /Check its credit/],
]) {
  test(`a ${failure.status} that only a person can mend stops at once`, async (t) => {
    const { result, stop, requests } = await agentRig(t).run([failure]);
    assert.deepEqual([result, stop.reason, requests.length], [undefined, 'setup', 1]);
    assert.match(stop.detail, remedy);
  });
}

test('with no key it says how to get going, and a token is a key too', async (t) => {
  const rig = agentRig(t, { env: { ANTHROPIC_API_KEY: ' ' } });
  const { stop } = await rig.run();
  assert.equal(stop.reason, 'setup');
  assert.match(stop.detail, /^There is no API key/);
  rig.env.ANTHROPIC_AUTH_TOKEN = KEY;
  assert.equal((await rig.run([DONE])).result.status, 'Done');
});

test('an endpoint that stays unreachable stops the run', async (t) => {
  const rig = agentRig(t);
  await (await rig.serve([])).close();
  const { stop } = await rig.run();
  assert.deepEqual([stop.reason, rig.waits.length], ['setup', 2]);
  assert.match(stop.detail, /No answer from 127\.0\.0\.1:\d+ \(.*ECONNREFUSED/);
});

test("a rejection of a later request is the attempt's error", async (t) => {
  const { result } = await agentRig(t).run([calling('list', {}), { status: 400, message: 'Odd.' }]);
  assert.deepEqual([result.status, result.error_message], ['Error', 'The API rejected the request: Odd.']);
});

test('rate limits, overloads and broken streams are waited out', async (t) => {
  const rig = agentRig(t);
  const { result, requests } = await rig.run([
    { status: 429, retryAfter: 17 },
    { status: 529 },
    { status: 529, midStream: 'event' },
    { status: 500, midStream: 'drop' },
    { status: 503 },
    DONE,
  ]);
  assert.equal(result.status, 'Done');
  for (const { body } of requests) assert.deepEqual(body, requests[0].body);
  assert.equal(rig.waits[0], 17);
  for (const [at, most] of [2, 4, 8, 16].entries())
    assert.ok(rig.waits[at + 1] > most / 2 && rig.waits[at + 1] <= most);
  assert.deepEqual(
    rig.events.flatMap(({ busy }) => busy ?? []),
    Array(5).fill([true, false]).flat(),
  );
  assert.ok(rig.events.find(({ usage }) => usage).usage.cache_write_tokens > 0, 'the broken stream was paid for');
});

test('waiting is bounded: by one wait, by their number, and by their sum over the attempt', async (t) => {
  const slow = { status: 429, retryAfter: 250 };
  for (const [script, waits, retryAfterSeconds] of [
    [[{ status: 429, retryAfter: 3600 }], 0, 3600],
    [() => ({ status: 529, retryAfter: 1 }), 9, 1],
    [[slow, calling('list', {}), slow, slow], 2, 250],
  ]) {
    const rig = agentRig(t);
    const { result, stop } = await rig.run(script);
    assert.deepEqual(
      [result, stop.reason, stop.retryAfterSeconds, rig.waits.length],
      [undefined, 'limit', retryAfterSeconds, waits],
    );
  }
});

test('a server that keeps asking for no wait is backed off from', async (t) => {
  const rig = agentRig(t);
  const { stop } = await rig.run(() => ({ status: 503, retryAfter: 0 }));
  assert.ok(rig.waits[0] === 0 && rig.waits.slice(1).every((seconds) => seconds > 1), String(rig.waits));
  assert.ok(stop.retryAfterSeconds >= 45);
});

test('a connection that drops when there is no time left to wait is no fault of the setup', async (t) => {
  const rig = agentRig(t, { job: { limits: { seconds: 100 } } });
  const { stop } = await rig.run(() => {
    rig.clock.seconds = 89.9;
    return { status: 500, midStream: 'drop' };
  });
  assert.equal(stop.reason, 'limit');
});

test('a slow reply does not look idle', async (t) => {
  t.mock.timers.enable({ apis: ['setInterval'] });
  const rig = agentRig(t);
  await rig.run(() => {
    t.mock.timers.tick(5000);
    return DONE;
  });
  assert.deepEqual(rig.events[0], { type: 'activity', text: 'thinking' });
});
