import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { test } from 'node:test';
import { packageFile } from '../src/platform/package-files.ts';

/** Each part imports only those above it. Biome refuses cycles among files. */
const ORDER = `generated base core/catalog core/plan core/question core/report core/engine platform formats store
  catalog checks git workspaces knowledge brief agent runners attempts questions coordinator project features app.ts
  demo mcp web cli index.ts`.split(/\s+/);
const ENGINE_ENTRIES = /^core\/engine\/(decide|state|events|queries)\.ts$/;
const MOST_FILES = 22;
const PURE_PACKAGES = ['node:crypto', 'node:path', 'diff', 'fastest-levenshtein', 'picomatch'];
const IMPURITY =
  /Date\.now|new Date\(\)|Math\.random|random(UUID|Bytes|Int)|\b(process|console|performance)\.[a-z]|\b(set(Timeout|Interval|Immediate)|fetch)\(|\bawait\b/;

const sources = readdirSync(packageFile('src'), { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => /\.tsx?$/.test(file) && !file.startsWith('generated/'))
  .map((file) => ({ file, folder: file.split('/')[0], text: readFileSync(packageFile('src', file), 'utf8') }));
const imports = sources.flatMap(({ file, folder, text }) =>
  specifiersIn(text).map((specifier) => ({
    file,
    folder,
    specifier,
    target: specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : undefined,
    said: `${file} imports ${specifier}`,
  })),
);
const partOf = (file) => ORDER.find((part) => `${file}/`.startsWith(`${part}/`));

test('each part imports only those above it', () => {
  const unplaced = sources.map(({ file }) => file).filter((file) => !partOf(file));
  assert.deepEqual(unplaced, [], 'Give each new folder its place in ORDER.');
  assert.ok(imports.some(({ folder, target }) => folder === 'coordinator' && partOf(target) === 'core/engine'));
  const placeOf = (file) => ORDER.indexOf(partOf(file));
  assert.deepEqual(
    offences(({ file, target }) => placeOf(target) > placeOf(file)),
    [],
  );
});

test('no feature imports another', () => {
  const featureOf = (file) => /^features\/([^/]+)\//.exec(file ?? '')?.[1];
  const amongFeatures = imports.filter(({ file, target }) => featureOf(file) && featureOf(target));
  assert.ok(amongFeatures.length > 0);
  assert.deepEqual(
    amongFeatures.filter(({ file, target }) => featureOf(file) !== featureOf(target)).map(({ said }) => said),
    [],
  );
});

test('the list of features loads none of them but what describes the queue runner', () => {
  const loaded = new Set(['app.ts']);
  for (const file of loaded) for (const target of loadedBy(file)) loaded.add(target);
  assert.deepEqual(
    [...loaded].filter((file) => file.startsWith('features/')),
    ['features/workers/queue-runner.ts', 'features/workers/requirements.ts'],
  );
});

test('the engine is used through decide, its state, its events and its queries', () => {
  assert.deepEqual(
    offences(
      ({ file, target }) =>
        partOf(target) === 'core/engine' && partOf(file) !== 'core/engine' && !ENGINE_ENTRIES.test(target),
    ),
    [],
  );
});

test(`no folder holds more than ${MOST_FILES} files`, () => {
  const folders = sources.map(({ file }) => posix.dirname(file));
  assert.deepEqual(
    [...new Set(folders)].filter((folder) => folders.filter((other) => other === folder).length > MOST_FILES),
    [],
  );
});

test('base and core do no I/O, read no clock and throw no dice', () => {
  const isPure = ({ folder }) => folder === 'base' || folder === 'core';
  assert.deepEqual(
    offences((one) => isPure(one) && !one.target && !PURE_PACKAGES.includes(one.specifier)),
    [],
  );
  const core = sources.filter(isPure);
  assert.ok(core.length > 0);
  const withoutComments = (text) => text.replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, '');
  assert.deepEqual(
    core.flatMap(({ file, text }) => withoutComments(text).match(IMPURITY)?.[0].concat(` in ${file}`) ?? []),
    [],
  );
});

test('only platform/ asks which operating system this is', () => {
  const asks = /\bprocess\.platform\b|'(win32|darwin)'|\{[^}]*\b(platform|type)[, ]*\} from 'node:(os|process)'/;
  const folders = sources
    .filter(({ text }) => asks.test(text))
    .map(({ file, folder }) => (folder === 'platform' ? folder : file));
  assert.deepEqual([...new Set(folders)], ['platform']);
});

test('only the agent loads the SDK, in the source and in the build', () => {
  assert.deepEqual(
    offences(({ folder, specifier }) => folder !== 'agent' && specifier.startsWith('@anthropic-ai/sdk')),
    [],
  );
  const loadsSdk = (entry) => bundleOf(entry).some((text) => text.includes('X-Stainless-Lang'));
  assert.deepEqual(['agent.js', 'cli/main.js', 'cli/index.js'].filter(loadsSdk), ['agent.js']);
  assert.ok(bundleOf('cli/main.js').some((text) => text.includes('function coordinate(')));
});

test("only its own process loads the Agent Client Protocol's SDK", () => {
  const loadsSdk = (entry) => bundleOf(entry).some((text) => text.includes('session/request_permission'));
  assert.deepEqual(['acp.js', 'relay.js', 'cli/main.js', 'cli/index.js'].filter(loadsSdk), ['acp.js']);
});

test('only the queue loads BullMQ and ioredis, and no other command does', () => {
  const isRedis = ({ specifier }) => ['bullmq', 'ioredis'].includes(specifier);
  assert.deepEqual(
    offences((one) => isRedis(one) && !one.said.startsWith('features/workers/')),
    [],
  );
  const loading = sources
    .filter(({ text }) => /^import (?!type).* from '(bullmq|ioredis)'/m.test(text))
    .map(({ file }) => file);
  const reached = new Set(loading);
  for (const file of reached)
    for (const { file: importer } of sources) if (loadedBy(importer).includes(file)) reached.add(importer);
  assert.ok(reached.has('features/workers/client/daemon-main.ts'));
  assert.deepEqual(
    [...reached].filter((file) => !file.startsWith('features/workers/')),
    [],
  );
});

function offences(offends) {
  return imports.filter(offends).map(({ said }) => said);
}

/** The source files that a file imports at once, and not on demand or for their types alone. */
function loadedBy(importer) {
  const { text = '' } = sources.find(({ file }) => file === importer) ?? {};
  const found = text.matchAll(/^import (?!type)[^;]*? from '(\..+?)'/gm);
  return [...found].map(([, specifier]) => posix.join(posix.dirname(importer), specifier));
}

function specifiersIn(text) {
  const found = text.matchAll(
    /^(?:import|export)\b[^;'"`]*?\bfrom ['"](.+?)['"]|(?:^import |\bimport\()['"](.+?)['"]/gm,
  );
  return [...found].map(([, named, bare]) => named ?? bare);
}

/** The text of every chunk that an entry can load, at once or on demand. */
function bundleOf(entry) {
  const chunks = new Set([entry]);
  const texts = [];
  for (const chunk of chunks) {
    texts.push(readFileSync(packageFile('dist', chunk), 'utf8'));
    for (const name of texts.at(-1).match(/(?<="\.\/)[\w-]+-\w{8}\.js(?=")/g) ?? []) {
      const file = posix.join(posix.dirname(entry), name);
      // The build joins the everyday chunks into main.js.
      chunks.add(existsSync(packageFile('dist', file)) ? file : 'cli/main.js');
    }
  }
  return texts;
}
