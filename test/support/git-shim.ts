import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { REAL_GIT } from './git-history.ts';
import { scratchFolder, writeFiles } from './git-project.ts';

let victim: string | undefined;

/** A folder with a `git` that runs `script` in place of the first command whose arguments hold `words`. */
export function gitShim(words, script) {
  const folder = scratchFolder();
  const lines = [
    '#!/bin/sh',
    `git() { '${REAL_GIT}' "$@"; }`,
    `case " $* " in *" ${words} "*) if mkdir '${folder}/used' 2>/dev/null; then ${script}; exit; fi; esac`,
    `exec '${REAL_GIT}' "$@"`,
  ];
  writeFiles(folder, { git: lines.join('\n') });
  return folder;
}

export async function withShim(folder, work) {
  const { PATH } = process.env;
  process.env.PATH = `${folder}:${PATH}`;
  try {
    return await work();
  } finally {
    process.env.PATH = PATH;
  }
}

/** Runs git-victim.ts, whose pid the shim has as $VICTIM, and returns the signal that ended it. */
export async function runVictim(project, shim) {
  if (!victim) {
    victim = join(scratchFolder(), 'victim.mjs');
    buildSync({
      entryPoints: [fileURLToPath(new URL('git-victim.ts', import.meta.url))],
      outfile: victim,
      bundle: true,
      format: 'esm',
      platform: 'node',
      mainFields: ['module', 'main'],
      banner: { js: "import { createRequire as made } from 'node:module'; const require = made(import.meta.url);" },
    });
  }
  const [, signal] = await once(spawn(process.execPath, [victim, project.root, shim], { stdio: 'inherit' }), 'exit');
  return signal;
}
