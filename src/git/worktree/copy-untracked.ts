import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, existsSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join, posix } from 'node:path';
import { differences } from '../changes.ts';
import { gitList, literal } from '../git.ts';
import { artifactFolders, entryAt, isWithin, makeParents, parentsOf, removeEntry } from '../paths.ts';
import type { Repository } from '../repository.ts';
import { readStatus } from '../status.ts';
import type { Worktree } from './worktree.ts';

/** Lists the untracked files that a worktree needs: the config's `copy` list, and uncommitted artifacts. */
export async function untrackedToCopy(repository: Repository, copy: readonly string[]): Promise<Set<string>> {
  const wanted = [...artifactSpecs(repository), ...copySpecs(repository, copy)];
  return new Set(withoutVirtualenvs(await untrackedFiles(repository, wanted)));
}

export async function namedByCopy(repository: Repository, copy: readonly string[]): Promise<string[]> {
  return withoutVirtualenvs(await untrackedFiles(repository, copySpecs(repository, copy)));
}

/** Copies files into the worktree. It skips paths in the checked-out tree, which are the task's own versions. */
export async function copyUntracked(worktree: Worktree, paths: ReadonlySet<string>): Promise<void> {
  const artifacts = artifactFolders(worktree.repository);
  const tracked = new Set(paths.size > 0 ? (await worktree.tracked()).map(({ path }) => path) : []);
  worktree.record.brought = {};
  for (const path of paths) {
    if (tracked.has(path) || !copyIn(worktree, path)) continue;
    worktree.record.brought[path] = isWithin(path, artifacts) ? digestAt(worktree.top, path) : null;
  }
}

/** Copies the user's uncommitted edits to artifacts, except for those that the task has changed since `baseTree`. */
export async function copyUntrackedEdits(worktree: Worktree, baseTree: string, tree: string): Promise<void> {
  const { repository, record, top } = worktree;
  const folders = artifactSpecs(repository);
  const edited = folders.length > 0 ? await readStatus(repository.top, ['--untracked-files=no', '--', ...folders]) : [];
  const own = edited.length > 0 && tree !== baseTree ? await differences(repository, baseTree, tree) : [];
  for (const { path } of edited)
    if (!own.some((change) => change.path === path) && copyIn(worktree, path))
      record.brought[path] = digestAt(top, path);
}

/** Whether the file is an artifact that was copied from the user's folder and is still unchanged. */
export function isAsCopied({ record, top }: Worktree, path: string): boolean {
  const digest = Object.hasOwn(record.brought, path) && record.brought[path];
  return Boolean(digest) && digest === digestAt(top, path);
}

/** Lists untracked files, including ignored ones. */
export async function untrackedFiles({ top }: Repository, pathspecs: readonly string[]): Promise<string[]> {
  return pathspecs.length === 0 ? [] : gitList(top, ['ls-files', '-z', '--others', '--', ...pathspecs]);
}

/** Copies a link as a plain file, so that a write in the worktree cannot reach the user's file. */
export function copyIn({ repository, top }: Worktree, path: string): boolean {
  const source = statSync(join(repository.top, path), { throwIfNoEntry: false });
  if (!source?.isFile() || !makeParents(top, path)) return false;
  const present = entryAt(top, path);
  if (present?.isFile() && present.size === source.size && Math.abs(present.mtimeMs - source.mtimeMs) < 0.01)
    return true;
  removeEntry(top, path);
  copyFileSync(join(repository.top, path), join(top, path));
  chmodSync(join(top, path), source.mode);
  utimesSync(join(top, path), source.atimeMs / 1000, source.mtimeMs / 1000);
  return true;
}

/** Null if no plain file is there. */
export function digestAt(top: string, path: string): string | null {
  return entryAt(top, path)?.isFile() ? digestOf(readFileSync(join(top, path))) : null;
}

export function digestOf(content: Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

function artifactSpecs(repository: Repository): string[] {
  return artifactFolders(repository)
    .filter((folder) => existsSync(join(repository.top, folder)))
    .map(literal);
}

function copySpecs({ prefix }: Repository, copy: readonly string[]): string[] {
  return copy.map((pattern) => posix.join(prefix, pattern)).flatMap(patternSpecs);
}

function patternSpecs(pattern: string): string[] {
  return /^(\.\.(\/|$)|\/)/.test(pattern) ? [] : [literal(pattern), `:(glob)${pattern}`];
}

/** A virtualenv holds absolute paths, so a copy of one would test the code in the user's folder. */
function withoutVirtualenvs(paths: readonly string[]): string[] {
  const virtualenvs = paths.filter((path) => path.endsWith('/pyvenv.cfg')).flatMap((path) => parentsOf(path).slice(-1));
  return paths.filter((path) => !isWithin(path, virtualenvs));
}
