import { literal, tryGit } from './git.ts';
import { bytesAt } from './history/plan-history.ts';
import { LOG } from './history/task-commits.ts';

const MOST_VERSIONS = 50;

/** A file as its last commits had it, the newest first. Outside git there are none. `path` is relative to `folder`. */
export async function* versionsOf(folder: string, path: string): AsyncGenerator<Buffer> {
  const log = await tryGit(folder, [...LOG, `-${MOST_VERSIONS}`, '--format=%H', '--', literal(path)]).catch(
    () => undefined,
  );
  for (const commit of log?.exitCode === 0 ? (log.stdout.toString().match(/\w+/g) ?? []) : []) {
    const bytes = await bytesAt(folder, commit, path);
    if (bytes) yield bytes;
  }
}
