import { TASK_TRAILER, UNDO_TRAILER } from './commit-message.ts';
import { gitList, tryGit } from './git.ts';

/** A person's `log.showSignature` would put the verifier's words among the entries. */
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

/** The commits that `range`, the rest of a `git log` command, selects. Newest first. */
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
