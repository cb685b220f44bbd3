import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { packageFile } from '../../src/platform/package-files.ts';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'taskbus-test-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** A throwaway folder with these files in it. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(scratch, 'é f-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** Bundles a script that imports from ./src as the build would, so that many copies start quickly. */
export function bundledProgram(contents) {
  const outdir = folderWith();
  buildSync({
    stdin: { contents, resolveDir: packageFile() },
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    banner: { js: "import { createRequire as made } from 'node:module'; const require = made(import.meta.url);" },
  });
  return join(outdir, 'stdin.mjs');
}

/** Starts a child that is killed when the test ends. `line()` waits for its next line, and is undefined at the end. */
export function startProgram(t, [file, ...args], options = {}) {
  const child = spawn(file, args, { stdio: ['pipe', 'pipe', 'inherit'], ...options });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  t.after(() => child.kill('SIGKILL'));
  return Object.assign(child, { line: async () => (await lines.next()).value, ended: once(child, 'exit') });
}

/** Waits for something that gives no event, such as the death of a grandchild. */
export async function eventually(look) {
  for (let tries = 0; tries < 3000; tries++) {
    const seen = look();
    if (seen) return seen;
    await delay(10);
  }
  throw new Error(`Never came true: ${look}`);
}
