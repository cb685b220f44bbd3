import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { resultTextIn } from '../../src/core/report/result.ts';
import { sumByModel } from '../../src/core/report/spend.ts';
import { editPermission } from '../../src/features/exchange/ide-tools.ts';
import { plainGlobs } from '../../src/runners/clis/cli-runner.ts';
import { Interpreter } from '../../src/runners/clis/interpreter.ts';
import { AGENT_CLIS } from '../../src/runners/clis/known.ts';
import { stopFor } from '../../src/runners/clis/stops.ts';
import { TURNS } from '../support/clis/plan.ts';
import { RECORDINGS, WORKSPACE } from '../support/clis/stand-ins.ts';

const JOB = {
  tier: 'standard',
  role: { text: 'Be "brief".', file: '/role.md' },
  edit: [],
  shell: false,
  args: [],
  prices: {},
};
const NAMES = Object.keys(AGENT_CLIS);
const SPENT = { type: 'stop', reason: 'budget', detail: 'Spent.' };

const linesOf = (name, recording) => readFileSync(join(RECORDINGS, name, `${recording}.jsonl`), 'utf8').split('\n');

function hear(name, lines, { env = {}, budgetStop = () => undefined, ...job } = {}) {
  const events = [];
  const heard = new Interpreter(
    { ...JOB, name, ...job },
    { env, folder: WORKSPACE, emit: (event) => events.push(event), budgetStop },
  );
  for (const line of lines) heard.take(line);
  const [usage] = sumByModel(events.flatMap((event) => event.usage ?? []));
  const cost = [usage?.cost_usd, usage?.notional_usd].map((usd) => usd && Number(usd.toFixed(6)));
  return Object.assign(heard, { events, usage, cost });
}

test("each program's tool calls, tokens, cost and answer are read, whatever lines it adds", () => {
  const expected = {
    claude: ['Write hello.txt', 'Bash', 0.00915],
    codex: ['edit hello.txt', 'run', null],
    gemini: ['write_file hello.txt', 'run_shell_command', null],
    opencode: ['write hello.txt', 'bash', 0.00915],
  };
  const strange = [
    'not JSON',
    'null',
    '[]',
    '{"type":"new"}',
    '{"type":"assistant","message":{"content":7}}',
    '{"type":"tool_use',
  ];
  for (const [name, [write, shell, cost]] of Object.entries(expected)) {
    const heard = hear(name, [...strange, ...linesOf(name, 'coder-monk')]);
    const shown = new Set(heard.events.flatMap((event) => event.text ?? []));
    assert.deepEqual([...shown].slice(0, 2), [write, `${shell} cat hello.txt hello.txt > twice.txt`]);
    const { input_tokens, cache_read_tokens, output_tokens } = heard.usage;
    assert.deepEqual([input_tokens, cache_read_tokens, output_tokens, heard.cost[0]], [3000, 1500, 300, cost], name);
    assert.equal(heard.events.findLast(({ type }) => type === 'busy').busy, false);
    const [route, plan, code, docs] = Object.keys(TURNS).map((mode) =>
      JSON.parse(resultTextIn(hear(name, linesOf(name, mode)).answer, 'a')),
    );
    assert.deepEqual(
      [route.outcome, plan.planned_subtasks.length, code.summary, docs.status],
      ['plan', 2, 'Greets twice.', 'Done'],
    );
  }
});

test("the config's prices outrank a program's own, and a subscription's cost is notional", () => {
  const price = { input: 1, output: 10, cache_read: 0, cache_write: 0 };
  const costOf = (name, recording, job) => hear(name, linesOf(name, recording), job).cost;
  assert.deepEqual(costOf('claude', 'coder-monk', { prices: { 'claude-sonnet-5-6': price } }), [0.006, undefined]);
  assert.deepEqual(costOf('codex', 'coder-monk', { model: 'm', prices: { m: price } }), [0.006, undefined]);
  assert.deepEqual(costOf('codex', 'coder-monk', { subscription: true }), [0, undefined]);
  assert.deepEqual(costOf('opencode', 'coder-monk', { subscription: true }), [0, 0.00915]);
  // This one was recorded under a login, and not a key.
  assert.deepEqual(costOf('claude', 'limit'), [0, 0.00305]);
  assert.deepEqual(costOf('claude', 'limit', { subscription: false }), [0.00305, undefined]);
  for (const cloud of ['BEDROCK', 'ANTHROPIC_AWS', 'ANTHROPIC_GOOGLE_CLOUD', 'MANTLE', 'GATEWAY'])
    assert.deepEqual(costOf('claude', 'limit', { env: { [`CLAUDE_CODE_USE_${cloud}`]: '1' } }), [0.00305, undefined]);
  // Neither of these had an API key, and both were paid for.
  assert.deepEqual(costOf('claude', 'settings-token'), [0.00915, undefined]);
  assert.deepEqual(costOf('claude', 'overage', { subscription: true }), [0.00915, undefined]);
});

