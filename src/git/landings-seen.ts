import { idKey } from '../core/ids.ts';
import { TASK_TRAILER, UNDO_TRAILER } from './commit-message.ts';
import { gitList } from './git.ts';
import type { Repository } from './repository.ts';

/** Every run asks, so the search must cost the same in any length of history. */
const RECENT_COMMITS = 2000;

/**
 * By the key of its id, the newest commit on this branch that names a task and that `undo` has not taken back.
 * Only a hint: a trailer survives a revert by hand, and vanishes in a squash.
 */
export async function landingsSeen({ root, prefix }: Repository): Promise<Map<string, string>> {
  const trailer = (key: string): string => `%(trailers:key=${key},valueonly,separator=%x2C)`;
  const format = `--format=%H%n${trailer(TASK_TRAILER)}%n${trailer(UNDO_TRAILER)}`;
  // Another project in the same repository may use the same ids.
  const paths = prefix ? ['.'] : [];
  const args = ['log', '-z', '--no-show-signature', `-n${RECENT_COMMITS}`, format, 'HEAD', '--', ...paths];
  const seen = new Map<string, string>();
  for (const entry of (await gitList(root, args)).reverse()) {
    const [commit = '', landed = '', undone = ''] = entry.split('\n');
    if (landed) seen.set(idKey(landed), commit);
    seen.delete(idKey(undone));
  }
  return seen;
}
