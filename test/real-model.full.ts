// npm run test:model -- --url <a llama.cpp server on loopback> [--triage <how many>] [--fixes <how many>] [--api <one>] [--seconds <for an attempt>]
// It measures, and asserts only what must hold however weak the model is. docs/tested.md says how to start the server.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { parseArgs } from 'node:util';
import { loadCatalog } from '../src/catalog/load-catalog.ts';
import { routeByKeywords } from '../src/core/catalog/routes.ts';
import { isLoopback } from '../src/platform/network/hosts.ts';
import { packageFile } from '../src/platform/package-files.ts';
import { layoutOf } from '../src/store/layout.ts';
import { BUGS, REQUESTS } from './real-model/requests.ts';
import { rig, task } from './support/rig.ts';

const { values: flags } = parseArgs({
  options: {
    url: { type: 'string' },
    api: { type: 'string', multiple: true, default: ['openai', 'anthropic'] },
    triage: { type: 'string', default: String(REQUESTS.length) },
    fixes: { type: 'string', default: String(BUGS.length) },
    seconds: { type: 'string', default: '600' },
  },
});
assert.ok(isLoopback(flags.url ?? ''), 'Give the address of a model server on this machine, as --url.');

const EXAMPLE = Object.fromEntries(
  readdirSync(packageFile('example'), { recursive: true })
    .filter((file) => statSync(packageFile('example', file)).isFile() && !/^(\.state|project_overview)/.test(file))
    .map((file) => [file, readFileSync(packageFile('example', file), 'utf8')]),
);
/** The formats take turns. The server renders both to the same prompt, so they share its cache. */
const apiAt = (index) => flags.api[index % flags.api.length];
/** Spreads a sample over the whole list. */
const some = (all, count) => all.filter((_, at) => (at * Number(count)) % all.length < Number(count));

function onExample(t, api, { files, ...options } = {}) {
  const config = {
    runner: 'anthropic',
    provider: 'llama-cpp',
    providers: { 'llama-cpp': { url: flags.url, api } },
    models: { cheap: 'local', standard: 'local', smart: 'local' },
    checks: { test: 'node --test' },
    unproven: 'ask',
    retry: { times: 0 },
    timeouts: { attempt_seconds: Number(flags.seconds) },
    ...options.config,
  };
  // No sandbox is certain to be there, so the model gets no shell.
  const coder = readFileSync(packageFile('modes', 'coder-monk.md'), 'utf8').replace('shell: true', 'shell: false');
  return rig(t, { ...options, config, files: { ...EXAMPLE, '.state/modes/coder-monk.md': coder, ...files } });
}

test('doctor --live, in each format', async (t) => {
  for (const api of flags.api) {
    const project = await onExample(t, api);
    const { code, stdout } = await project.start('doctor', '--live', '--skip-checks').exited;
    assert.ok(code === 0 || code === 1, stdout);
    console.log(`${api}: ${stdout.match(/^. model .*/gm).join('\n')}`);
  }
});

test('triage, beside the keyword rules', async (t) => {
  const rows = [];
  const catalog = loadCatalog(layoutOf((await onExample(t, apiAt(0))).root)).value;
  const byKeywords = REQUESTS.filter(({ route, text }) => routeByKeywords(catalog, text) === route);
  console.log(`Keywords route ${byKeywords.length} of all ${REQUESTS.length} rightly.`);
  for (const [index, { route, text }] of some(REQUESTS, flags.triage).entries()) {
    const project = await onExample(t, apiAt(index), { config: { autonomy: 'manual' } });
    const startedAt = Date.now();
    const run = project.start('run', text, '--json');
    const triaged = await run.events.until({ type: 'triaged' });
    await run.kill('SIGINT');
    const row = {
      route,
      model: triaged.decided_by === 'model' ? triaged.route : undefined,
      keywords: routeByKeywords(catalog, text),
      taken: triaged.route,
    };
    rows.push(row);
    const seconds = Math.round((Date.now() - startedAt) / 1000);
    console.log(JSON.stringify({ text, api: apiAt(index), ...row, reason: triaged.reason, seconds }));
  }
  const right = (key) => rows.filter((row) => row[key] === row.route).length;
  console.log(
    `Of ${rows.length}, the model routed ${rows.filter(({ model }) => model).length}, and ${right('model')} rightly.`,
    `Keywords alone: ${right('keywords')}. The model and then keywords: ${right('taken')}.`,
  );
});

test('one-line fixes: no broken change lands', async (t) => {
  let landed = 0;
  const bugs = some(BUGS, flags.fixes);
  for (const [index, { file, right, wrong, request }] of bugs.entries()) {
    const files = { [file]: EXAMPLE[file].replace(right, wrong) };
    const project = await onExample(t, apiAt(index), {
      git: true,
      files,
      tasks: [task('fix', { description: request })],
    });
    // The tests are the example's own, whatever the model did to them.
    const passes = () => {
      project.write(Object.fromEntries(Object.entries(EXAMPLE).filter(([name]) => name.startsWith('test'))));
      return spawnSync(process.execPath, ['--test'], { cwd: project.root, env: project.env }).status === 0;
    };
    assert.ok(!passes(), `The bug breaks no test: ${request}`);
    const base = project.git('rev-parse', 'HEAD');
    const startedAt = Date.now();
    const { code, events, stdout } = await project.start('run', '--json').exited;
    const changed = project.git('diff', '--name-only', base, 'HEAD', '--', ':!.state', ':!project_overview.json');
    const { status, progress } = project.task('fix');
    const isFixed = passes();
    const seconds = Math.round((Date.now() - startedAt) / 1000);
    const steps = events.where({ type: 'activity' }).flatMap(({ text }) => (text === 'thinking' ? [] : text));
    console.log(
      JSON.stringify({
        request,
        api: apiAt(index),
        status,
        changed,
        isFixed,
        error: progress?.error ?? progress?.stage,
        steps,
        seconds,
      }),
    );
    assert.ok([0, 1, 3].includes(code), stdout);
    assert.ok(isFixed || !changed, `A broken change landed: ${request}`);
    assert.ok(isFixed || status !== 'Done', `A false Done: ${request}`);
    if (changed) landed++;
  }
  console.log(`${landed} of ${bugs.length} landed.`);
});
