import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { git, literal, tryGit } from '../git.ts';
import type { Worktree } from './worktree.ts';

const UPDATE = ['submodule', '--quiet', 'update', '--init', '--force', '--checkout'];

/** Checks out the submodules, from the person's own clones where they have the commits, which needs no network. */
export async function initSubmodules({ repository, top }: Worktree): Promise<void> {
  if (!existsSync(join(top, '.gitmodules'))) return;
  const listing = await tryGit(top, [
    'config',
    '-z',
    '--file',
    '.gitmodules',
    '--get-regexp',
    '^submodule\\..*\\.path$',
  ]);
  for (const entry of listing.stdout.toString().split('\0')) {
    const [, key, path] = /^(.*)\.path\n(.*)$/.exec(entry) ?? [];
    if (!key || !path || existsSync(join(top, path, '.git'))) continue;
    const clone = join(repository.top, path);
    if (!existsSync(join(clone, '.git'))) continue;
    const settings = ['-c', 'protocol.file.allow=always', '-c', `${key}.url=${clone}`];
    await tryGit(top, [...settings, ...UPDATE, '--', literal(path)]);
  }
  await git(top, [...UPDATE, '--recursive']);
}
