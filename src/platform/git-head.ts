import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** The HEAD file of the repository around `folder`, found without starting git: every command needs it. */
export function findHeadFile(folder: string): string | undefined {
  for (let at = folder; ; at = dirname(at)) {
    const dotGit = join(at, '.git');
    const found = statSync(dotGit, { throwIfNoEntry: false });
    if (found?.isDirectory()) return join(dotGit, 'HEAD');
    const linked = found?.isFile() ? /^gitdir: (.+)$/m.exec(readFileSync(dotGit, 'utf8'))?.[1] : undefined;
    if (linked !== undefined) return resolve(at, linked.trim(), 'HEAD');
    if (dirname(at) === at) return undefined;
  }
}

/** `HEAD` when detached, and undefined outside a repository. */
export function branchIn(headFile: string | undefined): string | undefined {
  try {
    return headFile && (/^ref: refs\/heads\/(.+)$/m.exec(readFileSync(headFile, 'utf8'))?.[1]?.trim() ?? 'HEAD');
  } catch {
    return undefined;
  }
}
