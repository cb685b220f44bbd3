import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { type BuildOptions, build, type Metafile, type Plugin, type TransformOptions, transform } from 'esbuild';

const AGENT = `const { TASKBUS_RESULT: path, TASKBUS_TASK_ID: taskId } = process.env;
  require('fs').appendFileSync('work.txt', taskId);
  require('fs').writeFileSync(path, JSON.stringify({ taskId, status: 'Done' }))`;
const EXPORTS = /^export \{([^}]*)\};$/m;
const QUICK = [
  'taskbus add First',
  'taskbus add Second',
  'taskbus set 020 Blocked',
  'taskbus next',
  'taskbus status',
  'taskbus status --json',
];
const RUNS = [
  'taskbus run --in-place --only 010',
  'taskbus set 020 Pending',
  'git init -q',
  'git config user.name Build',
  'git config user.email build@example.com',
  'git add -A',
  'git commit -qm Start',
  'git branch start',
  'taskbus run',
  'taskbus revise 020 Again',
  'taskbus verify --since start',
];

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

/** Builds the command line and the library, which share their chunks, in the form that src/cli/chunks.ts runs. */
export async function buildBin(dist: string, shared: BuildOptions): Promise<Metafile> {
  const outdir = join(dist, 'cli');
  const { outputFiles, metafile } = await build({
    ...shared,
    entryPoints: { main: 'src/cli/main.ts', index: 'src/index.ts' },
    outdir,
    write: false,
    metafile: true,
    plugins: [LEAN_LOCK],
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
      writeFileSync(path, `(function (require, module, chunkUrl) {"use strict";${code}})`);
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

/** V8 compiles a function when it is first called, so the everyday commands are run before their bytecode is kept. */
export function keepBytecode(dist: string): void {
  const home = mkdtempSync(join(tmpdir(), 'taskbus-build-'));
  const cwd = join(home, 'project');
  const runners = { own: { command: [process.execPath, '-e', AGENT] } };
  const config = { runner: 'own', runners, sandbox: 'off', checks: { test: 'exit 0' } };
  const keeper = `const { scripts } = require(process.argv[1]);
    process.on('exit', () => scripts.forEach((script, path) => fs.writeFileSync(path, script.createCachedData())));`;
  const rehearse = (line: string): void => {
    const [program, ...args] = line.split(' ');
    const options = { cwd, env: { PATH: process.env.PATH, HOME: home, USERPROFILE: home }, stdio: 'pipe' } as const;
    if (program === 'git') execFileSync(program, args, options);
    else execFileSync(process.execPath, [join(home, 'keeper.cjs'), join(dist, 'taskbus.cjs'), ...args], options);
  };
  try {
    mkdirSync(join(cwd, '.state'), { recursive: true });
    writeFileSync(join(cwd, '.state/config.yaml'), JSON.stringify(config));
    writeFileSync(join(cwd, 'project_overview.json'), '{\n  "tasks": []\n}\n');
    writeFileSync(join(home, 'keeper.cjs'), `const fs = require('fs'); process.argv.splice(1, 1);\n${keeper}`);
    QUICK.forEach(rehearse);
    // The package takes only the quick commands' bytecode: the rest is 2 MB, and saves a run a tenth of a second.
    const packed = readdirSync(join(dist, 'cli')).filter((name) => name.endsWith('.v8'));
    writeFileSync(join(dist, 'cli', '.npmignore'), ['*.v8', ...packed.map((name) => `!${name}`)].join('\n'));
    RUNS.forEach(rehearse);
  } catch (error) {
    console.warn(`taskbus works, but will start more slowly: its bytecode could not be kept. ${error}`);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
