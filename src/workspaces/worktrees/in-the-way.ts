import type { Landing } from '../../core/report/verdicts.ts';
import type { Difference, TreeEntry } from '../../git/changes.ts';
import type { Tip } from '../../git/head.ts';
import { namePaths } from '../../git/paths.ts';
import type { Repository } from '../../git/repository.ts';
import { CLEAR_THE_WAY, pathsInTheWay } from '../../git/status.ts';
import { driftOf } from '../../git/taken.ts';
import { type Candidate, refused } from './candidate.ts';

/** Why the person's uncommitted work keeps `change` from landing, if it does. `edited` is from `editedPaths`. */
export async function inTheWay(
  repository: Repository,
  candidate: Candidate,
  tip: Tip,
  change: readonly Difference[],
  edited: Set<string>,
): Promise<Landing | undefined> {
  const taken = takenBy(candidate);
  const { changed, restaged } = await driftOf(repository, tip.commit, taken);
  if (changed.length > 0) {
    const reason = `${namePaths(repository, changed)} changed after the task was reported. Report it again.`;
    return refused(candidate.kept, { reason });
  }
  if (restaged.length > 0) {
    const reason = `You have staged another version of ${namePaths(repository, restaged)}. Stage the reported one or unstage it, and it lands.`;
    return { kind: 'held', reason };
  }
  const own = new Set(taken.map(({ path }) => path));
  const others = change.filter(({ path }) => !own.has(path));
  const paths = pathsInTheWay(repository, others, edited);
  if (paths.length === 0) return undefined;
  const reason = `You have uncommitted changes to ${namePaths(repository, paths)}. ${CLEAR_THE_WAY}, and it lands.`;
  return { kind: 'held', reason };
}

/** The person's uncommitted files that are this change itself. */
export function takenBy({ request, kept }: Candidate): TreeEntry[] {
  return (request.fromFolder && kept.taken) || [];
}
