import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Model } from '../../src/agent/model/model.ts';
import { DEFAULT_CONFIG } from '../../src/catalog/defaults.ts';
import { providerOf, serverOf } from '../../src/catalog/providers.ts';
import { eventsOf, messageFor } from '../../src/demo/model-reply.ts';
import { withoutApiKeys } from '../../src/platform/api-keys.ts';
import { fetchFor } from '../../src/platform/network/fetch.ts';
import { packageFile } from '../../src/platform/package-files.ts';
import { agentRig, calling, DONE, KEY } from '../support/agent-rig.ts';
import { startProxy } from '../support/proxy.ts';
import { chatReply, chunks, delta, startRawModel } from '../support/raw-model.ts';

const FINISH = chatReply(DONE);
const PNG = Buffer.from('89504e470d0a1a0a0000000d494844520000000100000001', 'hex');
/** What llama.cpp's server sent for a real model's call of `read`. */
const recorded = (name) => readFileSync(packageFile('test/agent/recorded', `llama-cpp-${name}.txt`), 'utf8');
const provider = (name, settings) =>
  providerOf({ ...DEFAULT_CONFIG, provider: { cheap: name }, providers: { [name]: settings } }, 'cheap');
const refusal = (status, error, headers) => ({ status, body: { error }, headers });
const messagesReply = (body, answer) =>
  eventsOf(messageFor(body, answer, new Set()))
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join('');
const toolSaid = ({ body }) => body.messages.findLast(({ role }) => role === 'tool').content;

/** One attempt on a provider whose server sends exactly what `script` gives. */
async function attempt(t, script, { settings, pages, brief, model = 'small', job, ...options } = {}) {
  const { url, requests } = await startRawModel(t, script, pages);
  const rig = agentRig(t, { ...options, job: { model, provider: provider('mine', { url, ...settings }), ...job } });
  const ended = await rig.run(undefined, { brief });
  return { ...rig, ...ended, requests, used: rig.events.flatMap(({ usage }) => usage ?? []) };
}

test("llama.cpp's streams are read in both formats, and the tool's answer goes back in the same one", async (t) => {
  const files = { 'a.txt': 'Hello\n' };
  const chat = await attempt(t, [recorded('chat'), FINISH], { files });
  const [{ url, headers }, { body }] = chat.requests;
  assert.deepEqual([chat.result.status, url, headers.authorization], ['Done', '/v1/chat/completions', undefined]);
  const [
    system,
    ,
    {
      tool_calls: [call],
    },
    answer,
  ] = body.messages;
  assert.deepEqual([system.role, call.function], ['system', { name: 'read', arguments: '{"path":"a.txt"}' }]);
  assert.deepEqual(answer, { role: 'tool', tool_call_id: call.id, content: '1\tHello\n' });
  assert.deepEqual([chat.used[0].input_tokens, chat.used[0].output_tokens, chat.used[0].cost_usd], [153, 31, null]);

  const script = (body, index) => (index === 0 ? recorded('messages') : messagesReply(body, DONE));
  const messages = await attempt(t, script, { files, settings: { api: 'anthropic' } });
  assert.equal(messages.requests[1].body.messages[2].content[0].content, '1\tHello\n');
  assert.deepEqual([messages.result.status, messages.used[0].cache_read_tokens], ['Done', 152]);
});

test("a provider gets its own key, and nothing that is Anthropic's or OpenAI's", async (t) => {
  const env = { TASKBUS_MINE_API_KEY: 'dummy-key-of-mine', ANTHROPIC_WORKSPACE_ID: KEY, OPENAI_API_KEY: KEY };
  env.ANTHROPIC_CUSTOM_HEADERS = `X-Secret: ${KEY}`;
  // The SDK reads this one from the process.
  process.env.ANTHROPIC_CUSTOM_HEADERS = env.ANTHROPIC_CUSTOM_HEADERS;
  t.after(() => delete process.env.ANTHROPIC_CUSTOM_HEADERS);
  for (const api of ['openai', 'anthropic']) {
    const script = (body) => (api === 'openai' ? FINISH : messagesReply(body, DONE));
    const [{ headers }] = (await attempt(t, script, { env, settings: { api } })).requests;
    assert.equal(headers.authorization, 'Bearer dummy-key-of-mine');
    assert.ok(!JSON.stringify(headers).includes(KEY));
  }
  assert.equal(serverOf(provider('openai'), env).key, KEY);
  assert.equal(serverOf(provider('openai', { url: 'https://other.invalid' }), env).key, undefined);
  assert.ok(!('TASKBUS_MINE_API_KEY' in withoutApiKeys(env)));
});

