import { createHash } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { literal, tryGit } from '../git/git.ts';
import { namesIn, stampOf } from '../platform/files.ts';
import { LIVE_STATE, PLAN_STATE } from '../store/layout.ts';

/** Answering a question changes these paths, so the digest leaves them out. */
const LEFT_OUT = [...LIVE_STATE, '.state/run', '.state/reports', '.state/.gitignore'];
const MOST_FILES_WITHOUT_GIT = 20_000;

/** Changes when a file of the project in `folder` does, committed or not. Undefined if that cannot be told. */
export async function repositoryDigest(folder: string): Promise<string | undefined> {
  const paths = ['--', '.', ...LEFT_OUT.map((path) => literal(path).replace(':(', ':(exclude,'))];
  const list = (...flags: string[]): Promise<string | undefined> =>
    tryGit(folder, ['ls-files', '-z', ...flags, ...paths]).then(
      ({ exitCode, stdout }) => (exitCode === 0 ? stdout.toString() : undefined),
      () => undefined,
    );
  const [tracked, changed] = await Promise.all([list('--stage'), list('--modified', '--others', '--exclude-standard')]);
  const loose = tracked && changed !== undefined ? changed.split('\0').filter(Boolean) : filesIn(folder);
  if (!loose) return undefined;
  const hash = createHash('sha256').update(tracked ?? '');
  for (const path of loose) hash.update(`${path}\0${stampOf(join(folder, path))}\0`);
  return hash.digest('hex').slice(0, 12);
}

/** Whether an answer cites the plan. The digest does not cover the plan, so such an answer is not reused. */
export function citesPlan(citations: readonly string[]): boolean {
  return citations.some((text) => PLAN_STATE.some((path) => text.includes(path)));
}

function filesIn(root: string): string[] | undefined {
  const files: string[] = [];
  const folders = [''];
  try {
    for (const folder of folders) {
      for (const name of namesIn(join(root, folder))) {
        const path = folder + name;
        if (name === '.git' || name === 'node_modules' || LEFT_OUT.includes(path)) continue;
        if (lstatSync(join(root, path)).isDirectory()) folders.push(`${path}/`);
        else files.push(path);
      }
      if (files.length + folders.length > MOST_FILES_WITHOUT_GIT) return undefined;
    }
  } catch {
    return undefined;
  }
  return files;
}
