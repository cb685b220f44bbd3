import { writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { writeDurably } from '../../platform/files.ts';
import { gitBytes } from '../git.ts';
import type { KeptWork, Work } from '../kept-work.ts';
import { entryAt, inProject, makeParents, removeEntry } from '../paths.ts';
import type { Repository } from '../repository.ts';
import { editTree } from '../trees.ts';
import { digestAt, digestOf } from './copy-untracked.ts';
import type { Worktree } from './worktree.ts';

/** Returns the tree to commit for the task's work, which leaves out the artifacts that git ignores. */
export function withoutIgnoredArtifacts(repository: Repository, work: Work): Promise<string> {
  const absent = { mode: '0', id: '0'.repeat(work.tree.length) };
  const entries = Object.keys(work.ignoredArtifacts).map((path) => ({ path, ...absent }));
  return editTree(repository, work.tree, entries);
}

/** Writes the git-ignored artifacts into a worktree, because the task's `verify` may look for them. */
export async function writeIgnoredArtifacts({ repository, top }: Worktree, work: Work): Promise<void> {
  for (const path of Object.keys(work.ignoredArtifacts)) {
    removeEntry(top, path);
    if (makeParents(top, path)) writeFileSync(join(top, path), await contentOf(repository, work, path));
  }
}

/**
 * Writes the git-ignored artifacts into the user's folder, and returns notices for the user. If the user has changed
 * one since the task saw it, the task's version is written beside it. It is safe to repeat.
 */
export async function deliverIgnoredArtifacts(repository: Repository, work: KeptWork): Promise<string[]> {
  const notices: string[] = [];
  for (const [path, seen] of Object.entries(work.ignoredArtifacts)) {
    const content = await contentOf(repository, work, path);
    const present = digestAt(repository.top, path);
    if (present === digestOf(content)) continue;
    const isFree =
      present === null ? makeParents(repository.top, path) && !entryAt(repository.top, path) : present === seen;
    const { dir, name, ext } = posix.parse(path);
    const target = isFree ? path : `${dir}/${name}.${work.commit.slice(0, 7)}${ext}`;
    writeDurably(join(repository.top, target), content);
    if (isFree) continue;
    const [theirs, ours] = [inProject(repository, path), inProject(repository, target)];
    notices.push(`${theirs} changed in your folder meanwhile, and stays as it is. The task's version is ${ours}.`);
  }
  return notices;
}

function contentOf({ top }: Repository, { tree }: Work, path: string): Promise<Buffer> {
  return gitBytes(top, ['cat-file', '--filters', `${tree}:${path}`]);
}
