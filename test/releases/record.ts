// Records a built release: `npm run record:release -- <its folder> [part of a file's name...]`.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { manifestOf, RECORDS } from './built.ts';
import { carry, reportOf } from './state/carry.ts';
import { newProject, snapshotOf } from './state/snapshot.ts';
import { STATES } from './state/states.ts';
import { COLLECTORS } from './surface/collectors.ts';

const [folder, ...parts] = process.argv.slice(2);
if (!folder) throw new Error('Name the folder of a built release.');
const build = resolve(folder);
const release = manifestOf(build).version;

cpSync(join(build, 'flows'), join(RECORDS, release, 'flows'), { recursive: true });
for (const [name, collect] of Object.entries(COLLECTORS))
  await record(`surface/${name}.txt`, async (t, path) => writeFileSync(path, String(await collect(build, t))));
for (const [name, state] of Object.entries(STATES)) {
  await record(`state/${name}.yaml`, async (t, path) => {
    const project = await newProject(build, t, state.start());
    await state.reach(project, release);
    writeFileSync(path, snapshotOf(project, build, release, await reportOf(project)));
    // The release must pass its own test, so that the test asks only for what was released.
    await carry(build, t, release, path, state);
  });
}

/** `write` is given what a rig needs of a test, and the file's path. */
async function record(file, write) {
  if (parts.length > 0 && !parts.some((part) => file.includes(part))) return;
  const path = join(RECORDS, release, file);
  mkdirSync(dirname(path), { recursive: true });
  const cleanups = [];
  try {
    await write({ after: (cleanup) => cleanups.push(cleanup) }, path);
    console.log(`Recorded ${release}/${file}`);
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}
