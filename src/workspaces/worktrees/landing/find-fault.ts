import { availableParallelism } from 'node:os';
import { blocksLanding } from '../../../checks/check-runner.ts';
import { isSameFailure } from '../../../checks/compare-reports.ts';
import type { BatchFailure } from '../../../checks/target.ts';
import type { Context } from '../context.ts';
import { type CheckedTree, type CheckSubject, judge } from '../judging.ts';

/** Each needs a checking worktree of its own. */
const MOST_SIDE_BY_SIDE = 3;

/**
 * Finds the first change at which a batch fails. `subjects` holds the batch up to each change, and the last has failed
 * with `verdict`. Passes are cached, so the changes before that one then land with no further run.
 */
export async function findFault(
  context: Context,
  subjects: readonly CheckSubject[],
  verdict: CheckedTree,
): Promise<{ index: number; failure?: BatchFailure }> {
  let [passing, failing] = [-1, subjects.length - 1];
  let { failure } = verdict;
  while (failing - passing > 1) {
    const probes = evenlyBetween(passing, failing, context.checks.runs.takeTurns() ? 1 : lanes());
    const running = subjects.flatMap((subject, index) =>
      probes.includes(index) ? judge(context, subject).then((result) => ({ index, subject, result })) : [],
    );
    // No check may outlive the search, even if another throws.
    await Promise.allSettled(running);
    for (const { index, subject, result } of await Promise.all(running)) {
      if (blocksLanding(result) || result.tree !== subject.tree) {
        [failing, failure] = [index, result.failure];
        break;
      }
      passing = index;
    }
  }
  const first = verdict.failure;
  const isSame = failure && first?.command === failure.command && isSameFailure(first.run, failure.run);
  return { index: failing, failure: failure && isSame ? { ...failure, seenAt: first.seenAt } : failure };
}

function lanes(): number {
  return Math.min(availableParallelism(), MOST_SIDE_BY_SIDE);
}

function evenlyBetween(low: number, high: number, most: number): number[] {
  const count = Math.min(most, high - low - 1);
  return Array.from({ length: count }, (_, at) => low + Math.round(((high - low) * (at + 1)) / (count + 1)));
}
