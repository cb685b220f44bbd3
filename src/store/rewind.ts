import { execFileSync } from 'node:child_process';
import { OVERVIEW_FILE } from '../formats/overview/layout.ts';
import type { Task } from '../generated/formats.ts';
import type { Layout } from './layout.ts';

/** Whether it was git, and not an editor's stale buffer, that took the overview back behind these tasks. */
export function wasRewound(layout: Layout, behind: readonly Task[]): boolean {
  const git = (args: string[], input = ''): string | undefined => {
    try {
      return execFileSync('git', args, { cwd: layout.root, input, encoding: 'utf8', stdio: 'pipe' }).trim();
    } catch {
      return undefined;
    }
  };
  const staged = git(['rev-parse', '--verify', '--quiet', `:./${OVERVIEW_FILE}`]);
  if (staged !== undefined && staged === git(['hash-object', OVERVIEW_FILE])) return true;
  // The file was edited after the rewind, but commits that it has forgotten are gone from the branch too.
  const commits = behind.flatMap((task) => task.progress?.commit?.match(/^[0-9a-f]+$/) ?? []);
  return (
    commits.length > 0 &&
    Boolean(git(['rev-list', '-n1', '--ignore-missing', '--stdin'], `${commits.join('\n')}\n^HEAD\n`))
  );
}
