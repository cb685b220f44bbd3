import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build, transform } from 'esbuild';
import { buildBin, compaction } from './build-bin.ts';
import { keepBytecode } from './keep-bytecode.ts';
import { thirdPartyNotices } from './notices.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

if (schemasChanged()) await (await import('./generate.ts')).generate(root);
rmSync(dist, { recursive: true, force: true });
const forNode: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  // Each command is imported on demand, and so loads only its own chunks.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // jsonc-parser's CommonJS build hides its requires from the bundler.
  mainFields: ['module', 'main'],
  external: Object.keys(manifest.optionalDependencies ?? {}),
  logLevel: 'warning',
};
const bundles = [await buildBin(dist, forNode)];
await bundle({
  ...forNode,
  entryPoints: {
    agent: 'src/agent/main.ts',
    acp: 'src/runners/acp/main.ts',
    relay: 'src/runners/clis/relay-main.ts',
    daemon: 'src/features/workers/client/daemon-main.ts',
    trimmer: 'src/platform/trimmer-main.ts',
    wrapper: 'src/platform/wrapper-main.ts',
  },
  outdir: dist,
  banner: {
    js: "import { createRequire as bundledRequire } from 'node:module'; const require = bundledRequire(import.meta.url);",
  },
});
await bundle({
  ...forNode,
  entryPoints: {
    // These two are required by their paths, when a file turns out not to be UTF-8.
    jschardet: 'jschardet',
    'iconv-lite': 'iconv-lite',
    // Each attempt on a worker starts this one, and Node starts CommonJS a sixth sooner.
    'attempt-proxy': 'src/features/workers/client/proxy-main.ts',
  },
  outdir: dist,
  outExtension: { '.js': '.cjs' },
  splitting: false,
  format: 'cjs',
  minify: true,
  charset: 'utf8',
});
await bundle({
  absWorkingDir: root,
  entryPoints: { page: 'src/web/page/main.tsx' },
  outdir: dist,
  bundle: true,
  minify: true,
  target: 'es2023',
  logLevel: 'warning',
});
writeFileSync(join(dist, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(root, bundles));
mkdirSync(join(dist, 'bin'));
writeFileSync(join(dist, 'bin', 'taskbus'), '#!/bin/sh\nexec "$TASKBUS_NODE" "$(dirname "$0")/../taskbus.cjs" "$@"\n', {
  mode: 0o755,
});
writeFileSync(join(dist, 'bin', 'taskbus.cmd'), '@"%TASKBUS_NODE%" "%~dp0..\\taskbus.cjs" %*\r\n');
// It imports the generated validators.
(await import('./parse-ahead.ts')).parseAhead();
keepBytecode(dist);

if (!process.argv.includes('--no-types')) {
  const { execaSync } = await import('execa');
  const flags = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--noCheck'];
  execaSync('tsc', [...flags, '--outDir', join(dist, 'types')], { cwd: root, preferLocal: true, stdio: 'inherit' });
  pruneTypes(join(dist, 'types'));
}

async function bundle(options: BuildOptions): Promise<void> {
  const { outputFiles, metafile } = await build({ ...options, metafile: true, write: false });
  bundles.push(metafile);
  for (const { path, text } of outputFiles) {
    const compact = { ...compaction(metafile, path), target: options.target };
    writeFileSync(path, options.minify ? text : (await transform(text, compact)).code);
  }
}

/** tsc declares every source file, and a user of the library needs only those that the entry leads to. */
function pruneTypes(folder: string): void {
  const needed = new Set([join(folder, 'index.d.ts')]);
  for (const file of needed) {
    for (const [, path] of readFileSync(file, 'utf8').matchAll(/(?:from |import\()['"](\.[^'"]+)\.ts['"]/g))
      needed.add(join(file, '..', `${path}.d.ts`));
  }
  // In reverse, each folder comes after what it holds.
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort().reverse()) {
    const path = join(folder, name);
    const isUsed = statSync(path).isDirectory() ? readdirSync(path).length > 0 : needed.has(path);
    if (!isUsed) rmSync(path, { recursive: true });
  }
}

function schemasChanged(): boolean {
  const changedAt = (path: string): number => statSync(join(root, path), { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const sources = [
    'scripts/generate.ts',
    'package-lock.json',
    ...readdirSync(join(root, 'schemas')).map((name) => `schemas/${name}`),
  ];
  return sources.some((path) => changedAt(path) >= changedAt('src/generated/formats.ts'));
}
