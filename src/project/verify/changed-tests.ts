import { someOf } from '../../base/text.ts';
import { MOST_NAMED_TESTS } from '../../core/report/proof.ts';
import type { ChangedTests, Task } from '../../generated/formats.ts';
import type { Tip } from '../../git/head.ts';
import type { BranchRange, LandedCommit } from '../../git/history/branch-range.ts';
import { type Bar, barInDiff, barInRuns, joinBars } from '../../workspaces/worktrees/bar.ts';
import { withCheckout } from '../../workspaces/worktrees/checkout.ts';
import type { Context } from '../../workspaces/worktrees/context.ts';
import { oldHarnessOf } from '../../workspaces/worktrees/old-harness.ts';

/** A changed file of the harness, or an old test that no longer passes or runs. One that no task names is a person's. */
export interface ChangedTest extends Partial<Pick<ChangedTests, 'accepted_by' | 'why'>> {
  kind: 'file' | 'test';
  name: string;
  taskId?: string;
}

export interface ChangedTestsReview {
  listed: ChangedTest[];
  /** Why a task's commit does not pass, by the task's id. */
  unnamed: Map<string, string>;
}

/** Runs the old tests on the new code, and holds each task's commit to what its evidence names. */
export async function reviewChangedTests(
  context: Context,
  forCommits: Context,
  range: BranchRange,
  finished: readonly Task[],
  tasksOf: (commit: LandedCommit) => Task[],
): Promise<ChangedTestsReview> {
  const whole = await barBetween(context, range.base, range.head, finished);
  const everyone = [...new Set([...finished, ...range.taskCommits.flatMap(tasksOf)])];
  const isExplained =
    whole.moves.length === 0 || (isJudged(whole, everyone) && whole.files.length + whole.tests.length > 0);
  const unnamed = new Map<string, string>();
  for (const commit of range.taskCommits) {
    const tasks = tasksOf(commit);
    const named = tasks.flatMap(({ progress }) => progress?.evidence?.changed_tests?.files ?? []);
    const files = commit.isSquash ? [] : await harnessChangedBy(context, commit);
    // A file that the branch has put back is no longer the reviewer's concern.
    const missing = files.filter((file) => !named.includes(file) && whole.files.includes(file));
    // Only running each commit apart can tell a task's moved bar from a person's.
    const own = isExplained || missing.length > 0 ? undefined : await barBetween(forCommits, commit.parent, commit, []);
    const reason =
      missing.length > 0
        ? `Its commit changes ${someOf(missing)}, which its evidence does not name.`
        : own?.moves[0] &&
          !isJudged(own, tasks) &&
          `Its commit moves the bar, and its evidence does not say so. ${own.moves[0]}`;
    if (reason) for (const { taskId } of tasks) unnamed.set(taskId, reason);
  }

  const entry = (kind: ChangedTest['kind'], name: string): ChangedTest => {
    const task = everyone.findLast(({ progress }) => progress?.evidence?.changed_tests?.[`${kind}s`]?.includes(name));
    const { accepted_by, why } = task?.progress?.evidence?.changed_tests ?? {};
    return { kind, name, taskId: task?.taskId, accepted_by, why };
  };
  const listed = [...whole.files.map((name) => entry('file', name)), ...whole.tests.map((name) => entry('test', name))];
  return { listed, unnamed };
}

/** Whether someone accepted each file and test of the moved bar for one of these tasks. */
function isJudged({ files, tests }: Bar, tasks: readonly Task[]): boolean {
  const records = tasks.flatMap(({ progress }) => progress?.evidence?.changed_tests ?? []);
  const judged = records.filter(({ accepted_by }) => accepted_by !== 'old_tests');
  const namesTest = (name: string): boolean =>
    judged.some((record) => record.tests?.includes(name) || record.tests?.length === MOST_NAMED_TESTS);
  const namesFile = (name: string): boolean => records.some((record) => record.files.includes(name));
  return judged.length > 0 && tests.every(namesTest) && files.every(namesFile);
}

async function harnessChangedBy(context: Context, { parent, tree }: LandedCommit): Promise<string[]> {
  const old = await oldHarnessOf(context, parent.tree, tree, []);
  return joinBars([{ files: old?.files }, await barInDiff(context, { base: parent.commit, tree })]).files;
}

function barBetween(context: Context, from: Tip, { tree }: Tip, tasks: readonly Task[]): Promise<Bar> {
  return withCheckout(context, { tip: from, tree, signal: context.disposed }, async (checkout) =>
    joinBars([
      await barInRuns(context, checkout, await checkout.forChecks(), from.tree, tasks),
      await barInDiff(context, { base: from.commit, tree }),
    ]),
  );
}