test("OpenRouter's [DONE] after a message loses nothing, and its cost is believed", async (t) => {
  const script = (body) => `${messagesReply(body, { ...DONE, usage: { cost: 0.25 } })}event: data\ndata: [DONE]\n\n`;
  const { result, used } = await attempt(t, script, { settings: { api: 'anthropic' } });
  assert.deepEqual([result.status, used.map(({ cost_usd }) => cost_usd)], ['Done', [0.25]]);
  const usage = { prompt_tokens: 9, cost: 0.5, is_byok: true, cost_details: { upstream_inference_cost: 2 } };
  assert.equal((await attempt(t, [chatReply({ ...DONE, usage })])).used[0].cost_usd, 2.5);
});

test('the workspace id is sent, through the proxy', async (t) => {
  const { url, requests } = await startRawModel(t, (body) => messagesReply(body, DONE));
  const proxy = await startProxy(t, url);
  const env = { ANTHROPIC_BASE_URL: 'http://api.invalid/v1/', HTTP_PROXY: proxy.url, ANTHROPIC_WORKSPACE_ID: 'wrk_1' };
  assert.equal((await agentRig(t, { env }).run()).result.status, 'Done');
  const [{ url: path, headers }] = requests;
  assert.deepEqual([proxy.asked, path, headers['anthropic-workspace-id']], [['api.invalid'], '/v1/messages', 'wrk_1']);
});

test('the ways in which other servers bend the format are taken', async (t) => {
  const write = (path, more) => ({ ...more, function: { name: 'write', arguments: { path, content: '' } } });
  const reasoning = { reasoning_content: 'Hm.', reasoning_details: [{ type: 'reasoning.encrypted', data: 'x' }] };
  const whole = {
    choices: [{ message: { content: [{ type: 'text', text: '{"status":"Done"}' }] }, finish_reason: 'stop' }],
  };
  const { result, requests, path, used } = await attempt(t, [
    refusal(400, { message: 'Unsupported parameter.', param: 'max_tokens', code: 'unsupported_parameter' }),
    `: PROCESSING\r\n\r\n${chunks(delta(reasoning), delta({ tool_calls: [write('a'), write('b')] }, 'stop'))}`,
    chunks(delta({ tool_calls: [write('c', { index: 0, id: '1' }), write('d', { index: 0, id: '2' })] })),
    { status: 200, body: whole },
  ]);
  assert.deepEqual([result.status, [...'abcd'].every((name) => existsSync(path(name)))], ['Done', true]);
  const { max_tokens, max_completion_tokens, messages } = requests[3].body;
  assert.deepEqual([max_tokens, max_completion_tokens], [undefined, 8192]);
  assert.deepEqual({ ...messages[2], ...reasoning }, messages[2]);
  assert.equal(new Set(messages.flatMap(({ tool_call_id: id }) => id ?? [])).size, 4);
  assert.ok(used[0].input_tokens > 1000, 'a server that counts nothing is not free of limits');
});

test('a chat reply that is cut off, garbled, broken or refused is never run', async (t) => {
  const half = calling('write', '{"path": "a", "content": "Hal');
  const { result, requests, path, waits } = await attempt(t, [
    chatReply({ ...half, finish: 'length' }),
    chatReply(half),
    refusal(500, { code: 500, message: 'Failed to parse input at pos 12', type: 'server_error' }),
    chatReply(calling('write', { path: 'a', content: '' })).replace(/data: [^\n]*"tool_calls"}.*/s, ''),
    chunks(delta({ content: 'So' }), { error: { code: 502, message: 'Provider disconnected' } }),
    chunks(delta({ refusal: 'I will not.' }, 'stop')),
  ]);
  assert.match(toolSaid(requests[1]), /cut off/);
  assert.match(requests[3].body.messages.at(-1).content, /discarded.*discarded/s);
  assert.deepEqual([existsSync(path('a')), waits.length], [false, 2]);
  assert.match(result.error_message, /refused the task\. I will not/);
});

