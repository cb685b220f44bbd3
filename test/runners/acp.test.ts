import assert from 'node:assert/strict';
import { readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { acpAgentNamed } from '../../src/catalog/acp-agents.ts';
import { runnerProblems } from '../../src/catalog/config-problems.ts';
import { DEFAULT_CONFIG } from '../../src/catalog/defaults.ts';
import { packageFile } from '../../src/platform/package-files.ts';
import { outcomeFor, refusalOf } from '../../src/runners/acp/permissions.ts';
import { probe } from '../../src/runners/acp/probe.ts';
import { UsageReader } from '../../src/runners/acp/usage.ts';
import { UsageCounter } from '../../src/runners/clis/interpreter.ts';
import { folderWith } from '../support/programs.ts';
import { rig, task } from '../support/rig.ts';

const STAND_IN = [process.execPath, packageFile('test', 'support', 'acp-agent.mjs')];
const DONE = { say: '{ "status": "Done" }' };
/** As Qwen Code does. The protocol asks for a stop reason. */
const CANCELLED = { untilCancelled: true, error: { message: 'Request was aborted.' } };
const MODELS = [
  {
    id: 'llm',
    name: 'Model',
    category: 'model',
    type: 'select',
    currentValue: 'small',
    options: [{ group: 'all', name: 'All', options: ['small', 'large'].map((value) => ({ value, name: value })) }],
  },
];
const edit = (write) => ({ call: { kind: 'edit' }, write });
const costs = (amount) => ({
  update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } },
});

async function acpRig(t, script, { settings, config, ...options } = {}) {
  const runners = { mine: { acp: STAND_IN, ...settings } };
  const project = await rig(t, {
    tasks: [task('a')],
    ...options,
    config: { runner: 'mine', runners, retry: { times: 0 }, ...config },
  });
  const play = (played) => project.write({ '../outside/script.json': played, '../outside/received.jsonl': '' });
  play(script);
  const received = (method) =>
    project
      .read('../outside/received.jsonl')
      .split('\n')
      .flatMap((line) => (line ? [JSON.parse(line)] : []))
      .filter((message) => message.method === method);
  const prompts = () => received('session/prompt').map(({ params }) => params.prompt[0].text);
  return { project, received, prompts, play };
}