test("Codex's cache writes and Gemini's thinking are counted, and a call with no price is charged to the budget", () => {
  const { usage, events } = hear('codex', linesOf('codex', 'cache-write'));
  assert.deepEqual([usage.input_tokens, usage.cache_write_tokens], [800, 200]);
  assert.equal(events.find((event) => event.usage).usage.assumed_usd, 0.016);
  const thinking = linesOf('gemini', 'coder-monk').map((line) =>
    line.replaceAll('"total_tokens":4800', '"total_tokens":13800'),
  );
  assert.equal(hear('gemini', thinking).usage.output_tokens, 9300);
});

test('a file that Claude Code protects is named, unless the mode forbids it too', () => {
  const notices = (edit) =>
    hear('claude', linesOf('claude', 'overage'), { edit }).events.filter(({ type }) => type === 'notice');
  assert.match(notices(['**'])[0].text, /refused to write \.vscode\/settings\.json/);
  assert.deepEqual(notices(['*.txt']), []);
});

test("an outage waits, and an account's fault stops the run", () => {
  const reasonOf = (name, lines) => stopFor(name, hear(name, lines).failure, 0)?.reason;
  for (const name of ['claude', 'codex'])
    assert.deepEqual(
      ['outage', 'account'].map((recording) => reasonOf(name, linesOf(name, recording))),
      ['limit', 'setup'],
    );
  const typed = (error) =>
    [
      { type: 'assistant', error },
      { type: 'result', is_error: true, result: 'No.' },
    ].map((line) => JSON.stringify(line));
  assert.deepEqual(
    ['server_error', 'billing_error', 'account_on_hold', 'model_not_found', 'invalid_request'].map((error) =>
      reasonOf('claude', typed(error)),
    ),
    ['limit', 'setup', 'setup', 'setup', undefined],
  );
  const worded = (name, message) => stopFor(name, { message }, 0);
  assert.equal(
    worded('codex', 'We’re currently experiencing high demand, which may cause temporary errors.').reason,
    'limit',
  );
  assert.equal(worded('codex', 'You hit your spend cap set in your workspace.').reason, 'setup');
  assert.match(worded('gemini', 'IneligibleTierError: not supported').detail, /no individual accounts/);
});

test("Codex's role holds nothing that cmd.exe would obey, and fits its command line", () => {
  const argumentFor = (text) =>
    AGENT_CLIS.codex.command({ ...JOB, role: { text } }).args.find((arg) => arg.startsWith('developer_'));
  const text = 'Say "a" & <b> | %PATH%! ^\\\n😀';
  const [, value] = /^developer_instructions=("[^"&<>|%!^\n]*")$/.exec(argumentFor(text));
  assert.equal(JSON.parse(value), text);
  assert.ok(argumentFor('<'.repeat(9000)).length < 4100);
});

test('a count that is null or text never makes the spend negative or no number', () => {
  const usage = { input_tokens: null, cached_input_tokens: '5', output_tokens: 'n/a' };
  const { input_tokens, cache_read_tokens, output_tokens } = hear('codex', [
    JSON.stringify({ type: 'turn.completed', usage }),
  ]).usage;
  assert.deepEqual([input_tokens, cache_read_tokens, output_tokens], [0, 5, 0]);
});

test('a spent budget ends a paid attempt between its calls, and none on a subscription', () => {
  for (const name of ['claude', 'opencode']) {
    const stopOf = (subscription) =>
      hear(name, linesOf(name, 'coder-monk'), { subscription, budgetStop: () => SPENT }).stop;
    assert.deepEqual([stopOf(undefined), stopOf(true)], [SPENT, undefined]);
  }
  const atNoCost = linesOf('opencode', 'coder-monk').map((line) => line.replace(/"cost":[\d.]+/, '"cost":0'));
  const stopOn = (model) => hear('opencode', atNoCost, { model, budgetStop: () => SPENT }).stop;
  assert.deepEqual([stopOn('gateway/gpt-9'), stopOn('ollama/small')], [SPENT, undefined]);
});

