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

/** Lists the state paths that are never kept or landed from a worktree. */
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

/** Returns the `lstat` of `path`, or undefined if it is missing or one of its parents is a link. */
export function entryAt(top: string, path: string): Stats | undefined {
  const stat = (place: string) => lstatSync(join(top, place), { throwIfNoEntry: false });
  return parentsOf(path).every((parent) => stat(parent)?.isDirectory()) ? stat(path) : undefined;
}

/** Removes `path` without following links. Returns false if nothing was there. */
export function removeEntry(top: string, path: string): boolean {
  if (!entryAt(top, path)) return false;
  rmSync(join(top, path), { recursive: true, force: true });
  return true;
}

/** Whether git listed a name that is not UTF-8. Node cannot open such a file by its decoded name. */
export function isMisnamed(top: string, path: string): boolean {
  return path.includes('\uFFFD') && !entryAt(top, path);
}

/** Removes a file whose name is not UTF-8, by finding the name's bytes. */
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

/** Formats a few project-relative paths for a message, and counts the rest. */
export function namePaths(repository: Repository, paths: readonly string[]): string {
  return someOf(
    paths.map((path) => inProject(repository, path)),
    NAMED_AT_MOST,
  );
}
