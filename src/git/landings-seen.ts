import { idKey } from '../core/ids.ts';
import type { Repository } from './repository.ts';
import { taskCommits } from './task-commits.ts';

/** Every run asks, so the search must cost the same in any length of history. */
const RECENT_COMMITS = 2000;

/**
 * By the key of its id, the newest commit on this branch that names a task and that `undo` has not taken back.
 * Only a hint: a trailer survives a revert by hand, and vanishes in a squash.
 */
export async function landingsSeen({ root, prefix }: Repository): Promise<Map<string, string>> {
  // Another project in the same repository may use the same ids.
  const paths = prefix ? ['.'] : [];
  const commits = await taskCommits(root, [`-n${RECENT_COMMITS}`, 'HEAD', '--', ...paths]);
  const seen = new Map<string, string>();
  for (const { commit, landed, undone } of commits.reverse()) {
    if (landed) seen.set(idKey(landed), commit);
    seen.delete(idKey(undone));
  }
  return seen;
}
