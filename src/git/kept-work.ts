import { realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { batched } from '../base/serial-queue.ts';
import { fileStem } from '../core/plan/ids.ts';
import type { TreeEntry } from './changes.ts';
import { differences } from './changes.ts';
import { git } from './git.ts';
import { commitInFile } from './head.ts';
import { requireObjects } from './pruning.ts';
import type { Repository } from './repository.ts';
import { editTree, type Patch, scratchCommit } from './trees.ts';

/** A task's work that has not landed. It is stored as one commit on its base, with these fields in the message. */
export interface Work extends Patch {
  /** Files whose conflicts no attempt has dealt with yet. */
  conflicts: string[];
  /**
   * Maps each git-ignored artifact in `tree` to the digest of the user's copy when the task started, or null if none.
   */
  ignoredArtifacts: Record<string, string | null>;
  /** The files that were taken from the user's folder. */
  taken?: Taken[];
  /** Identifies the result file that they were taken for, if no claim reported them. */
  takenFor?: string;
}

/** A file from the user's folder, with only the task's edits in it. */
export interface Taken extends TreeEntry {
  /** The committed version that the edits were made to. */
  before?: TreeEntry;
  /** The file as it was in the folder, if it held edits of the user's too. */
  seen?: TreeEntry;
  /** It may hold edits of the user's that could not be taken out, so it lands only if they say so. */
  unsure?: true;
}

export interface KeptWork extends Work {
  commit: string;
  ref: string;
}

const SHARED_REFS = 'refs/taskbus';
const CACHE_SIZE = 32;
const NOT_IN_A_REF = /[\p{Cc} ~^?*[\\%/<>|"]|^\.|\.(?=\.|$|lock$)|@(?=\{|$)/gu;

/**
 * The folder of the project's refs. All the projects and linked worktrees of a repository share its refs, and may use
 * the same ids. So any but the one at the top of the main worktree has a folder of its own.
 */
export function workRefs({ prefix, gitDir, commonDir }: Repository): string {
  const worktree = realpathSync(gitDir) === commonDir ? '' : `${basename(gitDir)}:`;
  const project = worktree + prefix.slice(0, -1);
  return project === '' ? SHARED_REFS : `${SHARED_REFS}-projects/${refName(project)}`;
}

export function workRef(repository: Repository, taskId: string): string {
  return `${workRefs(repository)}/${refName(fileStem(taskId))}`;
}

/** Characters that a ref cannot hold are percent-encoded. */
export function refName(text: string): string {
  const escaped = (character: string) => Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
  return text.replaceAll(':', '#').normalize('NFC').replace(NOT_IN_A_REF, escaped);
}

/** Caches recently kept work by its commit id. */
const recent = new Map<string, KeptWork>();

export async function readWork(repository: Repository, taskId: string): Promise<KeptWork | undefined> {
  const ref = workRef(repository, taskId);
  const known = recent.get(commitInFile(repository, ref) ?? '');
  return known ?? (await readRef(repository, ref)) ?? (await unsortedWork(repository, taskId));
}

/** `needs` is a commit that git must not prune while the work lasts. */
export async function keepWork(repository: Repository, taskId: string, work: Work, needs?: string): Promise<KeptWork> {
  const { conflicts, ignoredArtifacts, taken, takenFor } = work;
  const note = JSON.stringify({ conflicts, ignoredArtifacts, taken, takenFor, sorted: true });
  const commit = await scratchCommit(
    repository,
    work,
    `Work on ${taskId}\n\n${note}\n`,
    await withTaken(repository, work, needs),
  );
  const kept = { ...work, commit, ref: workRef(repository, taskId) };
  await requireObjects(repository, commit, work.base);
  await git(repository.top, ['update-ref', kept.ref, commit]);
  recent.set(commit, kept);
  for (const old of [...recent.keys()].slice(0, -CACHE_SIZE)) recent.delete(old);
  return kept;
}

/** Landing compares the user's files with the taken ones, which a later step may have replaced in the work's own tree. */
async function withTaken(repository: Repository, work: Work, needs: string | undefined): Promise<string | undefined> {
  const tree = await editTree(repository, work.tree, work.taken ?? []);
  return tree === work.tree ? needs : scratchCommit(repository, { ...work, tree }, 'As it was taken', needs);
}

export async function dropWork(repository: Repository, taskId: string): Promise<void> {
  const unsorted = await unsortedWork(repository, taskId);
  if (unsorted) await deleteRef(repository, unsorted.ref);
  await deleteRef(repository, workRef(repository, taskId));
}

const deletions = new WeakMap<Repository, (ref: string) => Promise<unknown>>();

/** Every deletion locks `packed-refs`, so those of a batch of tasks go in one call. */
function deleteRef(repository: Repository, ref: string): Promise<unknown> {
  const deleteAll = (refs: string[]): Promise<string> =>
    git(repository.top, ['update-ref', '--stdin'], {
      input: [...new Set(refs)].map((one) => `delete ${one}\n`).join(''),
    });
  const remove = deletions.get(repository) ?? batched(deleteAll);
  deletions.set(repository, remove);
  return remove(ref);
}

/** Files the kept work of `from`, if it has any, under another id. */
export async function moveWork(repository: Repository, from: string, to: string): Promise<void> {
  const work = await readWork(repository, from);
  if (!work) return;
  recent.delete(work.commit);
  await git(repository.top, ['update-ref', workRef(repository, to), work.commit]);
  await dropWork(repository, from);
}

/** Version 0.1.0 kept every project's work in the shared folder. Such work is this project's if it changes files here. */
async function unsortedWork(repository: Repository, taskId: string): Promise<KeptWork | undefined> {
  if (workRefs(repository) === SHARED_REFS) return undefined;
  const work = await readRef(repository, `${SHARED_REFS}/${refName(fileStem(taskId))}`);
  if (!work || 'sorted' in work) return undefined;
  const change = await differences(repository, work.base, work.tree);
  return change.some(({ path }) => path.startsWith(repository.prefix)) ? work : undefined;
}

async function readRef({ top }: Repository, ref: string): Promise<KeptWork | undefined> {
  const format = '--format=%(objectname)%00%(tree)%00%(parent)%00%(contents:body)';
  const [commit, tree, parents, body = ''] = (await git(top, ['for-each-ref', format, ref])).split('\0');
  const base = parents?.split(' ')[0];
  if (!commit || !tree || !base) return undefined;
  return { conflicts: [], ignoredArtifacts: {}, ...parseNote(body), commit, ref, tree, base };
}

/** The user may point the ref at a commit of their own, which has no JSON note. */
function parseNote(body: string): Partial<Work> {
  try {
    return JSON.parse(body);
  } catch {
    return {};
  }
}
