import { idKey } from '../../core/plan/ids.ts';
import { TASK_TRAILER, UNDO_TRAILER } from '../branch/commit-message.ts';
import { gitList, tryGit } from '../git.ts';
import type { Repository } from '../repository.ts';

/** The user's `log.showSignature` setting would mix gpg's output into the log. */
export const LOG = ['log', '--no-show-signature', '--no-color'];

/** A commit, with the ids in its trailers. Each is empty if it has no such trailer. */
interface TaskCommit {
  commit: string;
  landed: string;
  undone: string;
}

/** The placeholder for a trailer's value in a format of `git log`. */
export function trailerValue(key: string): string {
  return `%(trailers:key=${key},valueonly,separator=%x2C)`;
}

/** Lists the commits that the `git log` arguments in `range` select, newest first. */
export async function taskCommits(folder: string, range: readonly string[]): Promise<TaskCommit[]> {
  const format = `--format=%H%n${trailerValue(TASK_TRAILER)}%n${trailerValue(UNDO_TRAILER)}`;
  return (await gitList(folder, [...LOG, '-z', format, ...range])).map((entry) => {
    const [commit = '', landed = '', undone = ''] = entry.split('\n');
    return { commit, landed, undone };
  });
}

/** The files in each task's commits, relative to `folder`. None outside git. */
export async function landedFiles(folder: string): Promise<Map<string, string[]>> {
  const format = `--format=%x01${trailerValue(TASK_TRAILER)}`;
  const args = ['-c', 'core.quotePath=false', ...LOG, `--grep=^${TASK_TRAILER}: `, '--name-only', '--relative', format];
  const log = await tryGit(folder, args).catch(() => undefined);
  const landed = new Map<string, string[]>();
  for (const commit of log?.stdout.toString().split('\x01') ?? []) {
    const [taskId = '', ...files] = commit.split('\n').filter(Boolean);
    landed.set(taskId, [...(landed.get(taskId) ?? []), ...files]);
  }
  return landed;
}

/** Every run does this search, so its cost must not grow with the history. */
const RECENT_COMMITS = 2000;

/**
 * Maps each task's id key to its newest commit on this branch that `undo` has not reverted. This is only a hint,
 * because a trailer survives a manual revert and is lost in a squash.
 */
export async function landingsSeen(repository: Repository): Promise<Map<string, string>> {
  const commits = await recentCommits(repository);
  const seen = new Map<string, string>();
  for (const { commit, landed, undone } of commits.reverse()) {
    if (landed) seen.set(idKey(landed), commit);
    seen.delete(idKey(undone));
  }
  return seen;
}

/** The commit on which the first of these tasks landed. It is read from the history, so it follows a rebase. */
export async function commitBefore(repository: Repository, taskIds: readonly string[]): Promise<string | undefined> {
  const keys = new Set(taskIds.map(idKey));
  const first = (await recentCommits(repository)).findLast(({ landed }) => keys.has(idKey(landed)));
  const parent = first && (await tryGit(repository.root, ['rev-parse', '--verify', '--quiet', `${first.commit}^`]));
  return parent?.stdout.toString().trim() || undefined;
}

function recentCommits({ root, prefix }: Repository): Promise<TaskCommit[]> {
  // Another project in the same repository may use the same ids.
  return taskCommits(root, [`-n${RECENT_COMMITS}`, 'HEAD', '--', ...(prefix ? ['.'] : [])]);
}