describe('an agent over the Agent Client Protocol', { concurrency: 2 }, () => {
  test('is allowed what its mode allows, is told why it was refused, and shows its work and cost', async (t) => {
    const shell = { call: { kind: 'execute', title: 'npm test' } };
    const turns = [
      [{ say: 'I will write the code.' }, edit('code.js'), shell, costs(0.25)],
      [edit('guide.md'), { say: 'It is written.' }],
      [DONE, costs(0.75)],
    ];
    const { project, received, prompts } = await acpRig(
      t,
      { turns, configOptions: MODELS },
      {
        tasks: [task('a', { suggested_mode: 'docu-crafter', tier: 'smart' })],
        settings: { models: { smart: 'large' }, env: { CURSOR_API_KEY: 'a-dummy-secret' } },
      },
    );
    const { events, summary } = await project.exits(0, 'run', '--json');
    assert.deepEqual([project.read('code.js'), project.read('guide.md')], [undefined, 'Text\n']);
    assert.match(prompts()[0], /^You work unattended.*# Your role: Docu/s);
    assert.match(prompts()[1], /refused a tool call: code\.js is outside what this mode may edit.*has no shell/s);
    assert.match(prompts()[2], /^Go on from here/);
    assert.equal(received('session/set_config_option')[0].params.value, 'large');
    assert.deepEqual([summary.spend.cost_usd, summary.spend.unknown_cost], [0.75, false]);
    assert.ok(events.where({ type: 'activity' }).some(({ text }) => text === 'edit guide.md'));
    assert.ok(events.where({ type: 'spent' }).every(({ usage }) => usage.model === 'large'));
  });

  test('hears a message in the same attempt, and goes on in its session after a failed check', async (t) => {
    const turns = [
      [edit('first.txt'), costs(0.25), CANCELLED],
      [edit('wombat.txt'), DONE],
      [edit('numbat.txt'), DONE, costs(1)],
    ];
    const can = { loadSession: true, sessionCapabilities: { resume: {} } };
    const errors = { 'session/resume': { code: -32601, message: 'Method not found' } };
    const { project, received, prompts } = await acpRig(
      t,
      { turns, can, errors, history: DONE.say },
      { tasks: [task('a', { verify: 'cat numbat.txt' })], config: { retry: { times: 1 } } },
    );
    const run = project.start('run', '--json');
    await run.events.until(({ spend }) => spend?.cost_usd > 0);
    await project.exits(0, 'tell', 'a', 'Call it WOMBAT.');
    const { code, events, summary } = await run.exited;
    assert.deepEqual([code, events.where({ type: 'attempt_started' }).length, summary.spend.cost_usd], [0, 2, 1]);
    assert.deepEqual(
      prompts().map((prompt) => [/Your role/.test(prompt), /WOMBAT/.test(prompt), /numbat.*No such/.test(prompt)]),
      [
        [true, false, false],
        [false, true, false],
        [false, false, true],
      ],
    );
    assert.equal(new Set(received('session/prompt').map(({ params }) => params.sessionId)).size, 1);
  });

  test('starts from the brief if a loaded session is empty, and has an unknown cost if it reports none', async (t) => {
    const turns = [[{ say: 'Hm.', end: { stopReason: 'max_tokens' } }], [edit('a.txt'), DONE]];
    const { project, received, prompts } = await acpRig(
      t,
      { turns, can: { loadSession: true } },
      { config: { retry: { times: 1 } } },
    );
    const { summary } = await project.exits(0, 'run', '--json');
    assert.deepEqual([received('session/load').length, received('session/new').length], [1, 2]);
    assert.match(prompts()[1], /# Your role.*stopped with "max_tokens"/s);
    assert.equal(summary.spend.unknown_cost, true);
  });

  test('does not resume a session from another folder', async (t) => {
    const turns = [
      [edit('a.txt'), DONE],
      [edit('b.txt'), DONE],
      [edit('c.txt'), DONE],
    ];
    const { project, received } = await acpRig(t, { turns, can: { sessionCapabilities: { resume: {} } } });
    const sessions = () => [received('session/resume').length, received('session/new').length];
    await project.exits(0, 'run');
    await project.exits(0, 'revise', 'Once more.');
    assert.deepEqual(sessions(), [1, 1]);
    for (const id of readdirSync(project.path('.state/run/attempts'))) {
      const file = `.state/run/attempts/${id}/session.json`;
      project.write({ [file]: { ...JSON.parse(project.read(file)), folder: project.outside } });
    }
    await project.exits(0, 'revise', 'And again.');
    assert.deepEqual(sessions(), [1, 2]);
  });

  test('is cancelled once the budget is spent, also by a model with no price', async (t) => {
    const used = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: '' } };
    const update = { ...used, _meta: { usage: { inputTokens: 200_000 } } };
    const turns = [[{ update }, edit('a.txt'), { end: { stopReason: 'cancelled' } }]];
    const { project, received } = await acpRig(t, { turns });
    const { events } = await project.exits(3, 'run', '--budget', '1', '--json');
    assert.equal(events.where({ type: 'paused' })[0].cause, 'budget');
    assert.deepEqual(
      [project.task('a').status, project.read('a.txt'), received('session/cancel').length],
      ['Pending', undefined, 1],
    );
  });

  test('is cancelled with its task, and its last cost is counted', async (t) => {
    const turns = [[{ say: 'Hm.' }, costs(0.25), { untilCancelled: true }, costs(0.5), DONE]];
    const { project } = await acpRig(t, { turns, ignoresTerm: true });
    const run = project.start('run', '--json');
    await run.events.until(({ spend }) => spend?.cost_usd > 0);
    await project.exits(0, 'cancel', 'a');
    assert.equal((await run.exited).summary.spend.cost_usd, 0.5);
    assert.equal(project.task('a').status, 'Cancelled');
  });

  test('stops the run if it is logged out, hands over at a limit, and fails its task if it dies', async (t) => {
    const errors = { 'session/new': { code: -32000, message: 'Authentication required' } };
    const { project, play } = await acpRig(t, { errors }, { config: { fallback: 'puppet' } });
    assert.match((await project.exits(2, 'run', '--json')).summary.stopped, /mine is not logged in/);
    play({ turns: [[{ error: { message: 'Internal error', data: { details: 'Rate limit reached' } } }]] });
    assert.match((await project.exits(0, 'run')).stdout, /is at a limit.*moving to the runner puppet/s);

    const dying = await acpRig(t, { turns: [[DONE, { exit: 9 }]] });
    await dying.project.exits(1, 'run');
    assert.match(JSON.stringify(dying.project.task('a').progress), /it exited with 9/);
  });

  test('is tried by doctor, which names a model that it lacks and a program that is missing', async (t) => {
    const { project, prompts } = await acpRig(
      t,
      { configOptions: MODELS },
      { settings: { models: { smart: 'larg' } }, config: { fallback: 'goose' } },
    );
    project.env.PATH = folderWith();
    const { stdout } = await project.exits(1, 'doctor');
    assert.match(stdout, /mine: stand-in 1\.2\.3 at .*cannot resume a session.*no "larg"\. Did you mean.*large/s);
    assert.match(stdout, /no program "goose"\. Install Goose/);
    assert.deepEqual(prompts(), []);
  });

  test('is named as the fault if its program exits, is silent, speaks another version or opens no session', async () => {
    const replying = (...replies) =>
      `const all = ${JSON.stringify(replies)};
      process.stdin.on('data', (line) => all[0] && console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, ...all.shift() })))`;
    const hello = (protocolVersion) => ({ result: { protocolVersion } });
    for (const [code, seconds, cause] of [
      ['process.exit(4)', 60, /it exited with 4/],
      ['process.stdin.resume()', 0.1, /no answer in the protocol within 0.1 s/],
      [replying(hello(7)), 60, /version 7 of the protocol/],
      [replying(hello(1)), 0.3, /no answer in the protocol within 0.3 s/],
      [replying(hello(1), { error: { code: -32603, message: 'Its settings are broken.' } }), 60, /are broken/],
    ]) {
      const agent = acpAgentNamed({ runners: { mine: { acp: [process.execPath, '-e', code] } } }, 'mine');
      const { state, text, remedy } = (await probe(agent, seconds)).at(-1);
      assert.equal(state, 'error');
      assert.match(text, cause);
      assert.match(remedy, /runners\.mine\.acp/);
    }
  });
});

