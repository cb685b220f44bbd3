import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../base/limits.ts';
import { mapText, passagesText } from '../brief/bearings.ts';
import { contextText } from '../brief/task-text.ts';
import { looseText } from '../formats/encoding.ts';
import type { Task } from '../generated/formats.ts';
import { gitList } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { readIfPresent } from '../platform/files.ts';

interface Listing {
  map: string;
  tracked: ReadonlySet<string>;
}

/** Listed once in a run, which also keeps the start of every brief the same for the prompt cache. */
const listings = new WeakMap<Repository, Promise<Listing>>();

/** A map of the project, and for a first attempt the passages that the task's context points to. */
export async function bearingsFor(
  repository: Repository,
  folder: string,
  task: Task,
  isFirst: boolean,
): Promise<{ map: string; passages: string }> {
  const listing = listings.get(repository) ?? list(repository);
  listings.set(repository, listing);
  const { map, tracked } = await listing;
  const textOf = (path: string): string | undefined => {
    // A model wrote the path, so only an ordinary tracked file is quoted.
    const stats = tracked.has(path) ? lstatSync(join(folder, path), { throwIfNoEntry: false }) : undefined;
    const bytes = stats?.isFile() && stats.size <= LIMITS.fileBytes ? readIfPresent(join(folder, path)) : undefined;
    const text = bytes && looseText(bytes);
    return text?.includes('\0') ? undefined : text;
  };
  return { map, passages: isFirst ? passagesText(contextText(task), textOf) : '' };
}

async function list({ root }: Repository): Promise<Listing> {
  const paths = await gitList(root, ['ls-files', '-z']).catch(() => []);
  return { map: mapText(paths), tracked: new Set(paths) };
}
