import type { Difference } from './changes.ts';
import { type GitOptions, gitList } from './git.ts';
import { entryAt, parentsOf } from './paths.ts';
import type { Repository } from './repository.ts';

/** A bare `git stash` would take the live state along, and so rewind the plan. */
export const CLEAR_THE_WAY = 'Commit them, or stash them alone (git stash -a -- <files>)';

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

/** The tracked files in the person's folder that hold staged or unstaged edits. */
export async function editedPaths({ top }: Repository): Promise<Set<string>> {
  return new Set((await readStatus(top, ['--untracked-files=no'])).map(({ path }) => path));
}

/** What of the person's a change would overwrite: edited files, and untracked or ignored ones where it adds its own. */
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

/** The paths whose entry in the person's index differs from `commit`, which may also be a tree. */
export async function stagedAgainst({ top }: Repository, commit: string): Promise<Set<string>> {
  return new Set(await gitList(top, ['diff-index', '--cached', '--name-only', '-z', '--no-renames', commit, '--']));
}
