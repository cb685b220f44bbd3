// Node's ES module loader takes longer than `taskbus status` does, so the build turns the chunks of the command line and
// the library into functions, and this runs them with the bytecode that the build kept.
// The bytecode takes 38% off `status` on 1,000 tasks (`npm run bench -- tuning`).
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';

/** Slow to load, and imported by code that every command loads and few run. */
const ON_FIRST_USE = /^(node:)?(child_process|crypto)$/;

/** V8 accepts bytecode from another build of Node with the same V8, and then runs it wrongly. */
const NODE_BUILD = `${process.version}-${statSync(process.execPath).size}`;

const folder = join(__dirname, 'cli');
const folderUrl = pathToFileURL(join(folder, '/')).href;
const loaded = new Map<string, object>();

/** By the path of their bytecode, which the build writes. */
export const scripts = new Map<string, Script>();

export function load(name: string): object {
  if (ON_FIRST_USE.test(name)) return Object.create(new Proxy({}, { get: (_, key) => require(name)[key] }));
  if (!name.startsWith('./')) return require(name);
  const exports = loaded.get(name) ?? evaluate(join(folder, name));
  loaded.set(name, exports);
  return exports;
}

function evaluate(filename: string): object {
  const bytecode = `${filename}.${NODE_BUILD}.v8`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  scripts.set(bytecode, script);
  const chunk = { exports: {} };
  script.runInThisContext()(load, chunk, `${folderUrl}main.js`);
  return chunk.exports;
}
