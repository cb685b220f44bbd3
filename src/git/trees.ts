import { createHash, randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lendTerminal } from '../platform/terminal.ts';
import type { TreeEntry } from './changes.ts';
import { type GitOptions, git, gitFailure, gitList, nulSeparated, tryGit } from './git.ts';
import type { Tip } from './head.ts';
import { isWithin, parentsOf, unlandedState } from './paths.ts';
import { type Repository, readSetting } from './repository.ts';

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

/** An index of taskbus's holds every file and stands alone, however the user has set theirs up. */
export const WHOLE_INDEX = ['sparseCheckout', 'splitIndex', 'untrackedCache', 'ignoreStat'].map(
  (key) => `core.${key}=false`,
);

const SCRATCH_AUTHOR = {
  GIT_AUTHOR_NAME: 'taskbus',
  GIT_AUTHOR_EMAIL: 'taskbus@localhost',
  GIT_COMMITTER_NAME: 'taskbus',
  GIT_COMMITTER_EMAIL: 'taskbus@localhost',
};

/** `replay` labels its markers with commit ids, which distinguishes them from markers that a file holds on purpose. */
export const CONFLICT_MARKER = /^(<{7,}|>{7,}) [0-9a-f]{40}/;

/**
 * Applies a change to another commit without a working tree. Both sides are made children of the change's base, so that
 * commits which the user has since dropped or rewritten do not come back. `made` is a commit that may be the change's
 * side already.
 */
export async function replay(repository: Repository, patch: Patch, onto: Tip, made?: Patch & Tip): Promise<Merged> {
  const { base } = patch;
  if (base === onto.commit) return { tree: patch.tree, conflicts: [] };
  const sideWith = (tree: string): string | Promise<string> =>
    made?.base === base && made.tree === tree ? made.commit : scratchCommit(repository, { base, tree }, 'merge');
  return mergeCommits(repository, await Promise.all([onto.tree, patch.tree].map(sideWith)));
}

/** Merges two commits without a working tree. */
export async function mergeCommits({ top }: Repository, sides: readonly string[]): Promise<Merged> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ...sides];
  const result = await tryGit(top, args);
  const [tree, ...conflicts] = result.stdout.toString().split('\0').filter(Boolean);
  if (tree === undefined) throw gitFailure(args, result);
  // git names no file when a rename splits a folder, so the conflict is reported at the root.
  return { tree, conflicts: result.exitCode !== 0 && conflicts.length === 0 ? ['.'] : conflicts };
}

/** Makes a commit that never reaches a branch, and so needs neither the user's identity nor a signature. */
export function scratchCommit(
  { top }: Repository,
  { base, tree }: Patch,
  message: string,
  secondParent?: string,
): Promise<string> {
  const parents = ['-p', base, ...(secondParent ? ['-p', secondParent] : [])];
  return git(top, ['commit-tree', tree, ...parents], { input: message, env: SCRATCH_AUTHOR });
}

/** Makes a commit for the user's branch, in their name, and signed if their config says so. `authorOf` is a commit that it replaces. */
export async function branchCommit(
  repository: Repository,
  { base, tree }: Patch,
  message: string,
  { authorOf, merges }: { authorOf?: string; merges?: string } = {},
): Promise<string> {
  const signed = (await readSetting(repository, 'commit.gpgSign', 'bool')) === 'true';
  const args = ['commit-tree', ...(signed ? ['-S'] : []), tree, '-p', base, ...(merges ? ['-p', merges] : [])];
  const author =
    authorOf &&
    (await git(repository.top, ['show', '-s', '--no-show-signature', '--format=%an%n%ae%n%aI', authorOf, '--'])).split(
      '\n',
    );
  const env = author ? { GIT_AUTHOR_NAME: author[0], GIT_AUTHOR_EMAIL: author[1], GIT_AUTHOR_DATE: author[2] } : {};
  const commit = (): Promise<string> => git(repository.top, args, { input: message, terminal: signed, env });
  return signed ? lendTerminal(commit) : commit();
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
  return withTemporaryIndex(async (index) => {
    await git(top, ['read-tree', tree], index);
    await edit(index);
    return git(top, ['write-tree'], index);
  });
}

/** Calls `use` with an empty temporary index. */
export async function withTemporaryIndex<T>(use: (index: GitOptions) => Promise<T>): Promise<T> {
  const file = join(tmpdir(), `taskbus-index-${randomUUID()}`);
  try {
    return await use({ env: { GIT_INDEX_FILE: file }, settings: WHOLE_INDEX });
  } finally {
    rmSync(file, { force: true });
  }
}

/** Identifies a tree without its live state, so that a state commit does not change the id. */
export async function codeId(repository: Repository, tree: string): Promise<string> {
  const levels = parentsOf(`${repository.prefix}.state/`).map((folder) => `${folder}/`);
  const entries = await gitList(repository.top, ['--literal-pathspecs', 'ls-tree', '-z', tree, '--', '.', ...levels]);
  const state = unlandedState(repository);
  const code = entries.filter((entry) => !isWithin(entry.slice(entry.indexOf('\t') + 1), state));
  return createHash('sha256').update(nulSeparated(code)).digest('hex');
}
