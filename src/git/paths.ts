import { lstatSync, mkdirSync, readdirSync, rmSync, type Stats } from 'node:fs';
import { join, posix } from 'node:path';
import { someOf } from '../base/text.ts';
import { ARTIFACTS, LIVE_STATE } from '../store/layout.ts';
import type { Repository } from './repository.ts';

const NAMED_AT_MOST = 5;

/** Whether `path` is one of `places` or lies in one. */
export function isWithin(path: string, places: readonly string[]): boolean {
  return places.some((place) => path === place || path.startsWith(`${place}/`));
}

export function inRepository({ prefix }: Repository, paths: readonly string[]): string[] {
  return paths.map((path) => prefix + path);
}

/** Starts with `../` for a path outside the project. */
export function inProject({ prefix }: Repository, path: string): string {
  return path.startsWith(prefix) ? path.slice(prefix.length) : posix.relative(`/${prefix}`, `/${path}`);
}

/** The state whose copy in a worktree is never kept or landed. */
export function unlandedState(repository: Repository): string[] {
  return inRepository(repository, [...LIVE_STATE, '.state/run']);
}

export function artifactFolders(repository: Repository): string[] {
  return inRepository(repository, ARTIFACTS);
}

/** The folders that lead to `path`, outermost first. */
export function parentsOf(path: string): string[] {
  const parts = path.split('/').slice(0, -1);
  return parts.map((_, index) => parts.slice(0, index + 1).join('/'));
}

/** What is at `path` itself, or undefined if nothing is or if only a link leads there. */
export function entryAt(top: string, path: string): Stats | undefined {
  const stat = (place: string) => lstatSync(join(top, place), { throwIfNoEntry: false });
  return parentsOf(path).every((parent) => stat(parent)?.isDirectory()) ? stat(path) : undefined;
}

/** Removes a link itself, and never what it leads to. False if nothing was there. */
export function removeEntry(top: string, path: string): boolean {
  if (!entryAt(top, path)) return false;
  rmSync(join(top, path), { recursive: true, force: true });
  return true;
}

/** Whether git has listed a name that is not UTF-8, which no string leads back to. */
export function isMisnamed(top: string, path: string): boolean {
  return path.includes('\uFFFD') && !entryAt(top, path);
}

/** Finds such a file again by its bytes. */
export function removeMisnamed(top: string, path: string): void {
  let place = Buffer.from(top);
  for (const part of path.split('/')) {
    const name = readdirSync(place, 'buffer').find((bytes) => bytes.toString() === part);
    if (!name) return;
    place = Buffer.concat([place, Buffer.from('/'), name]);
  }
  rmSync(place, { recursive: true, force: true });
}

/** Makes the folders that lead to `path`. False if a file or a link stands where one belongs. */
export function makeParents(top: string, path: string): boolean {
  return parentsOf(path).every((parent) => {
    const entry = lstatSync(join(top, parent), { throwIfNoEntry: false });
    if (!entry) mkdirSync(join(top, parent));
    return !entry || entry.isDirectory();
  });
}

/** `path` itself, or all that lies below it if it is a folder. Links are listed, not followed. */
export function filesAt(top: string, path: string): string[] {
  if (!entryAt(top, path)?.isDirectory()) return [path];
  return readdirSync(join(top, path)).flatMap((name) => filesAt(top, `${path}/${name}`));
}

/** For messages: a few paths as the person knows them, and how many more there are. */
export function namePaths(repository: Repository, paths: readonly string[]): string {
  return someOf(
    paths.map((path) => inProject(repository, path)),
    NAMED_AT_MOST,
  );
}
