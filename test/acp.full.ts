import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, test } from 'node:test';
import { parseArgs } from 'node:util';
import { READY_ACP_AGENTS } from '../src/catalog/acp-agents.ts';
import { install } from './support/clis/install.ts';
import { ALL_TURNS, carryOutPlan } from './support/clis/plan.ts';
import { REAL } from './support/clis/real.ts';
import { startCliServer, TOKENS } from './support/clis/server.ts';
import { fallbackKey } from './support/clis/stand-ins.ts';
import { folderWith } from './support/programs.ts';
import { rig, task } from './support/rig.ts';

const DONE = { text: '{ "status": "Done" }' };
const lastIn = (text, pattern) => [...text.matchAll(pattern)].at(-1)[1];
const inQwen = (path, text) => join(lastIn(text, /working in the directory: (.*?)\\n/g), path);
const KEY = 'dummy-key-for-tests';

/** As in real.ts, by ready name. `tokens` says of which calls an agent reports them. */
const AGENTS = {
  'opencode-acp': { ...REAL.opencode, tokens: 'some', model: 'anthropic/claude-opus-5-5' },
  kilo: {
    ...REAL.opencode,
    package: '@kilocode/cli@7.7.7',
    postinstall: undefined,
    tokens: 'some',
    setUp(url) {
      const renamed = Object.entries(REAL.opencode.setUp(url).env).map(([key, value]) => [
        key.replace('OPENCODE', 'KILO'),
        value.replace('sonnet-5-5', 'sonnet-5'),
      ]);
      return { env: { ...Object.fromEntries(renamed), KILO_TELEMETRY_LEVEL: 'off' } };
    },
  },
  copilot: {
    package: '@github/copilot@1.0.102',
    tokens: 'some',
    key: 'COPILOT_PROVIDER_API_KEY',
    setUp: (url) => ({
      env: {
        COPILOT_OFFLINE: 'true',
        COPILOT_AUTO_UPDATE: 'false',
        COPILOT_PROVIDER_TYPE: 'anthropic',
        COPILOT_PROVIDER_BASE_URL: url,
        COPILOT_MODEL: 'claude-sonnet-5-5',
      },
    }),
    write: (path, file_text, text) => ({
      name: 'create',
      input: { path: join(lastIn(text, /Current working directory: (.*?)\\n/g), path), file_text },
    }),
    run: (command) => ({ name: 'bash', input: { command, description: 'Run it' } }),
  },
  qwen: {
    package: '@qwen-code/qwen-code@0.15.10',
    tokens: 'all',
    key: 'ANTHROPIC_API_KEY',
    setUp: (url) => ({
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_MODEL: 'claude-sonnet-5-5' },
      home: {
        '.qwen/settings.json': {
          security: { auth: { selectedType: 'anthropic' } },
          general: { enableAutoUpdate: false },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
        },
      },
    }),
    write: (path, content, text) => ({ name: 'write_file', input: { file_path: inQwen(path, text), content } }),
    read: (path, text) => ({ name: 'read_file', input: { file_path: inQwen(path, text) } }),
    run: (command) => ({ name: 'run_shell_command', input: { command, is_background: false } }),
  },
};

// npm run test:acp -- [runner...] [--install-in <folder>]
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { 'install-in': { type: 'string' } },
});
const names = positionals.length > 0 ? positionals : ['opencode-acp', 'qwen'];
assert.deepEqual(
  names.filter((name) => !Object.hasOwn(AGENTS, name)),
  [],
  `The runners are ${Object.keys(AGENTS).join(', ')}.`,
);
const commandOf = (name) => READY_ACP_AGENTS[name].acp[0];
const programs = install(
  resolve(flags['install-in'] ?? folderWith()),
  Object.fromEntries(names.map((name) => [commandOf(name), AGENTS[name]])),
);

