import { fileStem } from '../core/plan/ids.ts';
import type { TreeEntry } from './changes.ts';
import { git } from './git.ts';
import { commitInFile } from './ref-files.ts';
import type { Repository } from './repository.ts';
import { type Patch, scratchCommit } from './trees.ts';

/** A task's work that has not landed: one commit on its base, which says all that is needed to go on from it. */
export interface Work extends Patch {
  /** Files whose conflicts no attempt has dealt with yet. */
  conflicts: string[];
  /** Artifacts in `tree` that git ignores, each with the digest of the person's copy that it started from, if any. */
  ignoredArtifacts: Record<string, string | null>;
  /** Files that came from the person's folder, as they were then. */
  taken?: TreeEntry[];
}

export interface KeptWork extends Work {
  commit: string;
}

export const WORK_REFS = 'refs/taskbus';
const REMEMBERED = 32;
const NOT_IN_A_REF = /[\p{Cc} ~^?*[\\%/<>|"]|^\.|\.(?=\.|$|lock$)|@(?=\{|$)/gu;

/** `refs/taskbus/<id with #>`, with what a ref cannot hold written as in a URL. */
export function workRef(taskId: string): string {
  const escaped = (character: string) => Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
  return `${WORK_REFS}/${fileStem(taskId).normalize('NFC').replace(NOT_IN_A_REF, escaped)}`;
}

/** Work that was kept lately, by its commit. */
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
  for (const old of [...recent.keys()].slice(0, -REMEMBERED)) recent.delete(old);
  return { ...work, commit };
}

export async function dropWork({ top }: Repository, taskId: string): Promise<void> {
  await git(top, ['update-ref', '-d', workRef(taskId)]);
}

/** A person may point the ref at a commit of their own, which has no note. */
function parseNote(body: string): Partial<Work> {
  try {
    return JSON.parse(body);
  } catch {
    return {};
  }
}
