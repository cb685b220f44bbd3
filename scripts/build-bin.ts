import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type BuildOptions, build, type Metafile, type Plugin, type TransformOptions, transform } from 'esbuild';

const EXPORTS = /^export \{([^}]*)\};$/m;

/**
 * Two of proper-lockfile's imports load all of Node's streams, and do nothing for the lock: graceful-fs retries only
 * asynchronous calls, and src/store/lock/lock.ts unloads signal-exit at once.
 */
const LEAN_LOCK: Plugin = {
  name: 'lean-lock',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(graceful-fs|signal-exit)$/ }, ({ path, importer }) => {
      if (!/proper-lockfile|store[\\/]lock[\\/]lock\.ts$/.test(importer)) return undefined;
      return path === 'graceful-fs' ? { path: 'node:fs', external: true } : { path, namespace: 'unloaded' };
    });
    onLoad({ filter: /./, namespace: 'unloaded' }, () => ({
      contents: 'module.exports = Object.assign(() => {}, { unload() {} });',
    }));
  },
};

/** The validators are two fifths of what `status` imports, so each is a chunk that loads when it is first called. */
const VALIDATORS_APART: Plugin = {
  name: 'validators-apart',
  setup({ onResolve }) {
    onResolve({ filter: /generated\/validate-\w+\.js$/ }, ({ path, kind }) =>
      kind === 'entry-point' ? undefined : { path: `./${basename(path)}`, external: true },
    );
  },
};

/** Builds the command line and the library, which share their chunks, in the form that src/cli/chunks.ts runs. */
export async function buildBin(dist: string, shared: BuildOptions): Promise<Metafile> {
  const outdir = join(dist, 'cli');
  const { outputFiles, metafile } = await build({
    ...shared,
    entryPoints: ['src/cli/main.ts', 'src/index.ts', 'src/generated/validate-*.js'],
    entryNames: '[name]',
    outdir,
    write: false,
    metafile: true,
    plugins: [LEAN_LOCK, VALIDATORS_APART],
  });
  mkdirSync(outdir, { recursive: true });
  await Promise.all(
    outputFiles.map(async ({ path, text }) => {
      const { code } = await transform(text.replace(EXPORTS, withPlainExports), {
        format: 'cjs',
        target: shared.target,
        supported: { 'dynamic-import': false },
        define: { 'import.meta.url': 'chunkUrl' },
        ...compaction(metafile, path),
      });
      writeFileSync(path, `({"./${basename(path)}": (function (require, module, chunkUrl) {"use strict";${code}})})`);
    }),
  );
  await build({
    ...shared,
    entryPoints: { taskbus: 'src/cli/launcher.ts', chunks: 'src/cli/chunks.ts' },
    outdir: dist,
    outExtension: { '.js': '.cjs' },
    splitting: false,
    format: 'cjs',
  });
  chmodSync(join(dist, 'taskbus.cjs'), 0o755);
  const names = Object.values(metafile.outputs).find(({ entryPoint }) => entryPoint === 'src/index.ts')?.exports;
  writeFileSync(
    join(dist, 'index.js'),
    `import { load } from './chunks.cjs';\nexport const { ${names?.join(', ')} } = load('./index.js');\n`,
  );
  return metafile;
}

/** esbuild would export getters, which cost each chunk their set-up and a call at each use. No chunk assigns to one later. */
function withPlainExports(_: string, names: string): string {
  return `module.exports = { __esModule: true, ${names.replace(/([\w$]+) as ([\w$]+)/g, '$2: $1')} };`;
}

/** Names are shortened only in chunks with none of our code, so that our stack traces stay readable. */
export function compaction({ outputs }: Metafile, path: string): TransformOptions {
  const chunk = Object.entries(outputs).find(([name]) => basename(name) === basename(path))?.[1];
  const minifyIdentifiers = Object.keys(chunk?.inputs ?? {}).every((input) => input.includes('node_modules/'));
  return { minifyWhitespace: true, minifySyntax: true, minifyIdentifiers, lineLimit: 200 };
}
