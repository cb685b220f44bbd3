import { didYouMean, refusal } from '../../base/problem.ts';
import { labelKey } from '../../core/catalog/flow.ts';
import { blockerOf } from '../../core/plan/blockers.ts';
import { withManualStatus } from '../../core/plan/commands.ts';
import { findTask } from '../../core/plan/find-task.ts';
import { buildGraph, descendantsOf } from '../../core/plan/graph.ts';
import type { ProgressPatch } from '../../core/plan/progress.ts';
import { isClosed, STATUSES } from '../../core/plan/statuses.ts';
import type { RunEvent } from '../../core/report/run-event.ts';
import { WORDS } from '../../formats/schema/vocabulary.ts';
import type { Priority, Task, TaskStatus } from '../../generated/formats.ts';
import { journalCommand } from '../../store/journal.ts';
import type { Layout } from '../../store/layout.ts';
import { editPlan } from '../../store/plan-writes.ts';

export interface StatusChange {
  taskId: string;
  status: TaskStatus;
  previous: TaskStatus;
  /** The subtasks that were cancelled with it, or came back with it. */
  also: string[];
  notes: string[];
}

/**
 * Gives an order, as editing the status by hand would. The coordinator that runs now or next carries it out.
 * `until` names the task whose finishing offers a cancelled one again.
 */
export async function setStatus(
  layout: Layout,
  id: string,
  typed: string,
  { reason, until }: { reason?: string; until?: string } = {},
  patch: ProgressPatch = {},
): Promise<StatusChange> {
  const status = statusNamed(typed);
  const oldResultOf =
    status === 'Pending' ? (await import('../../store/result-files.ts')).resultDigests(layout) : undefined;
  const { value, notes } = await editPlan(layout, ({ overview, archived }) => {
    const task = findTask(overview.tasks, id, archived);
    const targets = task.status === status ? [] : [task, ...followers(overview.tasks, task, status)];
    const blocker =
      status !== 'Cancelled'
        ? undefined
        : until === undefined
          ? blockerOf(buildGraph(overview.tasks), task)
          : findTask(overview.tasks, until, archived).taskId;
    const ordered = new Map(
      targets.map((target) => {
        const cancelledWith = status === 'Cancelled' && target !== task ? task.taskId : undefined;
        return [
          target,
          withManualStatus(
            target,
            status,
            { ...(target === task && { ...patch, blocker }), cancelled_with: cancelledWith },
            oldResultOf?.(target.taskId),
          ),
        ];
      }),
    );
    const tasks = overview.tasks.map((member) => ordered.get(member) ?? member);
    return { overview: targets.length > 0 ? { ...overview, tasks } : undefined, value: { task, targets } };
  });
  const { task, targets } = value;
  const events = targets.map(
    ({ taskId, status: from }): RunEvent => ({
      type: 'status_changed',
      taskId,
      from,
      to: status,
      reason,
      by: 'person',
    }),
  );
  if (events.length > 0) journalCommand(layout, events);
  return {
    taskId: task.taskId,
    status,
    previous: task.status,
    also: targets.slice(1).map(({ taskId }) => taskId),
    notes,
  };
}

function followers(tasks: readonly Task[], task: Task, status: TaskStatus): Task[] {
  const isParent = tasks.some(({ parentTaskId }) => parentTaskId === task.taskId);
  const descendants = isParent ? descendantsOf(buildGraph(tasks), task.taskId) : [];
  if (status === 'Cancelled') return descendants.filter((member) => !isClosed(member));
  if (status !== 'Pending') return [];
  return descendants.filter(
    (member) => member.status === 'Cancelled' && member.progress?.cancelled_with === task.taskId,
  );
}

export async function setPriority(
  layout: Layout,
  id: string,
  typed: string,
): Promise<{ taskId: string; priority: Priority; notes: string[] }> {
  const priority = priorityNamed(typed);
  const { value: task, notes } = await editPlan(layout, ({ overview, archived }) => {
    const found = findTask(overview.tasks, id, archived);
    const tasks = overview.tasks.map((member) => (member === found ? { ...member, priority } : member));
    return { overview: (found.priority ?? 'P3') === priority ? undefined : { ...overview, tasks }, value: found };
  });
  const { taskId, priority: from = 'P3' } = task;
  if (from !== priority)
    journalCommand(layout, [{ type: 'priority_changed', taskId, from, to: priority, by: 'person' }]);
  return { taskId, priority, notes };
}

const PRIORITIES: readonly Priority[] = ['P1', 'P2', 'P3', 'P4'];

function statusNamed(typed: string): TaskStatus {
  return named(typed, 'status', STATUSES, WORDS.TaskStatus);
}

export function priorityNamed(typed: string): Priority {
  return named(typed, 'priority', PRIORITIES, WORDS.Priority);
}

/** A command takes the same words as the files do. */
function named<T extends string>(
  typed: string,
  noun: string,
  values: readonly T[],
  synonyms: Record<string, string[]> = {},
): T {
  const key = (word: string): string => labelKey(word).replaceAll('_', '');
  const value = values.find((candidate) =>
    [candidate, ...(synonyms[candidate] ?? [])].some((word) => key(word) === key(typed)),
  );
  if (value !== undefined) return value;
  throw refusal(`"${typed}" is not a ${noun}.`, didYouMean(typed, values) ?? `Choose one of: ${values.join(', ')}.`);
}
