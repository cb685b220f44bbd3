import { join } from 'node:path';
import { changedAt } from '../platform/files.ts';
import { LIVE_STATE } from '../store/layout.ts';
import type { Difference } from './changes.ts';
import { type GitOptions, gitList } from './git.ts';
import { entryAt, parentsOf } from './paths.ts';
import type { Repository } from './repository.ts';

/** A bare `git stash` would also stash the live state, and so rewind the plan. */
export const COMMIT_OR_STASH = 'Commit them, or stash them alone (git stash -a -- <files>)';

export interface StatusEntry {
  /** git's two letters: the index against HEAD, then the file against the index. `??` is untracked, `!!` ignored. */
  code: string;
  /** Ends in a slash for a whole folder. */
  path: string;
}

export async function readStatus(cwd: string, flags: readonly string[], options?: GitOptions): Promise<StatusEntry[]> {
  const args = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=untracked', ...flags];
  return (await gitList(cwd, args, options)).map((line) => ({ code: line.slice(0, 2), path: line.slice(3) }));
}

/** Lists the tracked files in the user's folder that have staged or unstaged edits. */
export async function editedPaths({ top }: Repository): Promise<Set<string>> {
  return new Set((await readStatus(top, ['--untracked-files=no'])).map(({ path }) => path));
}

/**
 * Lists the user's files that a change would overwrite: edited ones, and untracked or ignored ones at paths it adds.
 */
export function pathsInTheWay({ top }: Repository, change: readonly Difference[], edited: Set<string>): string[] {
  const deleted = change.filter(({ kind }) => kind === 'deleted').map(({ path }) => path);
  const leaving = new Set([...deleted, ...deleted.flatMap(parentsOf)]);
  const inTheWay = change.flatMap(({ path, kind }) => {
    if (edited.has(path)) return [path];
    if (kind !== 'added') return [];
    const blocking = [...parentsOf(path), path].find((place) => {
      const entry = entryAt(top, place);
      return entry !== undefined && (place === path || !entry.isDirectory());
    });
    return blocking === undefined || leaving.has(blocking) ? [] : [blocking];
  });
  return [...new Set(inTheWay)];
}

/** Lists the paths whose entry in the user's index differs from `commit`, which may also be a tree. */
export async function stagedAgainst({ top }: Repository, commit: string): Promise<Set<string>> {
  return new Set(await gitList(top, ['diff-index', '--cached', '--name-only', '-z', '--no-renames', commit, '--']));
}

/** Lists the uncommitted files outside the live state, with their modification times. Empty outside git. */
export async function uncommittedFiles(root: string): Promise<{ path: string; at: number }[]> {
  const besidesState = ['.', ...LIVE_STATE.map((path) => `:!${path}`)];
  const args = ['ls-files', '-z', '--modified', '--others', '--exclude-standard', '--', ...besidesState];
  const paths = await gitList(root, args).catch(() => []);
  return paths.map((path) => ({ path, at: changedAt(join(root, path)) }));
}
