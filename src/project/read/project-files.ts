import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { walk } from '../../agent/tools/walk.ts';
import { OVERVIEW_FILE } from '../../formats/overview/layout.ts';
import { gitList } from '../../git/git.ts';
import { findRepository } from '../../git/repository.ts';
import { installedFolderOf } from '../../git/worktree/setup.ts';
import { manifestText } from './manifests.ts';

const LARGEST_SEARCHED_BYTES = 1024 * 1024;

/** The project's own regular files, tracked or not: nothing that is ignored or installed, and none of the state. */
export async function projectFiles(folder: string): Promise<string[]> {
  const listed = (await findRepository(folder))
    ? await gitList(folder, ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
    : walk(folder, { file: folder, path: '' });
  return [...new Set(listed)]
    .filter((path) => !isState(path) && !installedFolderOf(path) && sizeOf(folder, path) !== undefined)
    .sort();
}

function isState(path: string): boolean {
  return path === OVERVIEW_FILE || path.startsWith('.state/');
}

/** Undefined for what is no regular file. */
export function sizeOf(folder: string, path: string): number | undefined {
  const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
  return stats?.isFile() ? stats.size : undefined;
}

/** For each name, the file of each place where it stands as a whole word. */
export function placesOf(folder: string, files: readonly string[], names: readonly string[]): Map<string, string[]> {
  const places = new Map(names.map((name): [string, string[]] => [name, []]));
  const patterns = [...places].map(([name, found]) => ({ name, found, pattern: wholeWord(name, 'g') }));
  for (const path of names.length > 0 ? files : []) {
    const text = ((sizeOf(folder, path) ?? 0) <= LARGEST_SEARCHED_BYTES && manifestText(folder, path)) || '';
    for (const { name, found, pattern } of patterns)
      if (text.includes(name)) for (const _ of text.matchAll(pattern)) found.push(path);
  }
  return places;
}

export function wholeWord(name: string, flags = ''): RegExp {
  return new RegExp(`(?<![\\w$-])${name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\w$-])`, flags);
}
