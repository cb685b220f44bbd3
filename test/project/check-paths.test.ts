import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadCatalog } from '../../src/catalog/load-catalog.ts';
import { appliesTo } from '../../src/checks/check-runs.ts';
import { detectCommands } from '../../src/features/setup/detect/detect-commands.ts';
import { initProject } from '../../src/features/setup/init.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { gitIn, newRepository } from '../support/git-project.ts';
import { accepted } from '../support/parsed.ts';

const manifest = (test) => JSON.stringify({ scripts: { test } });
const WEB = { 'web/package.json': manifest('node --test'), 'web/a.ts': '// It calls the api.', 'web/b.tsx': '' };
const API = { 'api/go.mod': 'module example.com/service\n', 'api/main.go': '', 'api/main_test.go': '' };
const FOR_API = ['!web/**/*.ts', '!web/**/*.tsx'];

async function pathsIn(root) {
  const { checks } = await detectCommands(root, () => true);
  return Object.fromEntries(checks.flatMap(({ name, paths }) => (name.startsWith('test') ? [[name, paths]] : [])));
}

test("init has a folder's checks skipped only for a change to another language's source beside it", async () => {
  const root = newRepository({ ...WEB, ...API, 'web/README.md': 'First: cd ../api' });
  assert.deepEqual(await pathsIn(root), { 'test-api': FOR_API, 'test-web': ['!api/**/*.go'] });
});

test('the config that init writes runs the checks for any other file', async () => {
  const root = newRepository({ ...WEB, ...API });
  await initProject(root);
  const { checks } = accepted(loadCatalog(layoutOf(root))).config;
  const check = checks.find(({ run }) => run.startsWith('cd web'));
  const runsFor = (...changed) => appliesTo(check, { changed });
  assert.deepEqual(
    [runsFor('api/x/y.go'), runsFor('api/y.go', 'web/a.ts'), runsFor('api/openapi.json'), runsFor('Makefile')],
    [false, true, true, true],
  );
});

test('a folder that may reach into the other gets no paths', async () => {
  for (const files of [
    { 'web/package.json': manifest('cd ../api && go build && cd ../web && node --test') },
    { 'web/e2e/start.ts': "spawn('go', ['run', '.'], { cwd: join(top, 'api') })" },
    { 'web/e2e/start.ts': 'const server = `api/main.go`' },
    { 'web/start.sh': 'cd .. && python api/gen.py' },
    { 'web/start.sh': 'go run "$ROOT/api"' },
    { 'scripts/backend.sh': 'cd api\ngo run .' },
    { 'compose.yaml': 'services: { back: { build: api } }' },
    { '.github/scripts/backend.sh': 'cd ../../api' },
    { 'scripts/backend.sh': 'SERVICE=api; cd "../$SERVICE"' },
    { 'web/start.cmd': 'cd ..\\api\r\n' },
  ])
    assert.deepEqual(await pathsIn(newRepository({ ...WEB, ...API, ...files })), {
      'test-api': FOR_API,
      'test-web': undefined,
    });

  const linked = newRepository({ ...WEB, ...API });
  symlinkSync('../api', join(linked, 'web/server'));
  gitIn(linked, 'add', '-A');
  assert.equal((await pathsIn(linked))['test-web'], undefined);
});

test('nor does a language with a second folder, or one at the top', async () => {
  const twice = { ...WEB, ...API, 'client/package.json': manifest('node --test'), 'client/a.js': '' };
  assert.equal((await pathsIn(newRepository(twice)))['test-web'], undefined);
  const atTop = { ...WEB, 'go.mod': API['api/go.mod'], 'main.go': '', 'main_test.go': '' };
  assert.deepEqual(await pathsIn(newRepository(atTop)), { test: undefined, 'test-web': undefined });
});