test('a limit waits until it lifts, and a key or a model stops the run with the remedy', () => {
  const stopOf = (name, recording, now = 0) => stopFor(name, hear(name, linesOf(name, recording)).failure, now);
  const waits = [
    stopOf('claude', 'limit', Date.UTC(2100, 0, 1, 11)),
    stopOf('codex', 'limit', new Date(2100, 0, 1, 11).getTime()),
    stopOf('codex', 'limit'),
    stopOf('gemini', 'limit'),
    stopOf('opencode', 'limit'),
  ];
  assert.deepEqual(
    waits.map(({ retryAfterSeconds }) => retryAfterSeconds / 60),
    [60, 61, 300, 15, 1],
  );
  for (const name of NAMES) {
    assert.ok(stopOf(name, 'bad-key').detail.includes(AGENT_CLIS[name].login));
    assert.ok(stopOf(name, 'bad-model').detail.includes(`agent_clis.${name}.models`));
    if (name !== 'gemini') assert.match(stopOf(name, 'no-key').detail, /is not logged in/);
  }
  assert.match(stopFor('claude', { message: 'Credit balance is too low', status: 400 }, 0).detail, /has no credit/);
  assert.match(
    stopFor('codex', { message: "error: unexpected argument '--x' found" }, 0).detail,
    /agent_clis.codex.args/,
  );
  assert.equal(stopFor('claude', { message: 'Prompt is too long', status: 400 }, 0), undefined);
});

test('tier, role and access become the flags of each program', () => {
  const line = (name, job, env = {}) => {
    const command = AGENT_CLIS[name].command({ ...JOB, ...job }, env);
    return [...command.args, ...Object.values(command.env ?? {})].join(' ');
  };
  const docs = { tier: 'cheap', edit: ['**/*.md'] };
  const code = { tier: 'smart', edit: ['**'], shell: true, model: 'mine', args: ['--own'] };
  const expected = [
    [
      'claude',
      {},
      '--model sonnet --append-system-prompt-file /role.md --tools Read,Glob,Grep --permission-mode dontAsk',
    ],
    ['claude', docs, '--model haiku', 'Edit,Write --allowedTools Edit(./**/*.md) '],
    ['claude', code, '--model mine', 'Write,Bash --allowedTools Edit(./**),Bash', '--own'],
    ['codex', {}, '--sandbox read-only -c model_reasoning_effort=medium', 'developer_instructions="Be '],
    ['codex', code, '--sandbox workspace-write --model mine -c model_reasoning_effort=high', '--own -'],
    ['codex', { args: ['-s', 'workspace-write'] }, '--ephemeral -c'],
    ['gemini', {}, '--model flash --approval-mode default'],
    ['gemini', docs, '--model flash-lite --approval-mode auto_edit'],
    ['gemini', code, '--model mine --allowed-tools run_shell_command', '--own'],
    ['opencode', docs, '--variant low', '{"edit":{"*":"deny","*.md":"allow"},"bash":"deny"}'],
    ['opencode', code, '--variant high --model mine --own', '{"edit":{"*":"allow"},"bash":"allow"}'],
  ];
  for (const [name, job, ...parts] of expected)
    for (const part of parts) assert.ok(line(name, job).includes(part), `${line(name, job)} lacks ${part}`);
  const own = { OPENCODE_CONFIG_CONTENT: '{ "model": "a/b", "instructions": ["x.md"] } // mine' };
  assert.ok(line('opencode', {}, own).includes('{"model":"a/b","instructions":["x.md","/role.md"]}'));
});

test('globs that a program cannot be told are widened, never narrowed', () => {
  assert.deepEqual(plainGlobs(['./docs/', '*.{md,{a,b}doc}', '!docs/secret.md']), [
    'docs',
    'docs/**',
    '*.md',
    '*.adoc',
    '*.bdoc',
  ]);
  assert.deepEqual(plainGlobs([]), []);
  assert.equal(editPermission(['{a,b}'.repeat(40)]), 'ask');
  for (const glob of ['regex:\\.md$', 'app/[id]/**', 'my docs/**', '{a,b}'.repeat(60)])
    assert.deepEqual(plainGlobs(['*.md', glob]), ['**']);
});

test('a final answer is a result only if it holds one, and a broken one is kept for the next brief', () => {
  const result = '{"status":"Done"}';
  for (const answer of [result, `Done.\r\n\`\`\`json\r\n${result}\r\n\`\`\`\nIt had \`{}\`.`, `So: ${result} Bye.`])
    assert.deepEqual(JSON.parse(resultTextIn(answer, 'a')), { taskId: 'a', status: 'Done' });
  assert.equal(resultTextIn('The status is fine. I changed {this}.', 'a'), undefined);
  assert.equal(resultTextIn('{"status": Done}', 'a'), '{"status": Done}');
});
