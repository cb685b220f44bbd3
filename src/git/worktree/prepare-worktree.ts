import { rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/problem.ts';
import type { Config } from '../../core/catalog/catalog.ts';
import { isMisnamed, isWithin, makeParents, parentsOf, removeEntry, removeMisnamed } from '../paths.ts';
import type { Patch } from '../trees.ts';
import { copyUntracked, untrackedToCopy } from './copy-untracked.ts';
import { SetupFailure, setUp } from './setup.ts';
import { initSubmodules } from './submodules.ts';
import type { Worktree } from './worktree.ts';

/**
 * Makes a worktree hold `tree` on top of `base`, ready to work in: with its submodules, the files that git does not
 * carry, and `setup` done. Returns the ignored files and folders in it. Throws a SetupFailure if it cannot be ready.
 */
export async function prepareWorktree(
  worktree: Worktree,
  patch: Patch,
  config: Config,
  signal: AbortSignal,
): Promise<string[]> {
  const before = JSON.stringify(worktree.record);
  let ignored = await reset(worktree, patch, config);
  await initSubmodules(worktree).catch((error) => {
    throw new SetupFailure('The submodules could not be checked out in a worktree.', messageOf(error));
  });
  // What `setup` does to tracked files is no part of any task's change.
  if (await setUp(worktree, config, signal)) ignored = await reset(worktree, patch, config);
  if (JSON.stringify(worktree.record) !== before) worktree.save();
  return ignored;
}

/** As `furnish`, for an attempt. The task's own work may be what breaks `setup`, and mending that is then its job. */
export function prepareForWork(
  worktree: Worktree,
  patch: Patch,
  baseTree: string,
  config: Config,
  signal: AbortSignal,
): Promise<string[]> {
  return prepareWorktree(worktree, patch, config, signal).catch(async (error) => {
    if (!(error instanceof SetupFailure) || patch.tree === baseTree) throw error;
    await prepareWorktree(worktree, { base: patch.base, tree: baseTree }, config, signal);
    return reset(worktree, patch, config);
  });
}

/** Ignored files stay, since they are mostly caches, unless they are an earlier task's state or copies out of date. */
export async function reset(worktree: Worktree, { base, tree }: Patch, config: Config): Promise<string[]> {
  const { record, repository, top } = worktree;
  const earlier = record.brought;
  const [wanted] = await Promise.all([untrackedToCopy(repository, config.copy), worktree.checkOut(base, tree)]);
  const { untracked, ignored } = await worktree.survey();
  const isBrought = (path: string) => wanted.has(path);
  const isStale = (path: string) => isWithin(path, [`${repository.prefix}.state`]) || Object.hasOwn(earlier, path);
  const litter = [...untracked.filter((path) => !isWithin(path, record.byProducts)), ...ignored.filter(isStale)];
  for (const path of litter.filter((entry) => !isBrought(entry))) removeWithEmptyParents(top, path);
  for (const path of litter.filter((entry) => isMisnamed(top, entry))) removeMisnamed(top, path);
  makeParents(top, `${repository.prefix}.state`);
  await copyUntracked(worktree, wanted);
  // A copy that is new here may have made an ignored folder.
  return [...wanted].every((path) => Object.hasOwn(earlier, path)) ? ignored : (await worktree.survey()).ignored;
}

/** Returns what it removed. */
export function removeStrays(worktree: Worktree): string[] {
  const strays = worktree.record.strays.splice(0);
  for (const path of strays) removeWithEmptyParents(worktree.top, path);
  if (strays.length > 0) worktree.save();
  return strays;
}

function removeWithEmptyParents(top: string, path: string): void {
  if (!removeEntry(top, path)) return;
  try {
    for (const parent of parentsOf(path).reverse()) rmdirSync(join(top, parent));
  } catch {
    // The first folder that holds anything else ends it.
  }
}