test("faults are told apart by their codes, and none of these is the task's", async (t) => {
  const coded = (status, error_code) => refusal(status, { message: 'No.', details: { error_code } });
  for (const [failure, remedy] of [
    [coded(400, 'inference_geo_required'), /account cannot use/],
    [coded(400, 'cmek_key_disabled'), /account cannot use/],
    [coded(429, 'enforced_spend_limit_reached'), /account cannot use/],
    [coded(429, 'contract_spend_limit_reached'), /account cannot use/],
    [refusal(429, { message: 'No.' }, { 'x-should-retry': 'false' }), /account cannot use/],
    [refusal(429, { message: 'No.', code: 'insufficient_quota' }), /account cannot use/],
    [refusal(401, { message: 'No.', code: 'invalid_api_key' }), /Set TASKBUS_MINE_API_KEY/],
    [{ status: 404, body: '<html>\nNot here</html>' }, /Not here.*providers\.mine\.url/],
    [refusal(400, 'small does not support tools'), /cannot call tools/],
    [refusal(500, { message: 'tools param requires --jinja flag' }), /cannot call tools/],
    [{ status: 400, body: { detail: 'Invalid model name' } }, /first request to small \(Invalid model name/],
  ]) {
    for (const api of ['openai', 'anthropic']) {
      const { stop, requests } = await attempt(t, [failure], { settings: { api } });
      assert.deepEqual([stop?.reason, requests.length], ['setup', 1], `${api}: ${JSON.stringify(failure)}`);
      assert.match(stop.detail, remedy);
    }
  }
  assert.equal((await attempt(t, [coded(400, 'cmek_key_unreachable'), FINISH])).result.status, 'Done');
  assert.equal((await attempt(t, [refusal(400, { code: 'content_filter' })])).result.status, 'Failed');
});

test('a server that has answered and then goes away is an outage, which waits', async (t) => {
  const { stop } = await attempt(t, (_body, index) => (index === 0 ? chatReply(calling('list', {})) : ''));
  assert.deepEqual([stop.reason, /^No answer from/.test(stop.detail)], ['limit', true]);
});

test('a hosted model with no price is charged to the budget, and a local one is not', async (t) => {
  const usage = { prompt_tokens: 600_000 };
  const script = (_body, index) => chatReply({ ...(index < 3 ? calling('read', { path: `${index}` }) : DONE), usage });
  const { stop, used } = await attempt(t, script, { model: 'openai/gpt-9' });
  assert.deepEqual([stop.reason, used.length, used[0].cost_usd], ['budget', 2, null]);
  assert.equal((await attempt(t, script)).result.status, 'Done');

  const proxy = await startProxy(t, (await startRawModel(t, script)).url);
  const job = { provider: provider('ollama', { url: 'http://models.invalid' }) };
  assert.equal((await attempt(t, [], { job, env: { HTTP_PROXY: proxy.url } })).stop?.reason, 'budget');
});

test('what a stream wrote before it broke is paid for', async (t) => {
  const long = { text: 'word'.repeat(5000) };
  const replies = { openai: (_body, answer) => chatReply(answer), anthropic: messagesReply };
  for (const [api, reply] of Object.entries(replies)) {
    const broken = (body) => reply(body, long).replace(/(event: message_delta|data: [^\n]*"stop").*/s, '');
    const script = (body, index) => (index === 0 ? broken(body) : reply(body, DONE));
    const { used, waits } = await attempt(t, script, { settings: { api } });
    assert.deepEqual([waits.length, used[0].output_tokens >= 5000], [1, true], api);
  }
});

test('images that the server refuses are withdrawn, and the attempt goes on', async (t) => {
  for (const failure of [
    refusal(400, { message: 'image dimensions exceed max allowed size for many-image requests: 2000 pixels' }),
    refusal(500, { message: 'image input is not supported - hint: you may need to provide the mmproj' }),
  ]) {
    const script = [chatReply(calling('read', { path: 'a.png' })), failure, FINISH];
    const { result, requests } = await attempt(t, script, { files: { 'a.png': PNG } });
    assert.match(requests[1].body.messages.at(-1).content[1].image_url.url, /^data:image\/png;base64,/);
    assert.deepEqual([result.status, requests[2].body.messages.at(-1).role], ['Done', 'tool']);
    assert.match(toolSaid(requests[2]), /refused the images.*image/);
  }
});

test('a small context is found out, and bounds the tools, their output and the reply', async (t) => {
  for (const options of [
    { pages: { '/v1/models': { data: [{ id: 'other.gguf', meta: { n_ctx: 4096 } }] } } },
    { pages: { '/v1/models': { data: [{ id: 'large' }, { id: 'small', max_model_len: 4096 }] } } },
    { pages: { '/api/ps': { models: [{ name: 'small:latest', context_length: 4096 }] } } },
    { settings: { context_tokens: 4096 } },
  ]) {
    const reading = (_body, index) => chatReply(index < 5 ? calling('read', { path: 'a', offset: index + 1 }) : DONE);
    const files = { a: 'Some words on a line.\n'.repeat(2000) };
    const { result, requests } = await attempt(t, reading, { ...options, files, brief: 'List what is `remaining`.' });
    const offered = Object.keys(requests[0].body.tools.at(-1).function.parameters.properties);
    assert.deepEqual([result.status, offered], ['Done', ['status', 'summary', 'error_message', 'remaining']]);
    assert.match(toolSaid(requests[1]), /go on with offset \d+\]$/);
    for (const { body } of requests) assert.ok(JSON.stringify(body).length / 4 + body.max_tokens < 4200);
    assert.ok(requests.some(({ body }) => body.messages[1].content.includes('# Work so far')));
  }
});

