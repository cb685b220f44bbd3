import { fileStem } from '../core/plan/ids.ts';
import type { TreeEntry } from './changes.ts';
import { git } from './git.ts';
import { commitInFile } from './head.ts';
import type { Repository } from './repository.ts';
import { type Patch, scratchCommit } from './trees.ts';

/** A task's work that has not landed. It is stored as one commit on its base, with these fields in the message. */
export interface Work extends Patch {
  /** Files whose conflicts no attempt has dealt with yet. */
  conflicts: string[];
  /**
   * Maps each git-ignored artifact in `tree` to the digest of the user's copy when the task started, or null if none.
   */
  ignoredArtifacts: Record<string, string | null>;
  /** The files that were taken from the user's folder, as they were at that time. */
  taken?: TreeEntry[];
}

export interface KeptWork extends Work {
  commit: string;
}

export const WORK_REFS = 'refs/taskbus';
const CACHE_SIZE = 32;
const NOT_IN_A_REF = /[\p{Cc} ~^?*[\\%/<>|"]|^\.|\.(?=\.|$|lock$)|@(?=\{|$)/gu;

/** Returns `refs/taskbus/<id with #>`. Characters that a ref cannot hold are percent-encoded. */
export function workRef(taskId: string): string {
  const escaped = (character: string) => Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
  return `${WORK_REFS}/${fileStem(taskId).normalize('NFC').replace(NOT_IN_A_REF, escaped)}`;
}

/** Caches recently kept work by its commit id. */
const recent = new Map<string, KeptWork>();

export async function readWork(repository: Repository, taskId: string): Promise<KeptWork | undefined> {
  const known = recent.get(commitInFile(repository, workRef(taskId)) ?? '');
  if (known) return known;
  const { top } = repository;
  const format = '--format=%(objectname)%00%(tree)%00%(parent)%00%(contents:body)';
  const [commit, tree, parents, body = ''] = (await git(top, ['for-each-ref', format, workRef(taskId)])).split('\0');
  const base = parents?.split(' ')[0];
  if (!commit || !tree || !base) return undefined;
  return { conflicts: [], ignoredArtifacts: {}, ...parseNote(body), commit, tree, base };
}

export async function keepWork(repository: Repository, taskId: string, work: Work): Promise<KeptWork> {
  const note = JSON.stringify({
    conflicts: work.conflicts,
    ignoredArtifacts: work.ignoredArtifacts,
    taken: work.taken,
  });
  const commit = await scratchCommit(repository, work, `Work on ${taskId}\n\n${note}\n`);
  await git(repository.top, ['update-ref', workRef(taskId), commit]);
  recent.set(commit, { ...work, commit });
  for (const old of [...recent.keys()].slice(0, -CACHE_SIZE)) recent.delete(old);
  return { ...work, commit };
}

export async function dropWork({ top }: Repository, taskId: string): Promise<void> {
  await git(top, ['update-ref', '-d', workRef(taskId)]);
}

/** The user may point the ref at a commit of their own, which has no JSON note. */
function parseNote(body: string): Partial<Work> {
  try {
    return JSON.parse(body);
  } catch {
    return {};
  }
}
