import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { validate } from '../../src/generated/validate-result.js';
import { agentRig, BRIEF, calling, DONE, KEY, TASK_ID } from '../support/agent-rig.ts';

const write = (path, rest) => calling('write', { path, content: 'hi\n' }, rest);
const both = (first, second, rest) => ({ calls: [...first.calls, ...second.calls], ...rest });
const TOO_LONG = { status: 400, message: 'prompt is too long: 1000001 tokens > 1000000 maximum' };

function assertPartial(result, why) {
  assert.ok(validate(result));
  assert.equal(result.status, 'Failed');
  assert.match(result.error_message, why);
  assert.ok(result.remaining.length > 0);
}

test('works with its tools, finishes, and pays for each call once', async (t) => {
  const rig = agentRig(t);
  const { result, requests } = await rig.run([both(write('a.txt'), calling('read', { path: 'a.txt' })), DONE]);
  assert.deepEqual(result, { taskId: TASK_ID, status: 'Done', summary: 'Greeted.' });
  assert.equal(requests[0].brief, BRIEF);
  assert.deepEqual(requests[0].tools, ['read', 'list', 'search', 'write', 'edit', 'shell', 'finish']);
  assert.deepEqual(requests[1].toolResults[1], { name: 'read', text: '1\thi\n', isError: false });
  const [first, second] = rig.events.flatMap(({ usage }) => usage ?? []);
  assert.ok(first.cache_write_tokens > 0 && first.cost_usd > second.cost_usd);
  assert.equal(second.cache_read_tokens, first.cache_write_tokens);
  assert.equal(readFileSync(rig.job.budget.file, 'utf8'), `${first.cost_usd}\n${second.cost_usd}\n`);
});

test('a consultation is offered no way to write, and its result has no id', async (t) => {
  const rig = agentRig(t, { job: { edit: [], shell: false }, env: { TASKBUS_TASK_ID: undefined } });
  const { result, requests } = await rig.run([write('a.txt'), DONE]);
  assert.deepEqual(requests[0].tools, ['read', 'list', 'search', 'finish']);
  assert.match(requests[1].toolResults[0].text, /no tool "write"/);
  assert.deepEqual([result, existsSync(rig.path('a.txt'))], [{ status: 'Done', summary: 'Greeted.' }, false]);
});

test('what is wrong with a result goes back to the model, which can claim no other id and no cost', async (t) => {
  const { result, requests } = await agentRig(t, { job: { outcomes: ['approved', 'changes'] } }).run([
    calling('finish', { status: 'Done', planned_subtasks: [{ tier: 'huge' }] }),
    calling('finish', { status: 'Pending' }),
    calling('finish', { status: 'Done' }),
    calling('finish', { status: 'Blocked', outcome: 'not approved' }),
    calling('finish', { status: 'Done', outcome: 'changes', taskId: 'other', usage: { cost_usd: 0 } }),
  ]);
  const faults = requests.slice(1).map(({ toolResults }) => toolResults[0].text);
  assert.match(faults[0], /planned_subtasks\/0 must have required property 'description'.*cheap, standard, smart/);
  assert.match(faults[1], /status must be one of/);
  for (const fault of faults.slice(2)) assert.match(fault, /outcome must be one of: approved, changes/);
  assert.deepEqual(result, { taskId: TASK_ID, status: 'Done', outcome: 'changes' });
});

test('a blocked attempt needs no outcome', async (t) => {
  const rig = agentRig(t, { job: { outcomes: ['approved'] } });
  assert.equal((await rig.run([calling('finish', { status: 'Blocked' })])).result.status, 'Blocked');
});

test('a final answer that is a JSON result counts, bare or fenced', async (t) => {
  for (const text of ['{"status":"Done"}', 'Here it is:\n```json\n{"status":"Done"}\n```\n']) {
    assert.deepEqual((await agentRig(t).run([{ text }])).result, { taskId: TASK_ID, status: 'Done' });
  }
});

test('any other answer is nudged twice, even an empty one', async (t) => {
  const { result, requests } = await agentRig(t).run([{ text: '{"status":"Fine"}' }, { text: ' ' }, { text: 'Done!' }]);
  assert.match(requests[1].said, /not accepted.*call the finish tool/);
  assertPartial(result, /gave no result/);
  assert.match(result.summary, /Done!/);
});

test('a call that was cut off is not run, and the one before it is', async (t) => {
  const rig = agentRig(t);
  const cutOff = { stopReason: 'max_tokens' };
  const { requests } = await rig.run([both(write('a'), write('b'), cutOff), cutOff, { ...DONE, ...cutOff }, DONE]);
  assert.deepEqual([existsSync(rig.path('a')), existsSync(rig.path('b')), requests.length], [true, false, 4]);
  assert.match(requests[1].toolResults[1].text, /cut off/);
  assert.match(requests[2].said, /cut off/);
});

test('a call whose JSON is broken is discarded, and is no lost connection; one that is cut short is answered', async (t) => {
  const rig = agentRig(t);
  const { result, requests } = await rig.run([
    calling('write', '{"path": "a", "content": oops}'),
    calling('write', '["a"]'),
    calling('write', '{"path": "a", "content": "Hal', { stopReason: 'max_tokens' }),
    DONE,
  ]);
  assert.deepEqual([result.status, rig.waits, existsSync(rig.path('a'))], ['Done', [], false]);
  assert.match(requests[2].said, /discarded.*discarded/s);
  assert.match(requests[3].toolResults[0].text, /cut off/);
});

