import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { test } from 'node:test';
import { packageFile } from '../src/platform/package-files.ts';

/** Inmost first. A folder may import from its own layer and the ones before it. Biome refuses cycles among files. */
const LAYERS = [
  ['generated', 'core'],
  ['platform'],
  ['store', 'catalog', 'brief', 'checks', 'git', 'knowledge', 'runners', 'workspaces', 'interop', 'agent'],
  ['coordinator'],
  ['project'],
  ['demo'],
  ['cli', 'mcp', 'web', 'index.ts'],
];
const PURE_PACKAGES = ['node:crypto', 'diff', 'fastest-levenshtein', 'picomatch'];
const IMPURITY =
  /Date\.now|new Date\(\)|Math\.random|random(UUID|Bytes|Int)|\b(process|console|performance)\.[a-z]|\b(set(Timeout|Interval|Immediate)|fetch)\(|\bawait\b/;

const sources = readdirSync(packageFile('src'), { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => /\.tsx?$/.test(file) && !file.startsWith('generated/'))
  .map((file) => ({ file, folder: file.split('/')[0], text: readFileSync(packageFile('src', file), 'utf8') }));
const imports = sources.flatMap(({ file, folder, text }) =>
  specifiersIn(text).map((specifier) => ({
    folder,
    specifier,
    target: specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier).split('/')[0] : undefined,
    said: `${file} imports ${specifier}`,
  })),
);

test('imports point inward', () => {
  const layerOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));
  const unplaced = new Set(sources.map(({ folder }) => folder).filter((folder) => layerOf(folder) < 0));
  assert.deepEqual([...unplaced], [], 'Give each new folder its place in LAYERS.');
  assert.ok(imports.some(({ folder, target }) => folder === 'coordinator' && target === 'core'));
  assert.deepEqual(
    offences(({ folder, target }) => layerOf(target) > layerOf(folder)),
    [],
  );
});

test('core does no I/O, reads no clock and throws no dice', () => {
  assert.deepEqual(
    offences(({ folder, target, specifier }) => folder === 'core' && !target && !PURE_PACKAGES.includes(specifier)),
    [],
  );
  const core = sources.filter(({ folder }) => folder === 'core');
  assert.ok(core.length > 0);
  const withoutComments = (text) => text.replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, '');
  assert.deepEqual(
    core.flatMap(({ file, text }) => withoutComments(text).match(IMPURITY)?.[0].concat(` in ${file}`) ?? []),
    [],
  );
});

test('only the agent loads the SDK, in the source and in the build', () => {
  assert.deepEqual(
    offences(({ folder, specifier }) => folder !== 'agent' && specifier.startsWith('@anthropic-ai/sdk')),
    [],
  );
  const loadsSdk = (entry) => bundleOf(entry).some((text) => text.includes('X-Stainless-Lang'));
  assert.deepEqual(['agent.js', 'cli/main.js', 'index.js'].filter(loadsSdk), ['agent.js']);
  assert.ok(bundleOf('cli/main.js').some((text) => text.includes('function coordinate(')));
});

test('only the queue loads BullMQ and ioredis, and no other command does', () => {
  const isRedis = ({ specifier }) => ['bullmq', 'ioredis'].includes(specifier);
  assert.deepEqual(
    offences((one) => isRedis(one) && !one.said.startsWith('runners/queue/')),
    [],
  );
  const loading = sources
    .filter(({ text }) => /^import (?!type).* from '(bullmq|ioredis)'/m.test(text))
    .map(({ file }) => file);
  const reached = new Set(loading);
  for (const file of reached) {
    for (const { file: importer, text } of sources) {
      const specifiers = [...text.matchAll(/^import (?!type)[^;]*? from '(\..+?)'/gm)].map(
        ([, specifier]) => specifier,
      );
      if (specifiers.some((specifier) => posix.join(posix.dirname(importer), specifier) === file))
        reached.add(importer);
    }
  }
  assert.ok(reached.has('runners/queue/courier-main.ts'));
  assert.deepEqual(
    [...reached].filter((file) => !file.startsWith('runners/queue/')),
    [],
  );
});

function offences(offends) {
  return imports.filter(offends).map(({ said }) => said);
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
    for (const name of texts.at(-1).match(/(?<="\.\/)[\w-]+-\w{8}\.js(?=")/g) ?? [])
      chunks.add(posix.join(posix.dirname(entry), name));
  }
  return texts;
}
