import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { fallbackKey } from '../support/clis/stand-ins.ts';
import { eventually } from '../support/programs.ts';
import { rig, task } from '../support/rig.ts';

/** Knows its version, and is logged in once there is a file that says so. */
const agent = (name) => `echo "${name} $*" >> "$OUTSIDE/called"
if [ "$1" = --version ]; then echo "${name}-cli 1.2.3"; else [ -e "$OUTSIDE/login" ]; fi`;

test('init picks an agent CLI that is there without starting it, unless there is a key', async (t) => {
  const project = await rig(t);
  fallbackKey(project, { codex: agent('codex'), opencode: agent('opencode') });
  const init = () => {
    rmSync(project.path('.state/config.yaml'));
    return project.json('init');
  };
  assert.equal((await init()).detected.runner, 'codex');
  assert.match(project.read('.state/config.yaml'), /^runner: codex$/m);
  rmSync(project.path('../outside/bin/codex'));
  project.write({ '../outside/bin/gemini': '#!/bin/sh\n' });
  assert.equal((await init()).detected.runner, 'opencode', 'Gemini CLI serves no individual accounts.');
  project.env.ANTHROPIC_API_KEY = 'dummy-key-for-tests';
  assert.equal((await init()).detected.runner, undefined);
  assert.doesNotMatch(project.read('.state/config.yaml'), /^runner:/m);
  assert.equal(project.read('../outside/called'), undefined);
});

test('doctor names each fault with its remedy, and starts only the runners that the project names', async (t) => {
  const project = await rig(t, {
    tasks: [task('a', { runner: 'anthropic' }), task('b', { runner: 'mine' })],
    config: {
      runner: 'codex',
      fallback: 'gemini',
      runners: { mine: { command: ['./mine'] } },
      providers: { ollama: { endpoint: 'http://127.0.0.1:1' } },
      checks: { test: 'echo 1 failed; exit 1', lint: 'no-such-linter', audit: { run: 'exit 1', on_demand: true } },
    },
  });
  fallbackKey(project, { claude: agent('claude'), codex: agent('codex') });
  const { stdout } = await project.exits(1, 'doctor');
  for (const finding of [
    /^! files .*config\.yaml:\d+.*"endpoint" is not a known key.*\n +The keys here are url/m,
    /^! git .*no git repository.*\n +Run `git init`/m,
    /^✓ runner +codex: Codex 1\.2\.3 at /m,
    /^! key +Codex is not logged in\.\n +Run `codex login`/m,
    /^✗ runner .*no "gemini" on the PATH\. Install it/m,
    /^✗ key .*ANTHROPIC_API_KEY is not set.*\n.*use Claude Code, which is installed/m,
    /^✗ runner +mine: there is no program "\.\/mine"/m,
    /^! checks +test fails.*\n.*\n +1 failed/m,
    /^✗ checks +lint needs a program that is not there/m,
    /^✓ checks +audit was not run/m,
  ])
    assert.match(stdout, finding);
  assert.equal(project.read('../outside/called'), 'codex --version\ncodex login status\n');

  project.write({
    '../outside/login': '',
    '.state/config.yaml': project.read('.state/config.yaml').replace('endpoint', 'url'),
    '../outside/bin/gemini': `#!/bin/sh\n${agent('gemini')}`,
    mine: '#!/bin/sh\n',
    '.state/config.local.yaml': { checks: { test: 'true', lint: 'true' } },
  });
  Object.assign(project.env, { ANTHROPIC_API_KEY: 'dummy-key-for-tests', GEMINI_API_KEY: 'dummy-key-for-tests' });
  project.startGit();
  await project.exits(0, 'init');
  const report = await project.json('doctor');
  assert.deepEqual([report.ok, report.findings.filter(({ state }) => state !== 'ok')], [true, []]);
  assert.doesNotMatch(JSON.stringify(report), /dummy-key/);

  project.write({ '.state/config.local.yaml': 'runner: [' });
  assert.match((await project.exits(1, 'doctor')).stdout, /^✗ files .*\n +Run `taskbus check`/m);
});

test('Ctrl-C ends the check that doctor runs, and leaves no folder behind', async (t) => {
  const checks = { test: 'echo "$$ $PWD" > "$OUTSIDE/check"; exec sleep 600' };
  const project = await rig(t, { git: true, config: { checks } });
  const doctor = project.start('doctor');
  const [, pid = '', folder = ''] = await eventually(() =>
    /^(\d+) (.+)\n/.exec(project.read('../outside/check') ?? ''),
  );
  const { code, stdout } = await doctor.kill('SIGINT');
  assert.deepEqual([code, existsSync(folder)], [130, false]);
  assert.doesNotMatch(stdout, /test fails/);
  assert.throws(() => process.kill(Number(pid), 0), { code: 'ESRCH' });
});
