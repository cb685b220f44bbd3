import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { git, tryGit } from './git.ts';
import { branchInFile, commitInFile } from './ref-files.ts';
import type { Repository } from './repository.ts';

export interface Tip {
  commit: string;
  tree: string;
}

export interface Head extends Tip {
  /** The full ref, or undefined if HEAD is detached. */
  branch?: string;
}

/** What git keeps in its folder while each operation is open. */
export const OPEN_OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
  BISECT_LOG: 'bisect',
};

const lastRead = new WeakMap<Repository, Tip>();

export async function readHead(repository: Repository, ref = 'HEAD'): Promise<Head> {
  const last = lastRead.get(repository);
  const branch = ref === 'HEAD' ? branchInFile(repository) : ref;
  if (last && branch && commitInFile(repository, branch) === last.commit) return { ...last, branch };
  const answer = await git(repository.top, ['rev-parse', ref, `${ref}^{tree}`, '--symbolic-full-name', ref, '--']);
  const [commit = '', tree = '', name = ''] = answer.split('\n');
  lastRead.set(repository, { commit, tree });
  return { commit, tree, branch: name.startsWith('refs/heads/') ? name : undefined };
}

/** Why nothing may be committed to `branch` just now, if anything is in the way. */
export function obstacle({ gitDir }: Repository, head: Head, branch: string | undefined): string | undefined {
  const open = Object.entries(OPEN_OPERATIONS).find(([file]) => existsSync(join(gitDir, file)));
  if (open) return `A ${open[1]} is in progress. Finish or abort it.`;
  if (head.branch === undefined) return `HEAD is detached. Switch to ${branch ? branchName(branch) : 'a branch'}.`;
  if (branch === undefined || head.branch === branch) return undefined;
  return `You are on ${branchName(head.branch)}, and this run lands on ${branchName(branch)}. Switch back to it.`;
}

export function branchName(ref: string): string {
  return ref.replace(/^refs\/heads\//, '');
}

export async function isAncestor({ top }: Repository, commit: string, of: string): Promise<boolean> {
  return (await tryGit(top, ['merge-base', '--is-ancestor', '--end-of-options', commit, of])).exitCode === 0;
}

/** The branch that a run lands on: the first one that HEAD was seen on. */
export class RunBranch {
  #ref: string | undefined;
  readonly #repository: Repository;

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  /** Where the branch stands, wherever the person has gone meanwhile, and what keeps it from moving. */
  async read(): Promise<{ tip: Head; obstacle?: string }> {
    const head = await readHead(this.#repository);
    this.#ref ??= head.branch;
    const tip = head.branch === this.#ref ? head : await readHead(this.#repository, this.#ref).catch(() => head);
    return { tip, obstacle: obstacle(this.#repository, head, this.#ref) };
  }
}
