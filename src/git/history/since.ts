import { refusal } from '../../base/problem.ts';
import { idKey } from '../../core/plan/ids.ts';
import { OVERVIEW_FILE } from '../../formats/overview/layout.ts';
import { TASK_TRAILER } from '../branch/commit-message.ts';
import { gitList, tryGit } from '../git.ts';
import type { Repository } from '../repository.ts';
import { LOG } from './task-commits.ts';

export interface Since {
  /** The commits of `ref..HEAD`. */
  commits: Set<string>;
  /** Maps each task's id key to the newest commit with its trailer. A rebase changes commit ids but keeps trailers. */
  landings: Map<string, string>;
  /** The overview at `ref`, if it was committed. */
  overview?: Buffer;
}

export async function since({ top, prefix }: Repository, ref: string): Promise<Since> {
  const found = await tryGit(top, ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`]);
  if (found.exitCode !== 0)
    throw refusal(`"${ref}" is not a commit in this repository.`, 'Name a branch, a tag or a commit.');
  const base = found.stdout.toString().trim();
  const format = `--format=%H%n%(trailers:key=${TASK_TRAILER},valueonly)`;
  const [log, overview] = await Promise.all([
    gitList(top, [...LOG, '-z', '--reverse', format, `${base}..HEAD`, '--']),
    tryGit(top, ['cat-file', 'blob', `${base}:${prefix}${OVERVIEW_FILE}`]),
  ]);
  const [commits, landings] = [new Set<string>(), new Map<string, string>()];
  for (const entry of log) {
    const [commit = '', ...taskIds] = entry.trim().split('\n');
    commits.add(commit);
    for (const taskId of taskIds) landings.set(idKey(taskId), commit);
  }
  return { commits, landings, overview: overview.exitCode === 0 ? overview.stdout : undefined };
}
