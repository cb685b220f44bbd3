import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../../src/platform/find-program.ts';
import { packageFile } from '../../../src/platform/package-files.ts';

/** What the real programs printed in `npm run test:agents -- --record`, a folder for each. */
export const RECORDINGS = packageFile('test', 'runners', 'recorded');
/** The folder that they worked in, as the recordings name it. */
export const WORKSPACE = '/workspace';

const TOOLS = 'sh bash env git cat ln ls mkdir grep sed rg bwrap ldd uname ps'.split(' ');

/** Fills the folder with links to a few plain tools. As a whole PATH, it holds no agent CLI. */
export function plainTools(folder) {
  mkdirSync(folder, { recursive: true });
  symlinkSync(process.execPath, join(folder, 'node'));
  for (const name of TOOLS) if (findProgram(name)) symlinkSync(findProgram(name), join(folder, name));
  return folder;
}

/** Gives a rig's project a PATH of the plain tools and these shell scripts, by name, and nothing else. */
export function fallbackKey(project, scripts) {
  project.env.PATH = plainTools(join(project.outside, 'bin'));
  for (const [name, script] of Object.entries(scripts))
    project.write({ [`../outside/bin/${name}`]: `#!/bin/sh\n${script}\n` });
}
