import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { fileFailure, writeDurably } from '../../platform/files.ts';
import { cacheHome } from '../../platform/system.ts';
import { PROJECT_FILE } from '../../store/pooled-worktrees.ts';
import type { Repository } from '../repository.ts';

/** Makes the folder for this project's worktrees. It is outside the repository, so the user's tools do not scan it. */
export function makePoolFolder({ top }: Repository, root: string): string {
  const outside = !join(cacheHome(), sep).startsWith(join(top, sep));
  const pools = join(outside ? cacheHome() : join(tmpdir(), `cache-${userInfo().username}`), 'taskbus', 'worktrees');
  const name = basename(root).replace(/[^\w-]+/g, '_');
  const pool = join(pools, `${name.slice(0, 40)}-${createHash('sha256').update(root).digest('hex').slice(0, 12)}`);
  try {
    mkdirSync(pool, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw fileFailure(pool, 'written', error);
  }
  if (!existsSync(join(pool, PROJECT_FILE))) writeDurably(join(pool, PROJECT_FILE), root);
  return realpathSync(pool);
}

/** Removes the pools of projects that were moved or deleted, and this repository's entries for worktrees of theirs. */
export function sweepPools({ commonDir }: Repository, pool: string): void {
  const pools = dirname(pool);
  for (const other of entriesOf(pools)) {
    const root = textOf(join(other, PROJECT_FILE));
    if (root && !existsSync(root)) removeQuietly(other);
  }
  // `git worktree prune` would also drop the user's own worktrees on a disk that is not mounted.
  for (const gitDir of entriesOf(join(commonDir, 'worktrees'))) {
    const folder = worktreeOf(gitDir);
    if (folder?.startsWith(pools + sep) && isOrphan(gitDir, folder)) removeQuietly(gitDir);
  }
}

/** The folder in the repository that a worktree's `.git` file names. */
export function gitDirOf(folder: string): string | undefined {
  const named = textOf(join(folder, '.git'))?.replace(/^gitdir: /, '');
  return named && resolve(folder, named);
}

export function worktreeOf(gitDir: string): string | undefined {
  const named = textOf(join(gitDir, 'gitdir'));
  return named && dirname(resolve(gitDir, named));
}

export function textOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8').replace(/\n$/, '');
  } catch {
    return undefined;
  }
}

export function entriesOf(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** In a copy of a repository, the entries lead to worktrees that belong to the original. */
function isOrphan(gitDir: string, folder: string): boolean {
  return !existsSync(folder) || (gitDirOf(folder) ?? gitDir) !== gitDir;
}

/** Ignores errors: another taskbus may be removing the same folder, and a leftover does no harm. */
function removeQuietly(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {}
}