test('a permission is decided by the kind of tool and every file that it names', () => {
  const workspace = realpathSync(folderWith());
  symlinkSync(folderWith(), join(workspace, 'docs'));
  const writer = { edit: ['**/*.md', '.git/**'], mustNotModify: ['kept.md'], shell: false };
  const coder = { edit: ['**'], files: ['src'], mustNotModify: [], shell: true };
  const reader = { edit: [], mustNotModify: [], shell: false };
  const at = (...paths) => ({ locations: paths.map((path) => ({ path })) });
  for (const [access, kind, call, why] of [
    [writer, 'edit', at('a.md', join(workspace, 'b.md'))],
    [writer, 'move', { ...at('a.md'), rawInput: { new_path: 'a.js' } }, /a\.js is outside what this mode may edit/],
    [writer, 'delete', at('kept.md'), /must_not_modify/],
    [writer, 'edit', at('docs/a.md'), /leads outside/],
    [writer, 'edit', at('.git/config'), /belongs to git/],
    [writer, 'read', at('a.js')],
    [writer, 'read', at('../a.js'), /leads outside/],
    [writer, 'execute', {}, /no shell/],
    [writer, 'fetch', {}, /no shell/],
    [writer, undefined, { rawInput: { path: 'a.md' } }],
    [writer, undefined, { rawInput: { path: 'a.md', command: 'ls' } }, /no shell/],
    [reader, 'edit', {}, /may edit nothing/],
    [coder, 'execute', at(workspace)],
    [coder, 'other', {}],
    [coder, 'other', { content: [{ type: 'diff', path: 'a.js', newText: '' }] }, /outside the task's files/],
    [coder, 'switch_mode', {}, /must stay/],
  ])
    assert.match(refusalOf({ kind, ...call }, access, workspace) ?? 'yes', why ?? /^yes$/, JSON.stringify(call));
  assert.deepEqual(outcomeFor([{ kind: 'allow_always', optionId: 'always' }], true), { outcome: 'cancelled' });
});

test("each agent's way of reporting usage is counted once", () => {
  const read = (updates, usage, onSubscription = false, model = 'm') => {
    const spent = [];
    const counter = Object.assign(new UsageCounter({ m: { input: 1, output: 10, cache_read: 0 } }), { onSubscription });
    const reader = new UsageReader(counter, model ?? undefined, (one) => spent.push(one));
    for (const update of updates) reader.take(update);
    reader.endTurn({ usage });
    reader.finish();
    return spent.map((one) => [one.input_tokens, one.cache_read_tokens, one.output_tokens, one.cost_usd]);
  };
  // As Qwen Code 0.15.10 and opencode 1.19.5 reported one call.
  const qwen = { inputTokens: 1500, outputTokens: 100, totalTokens: 1600, cachedReadTokens: 500 };
  const opencode = { ...qwen, inputTokens: 1000 };
  const chunk = { sessionUpdate: 'agent_message_chunk', _meta: { usage: qwen } };
  assert.deepEqual(read([chunk, chunk], qwen), Array(2).fill([1000, 500, 100, 0.002]));
  assert.deepEqual(read([], opencode), [[1000, 500, 100, 0.002]]);
  assert.deepEqual(read([costs(0.5).update, costs(0.5).update], opencode), [
    [0, 0, 0, 0.5],
    [1000, 500, 100, 0],
  ]);
  assert.deepEqual(read([costs(0).update], opencode), [[1000, 500, 100, 0]]);
  assert.deepEqual(read([costs(0).update], opencode, false, 'gateway/gpt-9'), [[1000, 500, 100, null]]);
  assert.deepEqual(read([costs(0).update], opencode, false, null), [[1000, 500, 100, null]]);
  assert.deepEqual(read([], undefined), [[0, 0, 0, null]]);
  assert.deepEqual(read([], undefined, true), []);
  assert.deepEqual(read([costs(0.5).update], undefined, true), [[0, 0, 0, 0]]);
});

test('an entry under runners adds to a ready agent, or names exactly one program', () => {
  const { acp, env } = acpAgentNamed({ runners: { goose: { env: { A: '1' } } } }, 'goose');
  assert.deepEqual([acp, env], [['goose', 'acp'], { GOOSE_MODE: 'smart_approve', A: '1' }]);
  assert.equal(acpAgentNamed({ runners: { goose: { command: 'my-goose' } } }, 'goose'), undefined);
  const runners = {
    qwen: { subscription: true },
    none: {},
    both: { command: 'a', acp: ['a'] },
    plain: { command: 'a', models: {} },
  };
  assert.deepEqual(
    runnerProblems({ ...DEFAULT_CONFIG, runner: 'copilot', fallback: 'ollama', runners }).map(({ message }) => message),
    [
      'ollama is a provider of models, and not a runner.',
      'The runner none names no program.',
      'The runner both has both "command" and "acp".',
      'A runner with a "command" has no use for "models".',
    ],
  );
});
