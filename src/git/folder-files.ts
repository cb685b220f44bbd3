import { differences, type TreeEntry } from './changes.ts';
import { git, nulSeparated } from './git.ts';
import type { Repository } from './repository.ts';
import { stagedAgainst } from './status.ts';
import { buildTree, editTree } from './trees.ts';

/** Returns `tree` with these paths as they now are in the user's folder. The user's index is not touched. */
export async function withFolderFiles(repository: Repository, tree: string, paths: readonly string[]): Promise<string> {
  if (paths.length === 0) return tree;
  const args = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
  return buildTree(repository, tree, (index) => git(repository.top, args, { ...index, input: nulSeparated(paths) }));
}

/** Finds which of the files taken from the user's folder have since changed, or have another version staged. */
export async function driftOf(
  repository: Repository,
  head: string,
  taken: readonly TreeEntry[],
): Promise<{ changed: string[]; restaged: string[] }> {
  if (taken.length === 0) return { changed: [], restaged: [] };
  const paths = taken.map(({ path }) => path);
  const then = await editTree(repository, head, taken);
  const [now, notOld, notTaken] = await Promise.all([
    withFolderFiles(repository, then, paths),
    stagedAgainst(repository, head),
    stagedAgainst(repository, then),
  ]);
  return {
    changed: (await differences(repository, then, now)).map(({ path }) => path),
    restaged: paths.filter((path) => notOld.has(path) && notTaken.has(path)),
  };
}

export function isAmong(entry: TreeEntry, entries: readonly TreeEntry[]): boolean {
  return entries.some(({ path, mode, id }) => path === entry.path && mode === entry.mode && id === entry.id);
}
