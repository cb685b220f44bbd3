import { refusal } from '../../base/problem.ts';
import { OVERVIEW_FILE } from '../../formats/overview/layout.ts';
import type { Task } from '../../generated/formats.ts';
import { tryGit } from '../git.ts';
import type { Repository } from '../repository.ts';
import { commitOf } from './branch-range.ts';
import { commitsByTask, readLog } from './task-commits.ts';

export interface Since {
  /** The commits of `ref..HEAD`. */
  commits: Set<string>;
  /** Maps each task's id to its newest commit among them. A rebase changes commit ids but keeps trailers. */
  landings: Map<string, string>;
  /** The overview at `ref`, if it was committed. */
  overview?: Buffer;
}

export async function since(repository: Repository, ref: string, tasks: Iterable<Task>): Promise<Since> {
  const { top, prefix } = repository;
  const base = await commitOf(repository, ref);
  if (!base) throw refusal(`"${ref}" is not a commit in this repository.`, 'Name a branch, a tag or a commit.');

  const [log, overview] = await Promise.all([
    readLog(top, [`${base}..HEAD`, '--']),
    tryGit(top, ['cat-file', 'blob', `${base}:${prefix}${OVERVIEW_FILE}`]),
  ]);
  const commits = new Set(log.map(({ commit }) => commit));
  const landings = new Map([...commitsByTask(log, tasks)].map(([taskId, [newest]]) => [taskId, newest?.commit ?? '']));
  return { commits, landings, overview: overview.exitCode === 0 ? overview.stdout : undefined };
}
