import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startModelServer } from '../../src/demo/model-server.ts';

const TOOL = { name: 'read', input_schema: { type: 'object' } };
const CACHED = { type: 'ephemeral' };
const user = (...content) => ({ role: 'user', content: typeof content[0] === 'string' ? content[0] : content });
const assistant = (...content) => ({ ...user(...content), role: 'assistant' });
const text = (text) => ({ type: 'text', text });
const use = (id, input = {}) => ({ type: 'tool_use', id, name: 'read', input });
const answer = (id, rest = {}) => ({ type: 'tool_result', tool_use_id: id, content: 'seen', ...rest });
const after = (...messages) => ({ messages: [user('Hello'), ...messages] });

async function start(t, script = () => ({ text: 'Reading.', calls: [{ name: 'read', input: { path: 'a' } }] })) {
  const server = await startModelServer(script);
  t.after(server.close);
  async function post(changes = {}, headers = { 'x-api-key': 'k', 'anthropic-version': '2023-06-01' }) {
    const body = JSON.stringify({ model: 'm', max_tokens: 9, system: 'S', tools: [TOOL], ...after(), ...changes });
    const response = await fetch(`${server.url}/v1/messages?beta=true`, { method: 'POST', headers, body });
    return { status: response.status, headers: response.headers, body: await response.json() };
  }
  return { ...server, post };
}

for (const [name, changes, message] of [
  ['temperature', { temperature: 1 }, /temperature/],
  ['top_p', { top_p: 1 }, /top_p/],
  ['top_k', { top_k: 1 }, /top_k/],
  ['a forced tool', { tool_choice: { type: 'tool', name: 'read' } }, /forced/],
  ['any forced tool', { tool_choice: { type: 'any' } }, /forced/],
  ['a thinking budget', { thinking: { type: 'enabled', budget_tokens: 2000 } }, /thinking/],
  ['disabled thinking', { thinking: { type: 'disabled' } }, /thinking/],
  ['prefill', after(assistant('{')), /prefill/],
  ['no model', { model: undefined }, /model/],
  ['no max_tokens', { max_tokens: undefined }, /max_tokens/],
  ['too many max_tokens', { max_tokens: 128_001 }, /max_tokens/],
  ['no messages', { messages: [] }, /at least one/],
  ['an unknown role', after({ role: 'tool', content: 'x' }), /no role/],
  ['missing content', after({ role: 'user' }), /text or a list/],
  ['empty content', after(assistant(), user('x')), /content must not be empty/],
  ['blank text', after(assistant(' \n'), user('x')), /text must not be empty/],
  ['an empty error', after(assistant(use('a')), user(answer('a', { content: '', is_error: true }))), /error's content/],
  ['half a surrogate pair', after(assistant(use('a')), user(answer('a', { content: '😀'[0] }))), /surrogate/],
  ['a turn that ends in thinking', after(assistant({ type: 'thinking' }), user('x')), /last block/],
  ['an unanswered call', after(assistant(use('a'), use('b')), user(answer('a'))), /tool_result for b/],
  ['text before the answers', after(assistant(use('a')), user(text('x'), answer('a'))), /must begin/],
  ['an answer to no call', after(assistant('x'), user(answer('a'))), /no open tool_use/],
  ['two answers to a call', after(assistant(use('a')), user(answer('a'), answer('a'))), /no open tool_use/],
  ['a repeated call id', after(assistant(use('a'), use('a')), user(answer('a'))), /unique/],
  ['a call by the user', after(user(use('a'))), /does not belong/],
  ['input that is no object', after(assistant(use('a', [])), user(answer('a'))), /must be an object/],
  [
    'five breakpoints',
    { cache_control: CACHED, system: Array(4).fill({ ...text('S'), cache_control: CACHED }) },
    /at most 4/,
  ],
  ['a bad tool name', { tools: [{ ...TOOL, name: 'a b' }] }, /must match/],
  ['a repeated tool name', { tools: [TOOL, TOOL] }, /unique/],
  ['a tool with no schema', { tools: [{ name: 'read' }] }, /type object/],
  ['a union as a schema', { tools: [{ ...TOOL, input_schema: { type: 'object', anyOf: [] } }] }, /union/],
  [
    'a schema in another file',
    { tools: [{ ...TOOL, input_schema: { type: 'object', $ref: 'a.json' } }] },
    /another file/,
  ],
]) {
  test(`the model server rejects ${name}`, async (t) => {
    const { post, rejected, requests } = await start(t);
    const { status, body } = await post(changes);
    assert.deepEqual(
      [status, body.error.type, rejected, requests],
      [400, 'invalid_request_error', [body.error.message], []],
    );
    assert.match(body.error.message, message);
  });
}

test('a history that grows is read from the cache, and one that was altered is rejected', async (t) => {
  const { post, requests } = await start(t);
  const first = (await post({ cache_control: CACHED })).body;
  const [thinking, said, call] = first.content;
  const rest = [assistant(...first.content), user(answer(call.id, { is_error: true }), text('Go on.'))];
  const second = (await post({ messages: [user({ ...text('Hello'), cache_control: CACHED }), ...rest] })).body;
  assert.ok(first.usage.cache_creation_input_tokens > 0);
  assert.equal(second.usage.cache_read_input_tokens, first.usage.cache_creation_input_tokens);
  const { body: _, ...described } = requests[1];
  const toolResults = [{ name: 'read', text: 'seen', isError: true }];
  assert.deepEqual(described, { model: 'm', brief: 'Hello', turn: 1, toolResults, said: 'Go on.', tools: ['read'] });

  for (const altered of [
    { messages: [user('Hallo'), ...rest] },
    { ...after(...rest), system: 'Another' },
    { ...after(...rest), tools: [{ ...TOOL, description: 'New' }] },
    after(assistant({ ...thinking, thinking: 'Other' }, said, call), rest[1]),
  ]) {
    assert.match((await post(altered)).body.error.message, /invalid signature/);
  }
});

test('a key is taken in either header, and it and the version are required', async (t) => {
  const { post } = await start(t);
  const version = { 'anthropic-version': '2026-10-21' };
  assert.equal((await post({}, { ...version, authorization: 'Bearer k' })).status, 200);
  assert.equal((await post({}, version)).status, 401);
  assert.equal((await post({}, { 'x-api-key': 'k' })).status, 400);
});

test('a scripted error is no rejection, and a script that throws is one', async (t) => {
  const { post, rejected } = await start(t, ({ model }) => {
    if (model === 'm') return { status: 429, retryAfter: 7 };
    throw new Error('No reply for this.');
  });
  const { status, headers, body } = await post();
  assert.deepEqual([status, headers.get('retry-after'), body.error.type], [429, '7', 'rate_limit_error']);
  assert.equal((await post({ model: 'other' })).status, 400);
  assert.deepEqual(rejected, ['No reply for this.']);
});
