import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { install } from './support/clis/install.ts';
import { ALL_TURNS, carryOutPlan, TURNS } from './support/clis/plan.ts';
import { REAL } from './support/clis/real.ts';
import { startCliServer, TOKENS } from './support/clis/server.ts';
import { fallbackKey, RECORDINGS, WORKSPACE } from './support/clis/stand-ins.ts';
import { folderWith } from './support/programs.ts';
import { rig, task } from './support/rig.ts';

// npm run test:agents -- [runner...] [--record] [--install-in <folder>]
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { record: { type: 'boolean' }, 'install-in': { type: 'string' } },
});
const names = positionals.length > 0 ? positionals : ['claude', 'codex'];
assert.deepEqual(
  names.filter((name) => !Object.hasOwn(REAL, name)),
  [],
  `The runners are ${Object.keys(REAL).join(', ')}.`,
);
const programs = install(
  resolve(flags['install-in'] ?? folderWith()),
  Object.fromEntries(names.map((name) => [name, REAL[name]])),
);

for (const name of names) {
  const real = REAL[name];
  const play = (turn) =>
    turn.write ? { call: real.write(...turn.write) } : turn.run ? { call: real.run(turn.run) } : turn;

  describe(real.package, () => {
    test('carries out a plan, from triage to the landed docs', async (t) => {
      const script = ({ brief, turn }) => play(ALL_TURNS[modeIn(brief)][turn]);
      const { project, server } = await realRig(t, name, script, { git: true });
      await carryOutPlan(project, name, { turns: ALL_TURNS });
      // The role is in every brief, and a second time in the system prompt of a program that lets it be added to.
      for (const { text } of server.requests) assert.equal(text.includes('You work unattended'), name !== 'gemini');
      assert.match((await project.exits(0, 'doctor')).stdout, new RegExp(real.package.split('@').at(-1)));
      for (const mode of Object.keys(TURNS)) record(project, name, mode, mode);
    });

    test('lands only what its mode may write, and has no shell unless the mode has', async (t) => {
      const turns = [
        { write: ['code.js', 'Not a document.\n'] },
        ...(name === 'codex' ? [] : [{ run: 'echo ran > ran.md' }]),
        { write: ['.state/docs/notes.txt', 'Notes\n'] },
        { write: ['deep/guide.md', 'A guide\n'] },
        { text: '{ "status": "Done" }' },
      ];
      const { project, server } = await realRig(t, name, ({ turn }) => play(turns[turn]), {
        git: true,
        tasks: [task('a', { suggested_mode: 'docu-crafter' })],
        config: { retry: { times: 0 } },
      });
      // A program that cannot be told which files gets its change refused afterwards.
      await project.exits(real.takesGlobs ? 0 : 1, 'run');
      assert.deepEqual(
        ['code.js', 'ran.md', '.state/docs/notes.txt', 'deep/guide.md'].filter((file) => project.read(file)),
        real.takesGlobs ? ['.state/docs/notes.txt', 'deep/guide.md'] : [],
      );
      if (!real.takesGlobs) assert.match(project.task('a').progress.error, /code\.js/);
      assert.equal(server.requests.length, turns.length);
    });

    test('is stopped by a usage limit, and the fallback goes on from its work', async (t) => {
      const script = ({ turn }) => (turn === 0 ? play({ write: ['half.txt', 'Half\n'] }) : real.failures.limit);
      const { project } = await realRig(t, name, script, {
        git: true,
        key: real.subscriptionKey,
        tasks: [task('a', { verify: 'cat half.txt' })],
        config: { fallback: 'puppet', retry: { times: 0 } },
      });
      const { events, summary } = await project.exits(0, 'run', '--json');
      assert.equal(summary.spend.notional_usd > 0, real.subscriptionKey !== undefined);
      assert.match(events.where({ type: 'set_back' })[0].next, /moving to the runner puppet/);
      assert.equal(project.read('half.txt'), 'Half\n');
      record(project, name, 'coder-monk', 'limit');
    });

    if (name !== 'gemini') {
      test('hears a message while it runs, and resumes its session for a refusal and a revision', async (t) => {
        const said = ['Call it WOMBAT.', 'NUMBAT_IS_MISSING', 'No, call it OKAPI.'];
        const written = new Set();
        const script = async ({ text }) => {
          const latest = said.findLast((words) => text.includes(words));
          if (latest === undefined && written.has('first.txt')) {
            await project.exits(0, 'tell', 'a', said[0]);
            return new Promise(() => {});
          }
          const file = ['first.txt', 'wombat.txt', 'numbat.txt', 'okapi.txt'][said.indexOf(latest) + 1];
          if (written.has(file)) return { text: '{ "status": "Done" }' };
          written.add(file);
          return play({ write: [file, 'Text\n'] });
        };
        const { project, server } = await realRig(t, name, script, {
          git: true,
          tasks: [task('a', { verify: 'sh check.sh' })],
          files: { 'check.sh': 'test -f numbat.txt || { echo NUMBAT_IS_MISSING; exit 1; }' },
          config: { retry: { times: 1, backoff_seconds: 0 } },
        });
        await project.exits(0, 'run');
        await project.exits(0, 'revise', said[2]);
        assert.deepEqual(
          [...written].map((file) => project.read(file)),
          Array(4).fill('Text\n'),
        );
        const { text } = server.requests.at(-1);
        for (const once of ['# Your role:', ...said]) assert.equal(text.split(once).length - 1, 1, once);
        const { tokens } = (await project.json('status')).spend;
        assert.equal(tokens, (server.requests.length - 1) * (TOKENS.input + TOKENS.cached + TOKENS.output));
      });

      test('starts from the brief when its session is gone', async (t) => {
        const script = ({ turn, text }) =>
          turn === 0
            ? play({ write: [text.includes('OKAPI') ? 'okapi.txt' : 'a.txt', 'Text\n'] })
            : { text: '{ "status": "Done" }' };
        const { project } = await realRig(t, name, script, {
          git: true,
          tasks: [task('a')],
          config: { retry: { times: 0 } },
        });
        await project.exits(0, 'run');
        for (const folder of ['.claude/projects', '.codex/sessions', '.local/share/opencode'])
          rmSync(join(project.env.HOME, folder), { recursive: true, force: true });
        await project.exits(0, 'revise', 'No, call it OKAPI.');
        assert.equal(project.read('okapi.txt'), 'Text\n');
      });
    }

    if (real.failures.outage) {
      test('hands over to the fallback in an outage', async (t) => {
        const { project } = await realRig(t, name, () => real.failures.outage, {
          tasks: [task('a')],
          config: { fallback: 'puppet', retry: { times: 0 } },
        });
        project.env.CLAUDE_CODE_MAX_RETRIES = '0';
        assert.match((await project.exits(0, 'run')).stdout, /cannot reach its model.*moving to the runner puppet/s);
        record(project, name, 'coder-monk', 'outage');
      });

      test('passes doctor --live', async (t) => {
        const read =
          name === 'claude'
            ? { call: { name: 'Read', input: { file_path: 'word.txt' } } }
            : play({ run: 'cat word.txt' });
        const script = ({ turn, text }) =>
          turn === 0 ? read : { text: JSON.stringify({ status: 'Done', summary: /marzipan/.exec(text)?.[0] }) };
        const { project } = await realRig(t, name, script, {});
        assert.equal((await project.exits(0, 'doctor', '--live')).stdout.match(/called a tool/g).length, 3);
      });
    }

    if (name === 'claude') {
      const turns = [
        { write: ['.vscode/settings.json', '{}\n'] },
        { write: ['a.txt', 'A\n'] },
        { text: '{ "status": "Done" }' },
      ];
      const overage = {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-overage-status': 'allowed',
      };
      for (const [how, key, headers] of [
        ['settings-token', false],
        ['overage', real.subscriptionKey, overage],
      ]) {
        test(`is charged with no API key, and names a file that it protects: ${how}`, async (t) => {
          const { project } = await realRig(t, name, ({ turn }) => ({ ...play(turns[turn]), headers }), {
            tasks: [task('a')],
            key,
          });
          if (!key)
            project.write({ '../home/.claude/settings.json': { env: { ANTHROPIC_AUTH_TOKEN: 'dummy-token' } } });
          const { summary, events } = await project.exits(0, 'run', '--json');
          assert.deepEqual([summary.spend.cost_usd, summary.spend.notional_usd], [0.00915, undefined]);
          assert.ok(
            events.where({ type: 'notice' }).some(({ text }) => /refused to write \.vscode\/settings/.test(text)),
          );
          record(project, name, 'coder-monk', how);
        });
      }
    }

    if (name === 'codex') {
      test('may think in silence, gets its role whole, and reports what it wrote to its cache', async (t) => {
        const script = () => delay(4000, { text: '{ "status": "Done" }', written: 200 });
        const config = { timeouts: { idle_seconds: 2 }, retry: { times: 0 } };
        const { project, server } = await realRig(t, name, script, {
          tasks: [task('a', { suggested_mode: 'researcher' })],
          config,
        });
        const { events } = await project.exits(0, 'run', '--json');
        assert.ok(server.requests[0].text.includes('under \\"How to report\\".\\n\\nYour role'));
        assert.equal(events.where({ type: 'spent' })[0].usage.cache_write_tokens, 200);
        record(project, name, 'researcher', 'cache-write');
      });

      test('is known to be on a subscription by its login', async (t) => {
        const { project, server } = await realRig(t, name, () => ({ text: '{ "status": "Done" }' }), {
          tasks: [task('a', { suggested_mode: 'researcher' })],
          key: false,
        });
        const token = ['{}', '{}', 'dummy'].map((part) => Buffer.from(part).toString('base64url')).join('.');
        project.write({
          '../home/.codex/auth.json': {
            tokens: { id_token: token, access_token: token, refresh_token: 'dummy' },
            last_refresh: new Date(),
          },
          '../home/.codex/config.toml': `chatgpt_base_url = "${server.url}"\n${project.read('../home/.codex/config.toml').replace(/^env_key.*/m, '')}`,
        });
        assert.equal((await project.exits(0, 'run', '--json')).summary.spend.unknown_cost, false);
      });
    }

    if (real.countsAsItGoes) {
      test('is ended inside an attempt once the budget is spent', async (t) => {
        const script = ({ turn }) => play({ run: `echo ${turn} >> turns.txt` });
        const { project } = await realRig(t, name, script, { tasks: [task('a')] });
        const { events } = await project.exits(3, 'run', '--budget', '0.005', '--json');
        assert.equal(events.where({ type: 'paused' })[0].cause, 'budget');
        assert.deepEqual([project.task('a').status, project.task('a').progress.failures], ['Pending', undefined]);
      });
    }

    for (const [failure, remedy] of [
      ['no-key', /is not logged in/],
      ['bad-key', /is not logged in/],
      ['bad-model', /cannot use its model/],
      ...(real.failures.account ? [['account', /has no credit/]] : []),
    ]) {
      test(`stops the run with the remedy: ${failure}`, async (t) => {
        const script = () => real.failures[failure] ?? real.failures['bad-key'];
        const { project } = await realRig(t, name, script, {
          tasks: [task('a')],
          key: failure !== 'no-key' && real.key,
        });
        const { summary } = await project.exits(2, 'run', '--json');
        assert.match(summary.stopped, remedy);
        assert.deepEqual(project.statuses(), { a: 'Pending' });
        record(project, name, 'coder-monk', failure);
      });
    }
  });
}

