// Node's ES module loader takes longer than `taskbus status` does, so the build turns the chunks of the command line and
// the library into functions, and this runs them with the bytecode that the build kept.
// The bytecode takes 48% off `status` on 1,000 tasks (`npm run bench -- tuning`).
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';

/** Slow to load, and imported by code that every command loads and few run. */
const ON_FIRST_USE = /^(node:)?(child_process|crypto|module|os|timers\/promises)$|^\.\/validate-/;

/** V8 accepts bytecode from another build of Node with the same V8, and then runs it wrongly. */
const NODE_BUILD = `${process.version}-${statSync(process.execPath).size}`;

type Chunk = (require: typeof load, module: { exports: object }, url: string) => void;

const folder = join(__dirname, 'cli');
const url = pathToFileURL(join(folder, 'main.js')).href;
const loaded = new Map<string, object>();

/** By the path of their bytecode, which the build writes. */
export const scripts = new Map<string, Script>();

/** The build moves the chunks of the everyday commands into this file, since each file costs a fifth of a millisecond. */
const everyday = chunksIn('./main.js');

export function load(name: string): object {
  if (!ON_FIRST_USE.test(name)) return loadNow(name);
  return Object.create(new Proxy({}, { get: (_, key) => Reflect.get(loadNow(name), key) }));
}

function loadNow(name: string): object {
  if (!name.startsWith('./')) return require(name);
  const exports = loaded.get(name) ?? evaluate(name);
  loaded.set(name, exports);
  return exports;
}

function evaluate(name: string): object {
  const module = { exports: {} };
  (everyday[name] ?? chunksIn(name)[name])?.(load, module, url);
  return module.exports;
}

function chunksIn(name: string): Record<string, Chunk> {
  const filename = join(folder, name);
  const bytecode = `${filename}.${NODE_BUILD}.v8`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  scripts.set(bytecode, script);
  return script.runInThisContext();
}