test('a refusal teaches the size, and a context that no brief fits in stops the run', async (t) => {
  const tooLong = refusal(400, { message: "This model's maximum context length is 8192 tokens." });
  const { result, requests } = await attempt(t, [tooLong, FINISH]);
  assert.deepEqual([result.status, requests[1].body.max_tokens], ['Done', 2048]);
  const tooSmall = refusal(400, { type: 'exceed_context_size_error', n_ctx: 2048 });
  const { stop } = await attempt(t, [tooSmall], { brief: 'A long brief. '.repeat(600) });
  assert.match(`${stop.reason}: ${stop.detail}`, /^setup: .* 2048 tokens.*--ctx-size/);
  const untold = await attempt(t, [refusal(400, 'The prompt is larger than the context length.')]);
  assert.match(`${untold.stop?.reason}: ${untold.stop?.detail}`, /^setup: .* in the context that small has/);
});

test('a limit on the reply that the model does not allow is lowered, but not without end', async (t) => {
  const tooLarge = refusal(400, { message: 'max_tokens is too large.', param: 'max_tokens' });
  const limitsOf = ({ requests }) => requests.map(({ body }) => body.max_tokens);
  assert.deepEqual(limitsOf(await attempt(t, [tooLarge, chatReply(calling('list', {})), FINISH])), [8192, 4096, 4096]);
  const never = await attempt(t, () => tooLarge);
  assert.deepEqual([limitsOf(never), never.stop.reason], [[8192, 4096, 2048], 'setup']);
});

test("a server's address may be its root, its API or a whole endpoint", () => {
  for (const [api, paths, expected] of [
    ['openai', ['', '/v1/', '/v1/chat/completions'], '/v1'],
    ['anthropic', ['/', '/v1', '/v1/messages'], ''],
  ])
    for (const path of paths)
      assert.equal(
        serverOf(provider('mine', { api, url: `http://a.invalid${path}` }), {}).url,
        `http://a.invalid${expected}`,
      );
});

