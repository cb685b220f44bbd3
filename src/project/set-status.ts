import { blockerOf } from '../core/blockers.ts';
import { buildGraph, descendantsOf } from '../core/graph.ts';
import type { RunEvent } from '../core/run-event.ts';
import { isClosed } from '../core/statuses.ts';
import { type ProgressPatch, progressOf, withoutUndefined } from '../core/turn.ts';
import type { Task, TaskStatus } from '../generated/formats.ts';
import { journalCommand } from '../store/journal.ts';
import type { Layout } from '../store/layout.ts';
import { editPlan } from '../store/plan-writes.ts';
import { findTask } from './find-task.ts';
import { statusNamed } from './words.ts';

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
  const oldResultOf = status === 'Pending' ? await resultDigests(layout) : undefined;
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
          withOrder(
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

/** Unlike a hand edit, it raises the revision, so that a stale buffer cannot undo it. */
export function withOrder(task: Task, status: TaskStatus, patch: ProgressPatch, oldResult: string | undefined): Task {
  const progress = progressOf(task);
  const digests = oldResult === undefined ? progress.digests : [...new Set([...(progress.digests ?? []), oldResult])];
  const ordered = status !== progress.status || undefined;
  return {
    ...task,
    status,
    progress: withoutUndefined({ ...progress, ...patch, revision: progress.revision + 1, digests, ordered }),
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

/** The result that a task has now is from before it was reopened, and must not finish it again. */
export async function resultDigests(layout: Layout): Promise<(taskId: string) => string | undefined> {
  const { ResultFiles, readResult } = await import('../store/result-files.ts');
  const results = new ResultFiles(layout);
  return (taskId) => results.pathsOf(taskId).flatMap((path) => readResult(path, path, taskId)?.digest ?? [])[0];
}
