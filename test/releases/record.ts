// Records a built release: `npm run record:release -- <its folder> [part...]`.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { manifestOf, RECORDS } from './built.ts';
import { COLLECTORS } from './surface/collectors.ts';

const [folder, ...parts] = process.argv.slice(2);
if (!folder) throw new Error('Name the folder of a built release.');
const build = resolve(folder);
const record = join(RECORDS, manifestOf(build).version);

cpSync(join(build, 'flows'), join(record, 'flows'), { recursive: true });
for (const [name, collect] of Object.entries(COLLECTORS)) await write(`surface/${name}.txt`, (t) => collect(build, t));

/** `make` is given what a rig needs of a test. */
async function write(file, make) {
  if (parts.length > 0 && !parts.some((part) => file.includes(part))) return;
  const cleanups = [];
  try {
    const text = String(await make({ after: (cleanup) => cleanups.push(cleanup) }));
    mkdirSync(dirname(join(record, file)), { recursive: true });
    writeFileSync(join(record, file), text);
    console.log(`Wrote ${file}`);
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}