for (const name of names) {
  const real = AGENTS[name];

  describe(`${name}: ${real.package}`, () => {
    test('carries out a plan, from triage to the landed docs', async (t) => {
      const modeIn = (text) => /# Your role: (.*?)\\n/.exec(text)[1].toLowerCase().replace(' ', '-');
      const turns = ALL_TURNS;
      const { project, asked } = await realRig(t, name, ({ text, calls }) => turns[modeIn(text)][calls], { git: true });
      const { spend } = await carryOutPlan(project, name, { countsTokens: false });
      assert.equal(asked.length, Object.values(turns).flat().length);
      if (real.tokens === 'all')
        assert.equal(spend.tokens, asked.length * (TOKENS.input + TOKENS.cached + TOKENS.output));
      t.diagnostic(`${asked.length} calls were counted as ${spend.tokens} tokens and $${spend.cost_usd}.`);
      assert.equal(spend.unknown_cost, real.tokens === 'none');
      assert.match((await project.exits(0, 'doctor')).stdout, new RegExp(real.package.split('@').at(-1)));
    });

    test('is refused a forbidden file and a shell, and lands the rest', async (t) => {
      const turns = [
        { write: ['code.js', 'Not a document.\n'] },
        { run: 'echo ran > ran.md' },
        { write: ['kept.md', 'Changed\n'] },
        { write: ['guide.md', 'A guide\n'] },
        DONE,
      ];
      const { project, asked } = await realRig(t, name, ({ calls }) => turns[calls], {
        git: true,
        tasks: [task('a', { suggested_mode: 'docu-crafter', must_not_modify: ['kept.md'] })],
        config: { runners: { [name]: { models: { cheap: real.model, standard: real.model } } } },
      });
      await project.exits(0, 'run');
      assert.deepEqual(
        ['code.js', 'ran.md', 'kept.md', 'guide.md'].filter((file) => project.read(file)),
        ['guide.md'],
      );
      assert.equal(asked.length, turns.length);
      if (real.model) assert.equal(`anthropic/${asked[0].model}`, real.model);
    });

    test('hears a message while it runs, and goes on after a failed check and for a revision', async (t) => {
      const said = ['Call it WOMBAT.', 'NUMBAT_IS_MISSING', 'No, call it OKAPI.'];
      const written = new Set();
      const script = async ({ text }) => {
        const latest = said.findLast((words) => text.includes(words));
        if (latest === undefined && written.has('first.txt')) {
          await project.exits(0, 'tell', 'a', said[0]);
          return new Promise(() => {});
        }
        const file = ['first.txt', 'wombat.txt', 'numbat.txt', 'okapi.txt'][said.indexOf(latest) + 1];
        if (written.has(file)) return DONE;
        written.add(file);
        return { write: [file, 'Text\n'] };
      };
      const { project, asked } = await realRig(t, name, script, {
        git: true,
        tasks: [task('a', { verify: 'sh check.sh' })],
        files: { 'check.sh': 'test -f numbat.txt || { echo NUMBAT_IS_MISSING; exit 1; }' },
        config: { retry: { times: 1 } },
      });
      const { events } = await project.exits(0, 'run', '--json');
      assert.equal(events.where({ type: 'attempt_started' }).length, 2);
      await project.exits(0, 'revise', said[2]);
      assert.deepEqual(
        [...written].map((file) => project.read(file)),
        Array(4).fill('Text\n'),
      );
      for (const once of ['# Your role:', ...said]) assert.equal(asked.at(-1).text.split(once).length - 1, 1, once);
    });

    if (real.read)
      test('passes doctor --live', async (t) => {
        const script = ({ calls, text }) =>
          calls === 0
            ? { call: real.read('word.txt', text) }
            : { text: JSON.stringify({ status: 'Done', summary: /marzipan/.exec(text)?.[0] }) };
        const { project } = await realRig(t, name, script, {});
        assert.equal((await project.exits(0, 'doctor', '--live')).stdout.match(/called a tool/g).length, 3);
      });

    test('stops the run with the remedy when its key is refused', async (t) => {
      const { project } = await realRig(t, name, () => REAL.opencode.failures['bad-key'], { tasks: [task('a')] });
      assert.match((await project.exits(2, 'run', '--json')).summary.stopped, /is not logged in/);
      assert.deepEqual(project.statuses(), { a: 'Pending' });
    });
  });
}

/** `script` gets the request's `text`, and how many tool `calls` its history holds. */
async function realRig(t, name, script, { config, ...options }) {
  const real = AGENTS[name];
  const asked = [];
  const server = await startCliServer(async ({ text, tools, model }) => {
    if (tools.length === 0) return { text: 'A title for the session' };
    asked.push({ text, model });
    const turn = await script({ text, calls: text.split('"type":"tool_use"').length - 1 });
    return turn.write ? { call: real.write(...turn.write, text) } : turn.run ? { call: real.run(turn.run) } : turn;
  });
  t.after(() => {
    server.close();
    if (server.strays.length > 0) t.diagnostic(`Turned away: ${[...new Set(server.strays)].join(', ')}`);
  });
  const project = await rig(t, { ...options, config: { runner: name, retry: { times: 0 }, ...config } });
  const { env, home = {} } = real.setUp(server.url);
  for (const [file, content] of Object.entries(home)) project.write({ [`../home/${file}`]: content });
  const TMPDIR = join(project.outside, 'tmp');
  mkdirSync(TMPDIR);
  const proxy = { HTTP_PROXY: server.url, HTTPS_PROXY: server.url, NO_PROXY: '127.0.0.1' };
  Object.assign(project.env, env, proxy, { TMPDIR, [real.key]: KEY });
  fallbackKey(project, { [commandOf(name)]: `exec '${join(programs, commandOf(name))}' "$@"` });
  return { project, asked };
}
