import { createHash, randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TreeEntry } from './changes.ts';
import { type GitOptions, git, gitFailure, gitList, nulSeparated, tryGit } from './git.ts';
import type { Tip } from './head.ts';
import { isWithin, parentsOf, unlandedState } from './paths.ts';
import type { Repository } from './repository.ts';
import { readSetting } from './settings.ts';

/** A change: the commit that it started from, and the tree that it led to. */
export interface Patch {
  base: string;
  tree: string;
}

export interface Merged {
  /** With markers in it, if there are conflicts. */
  tree: string;
  conflicts: string[];
}

const SCRATCH_AUTHOR = {
  GIT_AUTHOR_NAME: 'taskbus',
  GIT_AUTHOR_EMAIL: 'taskbus@localhost',
  GIT_COMMITTER_NAME: 'taskbus',
  GIT_COMMITTER_EMAIL: 'taskbus@localhost',
};

/** The labels of `replay`'s markers are commit ids, which tells them from markers that a file means to hold. */
export const CONFLICT_MARKER = /^(<{7,}|>{7,}) [0-9a-f]{40}/;

/**
 * Applies a change to another commit, touching no working tree. Both sides are made children of the change's base, so
 * that commits which the person has dropped or rewritten since do not come back with it.
 */
export async function replay(repository: Repository, patch: Patch, onto: Tip): Promise<Merged> {
  if (patch.base === onto.commit) return { tree: patch.tree, conflicts: [] };
  const sides = await Promise.all(
    [onto.tree, patch.tree].map((tree) => scratchCommit(repository, { base: patch.base, tree }, 'merge')),
  );
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ...sides];
  const result = await tryGit(repository.top, args);
  const [tree, ...conflicts] = result.stdout.toString().split('\0').filter(Boolean);
  if (tree === undefined) throw gitFailure(args, result);
  // A folder that was split in a rename is a conflict of no one file.
  return { tree, conflicts: result.exitCode !== 0 && conflicts.length === 0 ? ['.'] : conflicts };
}

/** A commit that never reaches a branch, and so needs neither the person's identity nor their signature. */
export function scratchCommit({ top }: Repository, { base, tree }: Patch, message: string): Promise<string> {
  return git(top, ['commit-tree', tree, '-p', base], { input: message, env: SCRATCH_AUTHOR });
}

/** A commit for the person's branch: in their name, and signed if theirs are. */
export async function branchCommit(repository: Repository, { base, tree }: Patch, message: string): Promise<string> {
  const signed = (await readSetting(repository, 'commit.gpgSign', 'bool')) === 'true';
  return git(repository.top, ['commit-tree', ...(signed ? ['-S'] : []), tree, '-p', base], {
    input: message,
    terminal: signed,
  });
}

/** `tree` with these entries set, or removed where the mode is zero. */
export async function editTree(repository: Repository, tree: string, entries: readonly TreeEntry[]): Promise<string> {
  if (entries.length === 0) return tree;
  const input = nulSeparated(entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`));
  return buildTree(repository, tree, (index) =>
    git(repository.top, ['update-index', '-z', '--index-info'], { ...index, input }),
  );
}

/** Loads `tree` into an index of its own, lets `edit` change that, and returns the tree that results. */
export function buildTree(
  { top }: Repository,
  tree: string,
  edit: (index: GitOptions) => Promise<unknown>,
): Promise<string> {
  return withOwnIndex(async (index) => {
    await git(top, ['read-tree', tree], index);
    await edit(index);
    return git(top, ['write-tree'], index);
  });
}

/** Lends an empty index that is nobody else's. */
export async function withOwnIndex<T>(use: (index: GitOptions) => Promise<T>): Promise<T> {
  const file = join(tmpdir(), `taskbus-index-${randomUUID()}`);
  try {
    return await use({ env: { GIT_INDEX_FILE: file } });
  } finally {
    rmSync(file, { force: true });
  }
}

/** Identifies a tree less the live state, so that a state commit leaves it the same. */
export async function codeId(repository: Repository, tree: string): Promise<string> {
  const levels = parentsOf(`${repository.prefix}.state/`).map((folder) => `${folder}/`);
  const entries = await gitList(repository.top, ['--literal-pathspecs', 'ls-tree', '-z', tree, '--', '.', ...levels]);
  const state = unlandedState(repository);
  const code = entries.filter((entry) => !isWithin(entry.slice(entry.indexOf('\t') + 1), state));
  return createHash('sha256').update(nulSeparated(code)).digest('hex');
}