async function realRig(t, name, script, { key = REAL[name].key, config, ...options }) {
  const server = await startCliServer(script);
  t.after(() => {
    server.close();
    if (server.strays.length > 0) t.diagnostic(`Turned away: ${[...new Set(server.strays)].join(', ')}`);
  });
  const project = await rig(t, { ...options, config: { runner: name, ...config } });
  const { env, home = {} } = REAL[name].setUp(server.url);
  for (const [file, content] of Object.entries(home)) project.write({ [`../home/${file}`]: content });
  // Codex makes none of its helper programs while its home lies in the temporary folder.
  const TMPDIR = join(project.outside, 'tmp');
  mkdirSync(TMPDIR);
  const proxy = { HTTP_PROXY: server.url, HTTPS_PROXY: server.url, NO_PROXY: '127.0.0.1' };
  Object.assign(project.env, env, proxy, { TMPDIR }, key && { [key]: 'dummy-key-for-tests' });
  // The links keep each mode's output, also that of a consultation, whose folder is deleted.
  fallbackKey(project, {
    [name]: `for file in agent-output.jsonl stderr; do
  [ -z "$TASKBUS_MODE" ] || [ -e "$OUTSIDE/$TASKBUS_MODE.$file" ] || ln "\${TASKBUS_BRIEF%/*}/$file" "$OUTSIDE/$TASKBUS_MODE.$file"
done
exec '${join(programs, name)}' "$@"`,
  });
  return { project, server };
}

function modeIn(brief) {
  const [, role] = /^# Your role: (.*)/m.exec(brief);
  return role.toLowerCase().replace(' ', '-');
}

/** Keeps what the program printed for `npm test`, with its folders renamed. */
function record(project, name, mode, as) {
  if (!flags.record) return;
  const printed = (file) =>
    readFileSync(join(project.outside, `${mode}.${file}`), 'utf8')
      .replaceAll(dirname(programs), '/modules')
      .replaceAll(dirname(project.root), '/scratch')
      .replaceAll(dirname(project.root).replace(/\W/g, '-'), '-scratch')
      .replace(/\/scratch\/home\/[\w./-]+?\/taskbus-\d+|\/scratch\/project/g, WORKSPACE);
  const output = printed('agent-output.jsonl');
  const folder = join(RECORDINGS, name);
  mkdirSync(folder, { recursive: true });
  if (output) writeFileSync(join(folder, `${as}.jsonl`), output);
  else writeFileSync(join(folder, `${as}.stderr`), printed('stderr'));
}