test('a reply to a prompt that the server cut in silence is not acted on', async (t) => {
  const write = (path, prompt_tokens) =>
    chatReply({ ...calling('write', { path, content: '' }), usage: { prompt_tokens } });
  const stalled = await attempt(t, [write('a', 4200), write('b', 4100), FINISH], {
    brief: 'Write a greeting. '.repeat(500),
  });
  assert.deepEqual([existsSync(stalled.path('a')), existsSync(stalled.path('b'))], [true, false]);
  assert.match(stalled.requests[2].body.messages[1].content, /^Write a greeting.*# Work so far/s);
  const cut = await attempt(t, [write('a', 4096)], { brief: 'A long brief. '.repeat(3000) });
  assert.deepEqual([existsSync(cut.path('a')), cut.stop.reason], [false, 'setup']);
});

test('a call that is written as text is run, unless it is only an example', async (t) => {
  const json = JSON.stringify({ name: 'write', arguments: { path: 'a', content: '' } });
  for (const [text, runs] of [
    [`I will.\n<tool_call>\n${json}\n</tool_call>\nIt worked.`, true],
    [`<tool_call>[${json}]`, true],
    [`Like so:\n\`\`\`json\n${json}\n\`\`\`\n`, true],
    [json.replace('arguments', 'parameters'), true],
    [`[1] First I write.\n\`\`\`json\n${json}\n\`\`\``, true],
    [`[1] First I write.\n${json}`, true],
    [`<tool_call>${json}</tool_call><tool_call>{"name":"write","arguments":{"content":"a\nb"}}</tool_call>`, false],
    ['<tool_call>{"name":</tool_call>\n```json\n{"status":"Done"}\n```', false],
    [`[${json},{"name":"write"}]`, false],
    [`I could send\n\`\`\`json\n${json}\n\`\`\`\nbut should not.`, false],
    ['<tool_call>[null]</tool_call>', false],
  ]) {
    const { path, requests, result } = await attempt(t, [chatReply({ text }), FINISH]);
    const last = requests[1].body.messages.at(-1);
    assert.deepEqual([existsSync(path('a')), last.role, result.status], [runs, runs ? 'tool' : 'user', 'Done'], text);
  }
});

test('a whole reply needs no finish_reason', async (t) => {
  const call = { id: 'c', function: { name: 'finish', arguments: '{"status":"Done"}' } };
  const whole = { status: 200, body: { choices: [{ message: { tool_calls: [call] } }] } };
  const { result, requests } = await attempt(t, [whole]);
  assert.deepEqual([result.status, requests.length], ['Done', 1]);
});

test('small slips are taken, success after an unseen failure is not, and endless bad calls end the attempt', async (t) => {
  const edit = calling('edit', { path: 'a', old_text: 'missing', new_text: '' });
  const script = [
    calling('functions.Read', { path: 'a', offset: '2', limit: null }),
    { calls: [...edit.calls, ...DONE.calls] },
    calling('finish', { status: 'Failed', summary: null }),
  ];
  const { result, requests } = await attempt(t, script.map(chatReply), { files: { a: 'one\ntwo\n' } });
  assert.deepEqual([toolSaid(requests[1]), result.status], ['2\ttwo\n', 'Failed']);
  assert.match(toolSaid(requests[2]), /not recorded/);
  const lost = await attempt(t, (_body, index) =>
    chatReply(calling(index % 2 ? `tool${index}` : 'read', { path: { toString: index } })),
  );
  assert.deepEqual(
    [lost.result.error_message, lost.requests.length],
    ['The model made no valid call in 6 replies.', 6],
  );
  assert.match((await attempt(t, () => chatReply(calling('read', '{path')))).result.error_message, /not valid JSON/);
});

test('a local model may be silent for minutes, while a hosted one is given up on', async (t) => {
  const { url } = await startRawModel(t, () => new Promise(() => {}));
  const silenceOf = (model) => new Model({ job: { model }, env: { ANTHROPIC_BASE_URL: url } }).longestSilenceMs;
  assert.deepEqual([silenceOf('local'), silenceOf('claude-sonnet-5-6')], [undefined, 300_000]);
  const unanswered = fetchFor(url, {}, 1)(url, { method: 'POST', body: '{}' });
  await assert.rejects(unanswered, ({ cause }) => cause.code === 'UND_ERR_HEADERS_TIMEOUT');
});