test('a pause goes on, a schema failure is discarded, and a refusal ends the attempt', async (t) => {
  const rig = agentRig(t);
  const { result, requests } = await rig.run([
    { text: 'Wait.', stopReason: 'pause_turn' },
    write('a', { stopReason: 'schema_enforcement_failed' }),
    { text: 'So.', stopReason: 'stop_sequence' },
    write('a', { stopReason: 'refusal' }),
  ]);
  assert.deepEqual([requests.map(({ turn }) => turn), existsSync(rig.path('a'))], [[0, 1, 1, 2], false]);
  assertPartial(result, /refused/);
});

for (const full of [TOO_LONG, { status: 413 }, { text: 'Half', stopReason: 'model_context_window_exceeded' }]) {
  test(`a full context window (${full.status ?? full.stopReason}) leads to a fresh conversation`, async (t) => {
    const { result, requests } = await agentRig(t).run([write('a.txt', { text: 'b.txt is next.' }), full, DONE]);
    assert.deepEqual([result.status, requests[2].turn], ['Done', 0]);
    assert.match(requests[2].brief, /^Write a greeting\..*Files changed: a\.txt.*(b\.txt is next|Half)/s);
  });
}

test('fresh conversations are bounded, and a brief that cannot fit gets none', async (t) => {
  const { result, requests } = await agentRig(t).run(({ turn }) => (turn === 0 ? write('a') : TOO_LONG));
  assertPartial(result, /filled up 4 times/);
  assert.equal(requests.length, 8);
  assertPartial((await agentRig(t).run([TOO_LONG])).result, /brief alone/);
});

test('the third of the same call stops the attempt, after a warning', async (t) => {
  const { result, requests } = await agentRig(t).run(({ turn }) => (turn === 0 ? write('a') : calling('list', {})));
  assertPartial(result, /same list call three times/);
  assert.deepEqual([requests.length, result.output_references], [4, ['a']]);
  assert.match(requests[3].said, /A third ends/);
  const refused = await agentRig(t).run(() => calling('finish', { status: 'Maybe' }));
  assertPartial(refused.result, /three times.* It was told: The result was not accepted/);
});

test('a cycle of old calls is a repeat, and the same call after each new edit is none', async (t) => {
  assertPartial((await agentRig(t).run(({ turn }) => write(`f${turn % 2}`))).result, /three times/);
  const honest = [1, 2, 3, 4].flatMap((round) => [write(`f${round}`), calling('list', {})]);
  assert.equal((await agentRig(t).run([...honest, DONE])).result.status, 'Done');
});

test('turns are bounded', async (t) => {
  const { result, requests } = await agentRig(t).run(({ turn }) => calling('read', { path: `f${turn}` }));
  assertPartial(result, /200 turns/);
  assert.equal(requests.length, 200);
});

test('near the token limit the model is told to report, and at it the agent does', async (t) => {
  const { result, requests } = await agentRig(t, { job: { limits: { seconds: 60, tokens: 1000 } } }).run([
    write('a', { usage: { input_tokens: 900, cache_read_input_tokens: 5000 } }),
    write('b', { usage: { output_tokens: 100 } }),
  ]);
  assert.match(requests[1].said, /Call finish now/);
  assertPartial(result, /1000 tokens/);
  assert.deepEqual(result.output_references, ['a', 'b']);
});

test('it reports before the time limit, also from the middle of a call', async (t) => {
  const rig = agentRig(t, { job: { limits: { seconds: 100 } } });
  const { result, requests } = await rig.run(({ turn }) => {
    rig.clock.seconds = [80, 91][turn];
    return write(`f${turn}`);
  });
  assert.match(requests[1].said, /Call finish now/);
  assertPartial(result, /100 seconds/);
  rig.clock.seconds = 89.9;
  assertPartial((await rig.run(() => new Promise(() => {}))).result, /time limit/);
});

test('the shared budget stops the next call, and never a reply that was paid for', async (t) => {
  const rig = agentRig(t);
  rig.job.budget.usd = 3;
  const usage = { input_tokens: 1e6 };
  writeFileSync(rig.job.budget.file, '0.5\n5e-1\n');
  const { result, stop } = await rig.run([write('a', { usage })]);
  assert.deepEqual([result, stop.reason, rig.read('a')], [undefined, 'budget', 'hi\n']);
  assert.deepEqual((await rig.run([])).requests, []);
  rig.job.budget.usd = 4;
  assert.equal((await rig.run([{ ...DONE, usage }])).result.status, 'Done');
});

test('an unknown price is reported as unknown', async (t) => {
  const rig = agentRig(t, { job: { model: 'local' }, env: { ANTHROPIC_API_KEY: undefined } });
  assert.equal((await rig.run([DONE])).result.status, 'Done');
  assert.equal(rig.events.find(({ usage }) => usage).usage.cost_usd, null);
});

test('the key reaches neither the model, nor events, transcript or result', async (t) => {
  const rig = agentRig(t, { files: { '.env': `KEY=${KEY}\n` } });
  const { result, requests } = await rig.run(
    [
      both(calling('read', { path: '.env' }), calling('search', { pattern: 'KEY' })),
      both(
        calling('shell', { command: 'cat .env' }),
        calling('edit', { path: '.env', old_text: 'KEY', new_text: 'K' }),
      ),
      calling('finish', { status: 'Done', summary: KEY }),
    ],
    { brief: `Use ${KEY}.` },
  );
  for (const seen of [requests, rig.events, result, readFileSync(rig.job.transcript, 'utf8')]) {
    assert.match(JSON.stringify(seen), /\[secret\]/);
    assert.ok(!JSON.stringify(seen).includes(KEY));
  }
});
