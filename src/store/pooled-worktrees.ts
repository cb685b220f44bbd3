import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** This file lies beside a project's worktrees, and holds the path of the project's folder. */
export const PROJECT_FILE = 'project';

/** The pooled worktree that `folder` lies in, and the folder of the project that it belongs to. */
export function pooledWorktreeOf(folder: string): { top: string; root: string } | undefined {
  for (let top = folder; dirname(top) !== top; top = dirname(top)) {
    const root = /^taskbus-\d+$/.test(basename(top)) && existsSync(join(top, '.git')) && projectBeside(top);
    if (root && existsSync(root)) return { top, root };
  }
  return undefined;
}

function projectBeside(top: string): string | undefined {
  try {
    return readFileSync(join(dirname(top), PROJECT_FILE), 'utf8').replace(/\n$/, '');
  } catch {
    return undefined;
  }
}
