import { type Problem, refusal } from '../../base/problem.ts';
import { someOf } from '../../base/text.ts';
import type { Catalog } from '../../core/catalog/catalog.ts';
import { modesUsed } from '../../core/catalog/flow.ts';
import { delegationProblems } from '../../core/catalog/flow-problems.ts';
import { hasManualStatus, isClosed } from '../../core/plan/statuses.ts';
import type { Delegation, Task } from '../../generated/formats.ts';
import { runnerNamed } from '../../runners/runners.ts';
import type { PlanView } from '../../store/plan-file.ts';

/** The modes, flows and runners that unfinished tasks name and the project does not have. */
export function taskDelegationProblems(
  { overview, document }: PlanView,
  catalog: Catalog,
  scope?: ReadonlySet<string>,
): Problem[] {
  return overview.tasks.flatMap((task, index) => {
    if (isClosed(task) || scope?.has(task.taskId) === false) return [];
    return delegationProblems(task.delegation_details ?? {}, catalog).map((problem) =>
      document.locate({
        ...problem,
        path: ['tasks', index, 'delegation_details', ...problem.path],
        message: `${task.taskId}: ${problem.message}`,
      }),
    );
  });
}

/** Whether a run could start an attempt for the task. */
export function mayNeedAttempt({ status, progress }: Task): boolean {
  return status === 'Pending' || (status === 'In Progress' && progress?.stage === 'due');
}

/** Refuses before anything is changed if a runner that these delegations would start with cannot work here. */
export function requireRunners(
  catalog: Catalog,
  delegations: readonly (Delegation | undefined)[],
  inPlace = false,
): void {
  const { config } = catalog;
  const names = delegations.flatMap((details) => {
    const [first] = modesUsed(catalog, details);
    // A flow of commands alone needs no runner.
    return first === undefined ? [] : (details?.runner ?? catalog.modes.get(first)?.runner ?? config.runner);
  });
  for (const name of new Set(names)) {
    const obstacle = runnerNamed(config, name).obstacle(inPlace);
    if (obstacle !== undefined) throw refusal(obstacle);
  }
}

/** Refuses tasks that began in a worktree. Checking one in place would mark it Done with its work still on a ref. */
export function refuseWorkInWorktrees(tasks: readonly Task[]): void {
  const begun = tasks.filter((task) => {
    const { progress } = task;
    const restarts = hasManualStatus(task) && task.status === 'Pending';
    const isUnderWay =
      progress?.stage !== undefined && progress.stage !== 'children' && progress.attempts !== undefined;
    return (
      isUnderWay &&
      !progress.in_place &&
      !progress.by_hand &&
      !progress.claim &&
      !restarts &&
      !isClosed(task) &&
      (progress.wrote || progress.running)
    );
  });
  if (begun.length === 0) return;
  throw refusal(
    `Work on ${someOf(begun.map(({ taskId }) => taskId))} began in a git worktree, and cannot be finished in place.`,
    'Finish it with a run in git, without --in-place; or cancel it.',
  );
}
