import type { Result, ResultStatus, Task, TaskStatus } from '../../generated/formats.ts';

export const STATUSES: readonly TaskStatus[] = [
  'Pending',
  'In Progress',
  'Implemented',
  'Done',
  'Validated',
  'Failed',
  'Error',
  'Blocked',
  'Cancelled',
];

/** Whether the task is finished, which is what its dependents wait for. */
export function isDone({ status }: Pick<Task, 'status'>): boolean {
  return status === 'Done' || status === 'Validated';
}

/** Whether a result says that its step is done. That has yet to be checked. */
export function claimsSuccess(result: { status?: ResultStatus } | undefined): boolean {
  return result?.status === 'Done' || result?.status === 'Validated';
}

export function isFailed({ status }: Pick<Task, 'status'>): boolean {
  return status === 'Failed' || status === 'Error';
}

/** Whether the task is finished or cancelled. */
export function isClosed(task: Pick<Task, 'status'>): boolean {
  return isDone(task) || task.status === 'Cancelled';
}

/** Whether someone changed the status since the coordinator last wrote it. */
export function hasManualStatus(task: Task): boolean {
  return task.progress !== undefined && task.progress.status !== task.status;
}

export function countByStatus(tasks: Iterable<Task>): Record<TaskStatus, number> {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<TaskStatus, number>;
  for (const task of tasks) counts[task.status]++;
  return counts;
}

export function isFinal({ status }: Result): boolean {
  return status !== 'In Progress' && status !== 'Pending';
}

export function isChore({ progress }: Task): boolean {
  return progress?.origin === 'chore';
}
