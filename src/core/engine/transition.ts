import { withoutUndefined } from '../../base/text.ts';
import type { Progress, Task, TaskStatus } from '../../generated/formats.ts';
import { type ProgressPatch, progressOf, questionsOf, RESET } from '../plan/progress.ts';
import { isClosed } from '../plan/statuses.ts';
import type { Actor, RunEvent } from '../report/run-event.ts';
import type { Effect, ThreadEntry } from './events.ts';
import { jobsOf, type State } from './state.ts';

/** The handling of one event: the tasks that it has changed so far, and the effects that it wants. */
export interface Transition {
  state: State;
  now: number;
  effects: Effect[];
  changed: Set<string>;
  /** The tasks whose change has yet to reach their parent, children and dependents. */
  toPropagate: Set<string>;
  /** Tasks or edges were added or removed. */
  reshaped: boolean;
}

export function taskIn(tx: Transition, taskId: string): Task {
  const task = tx.state.graph.tasks.get(taskId);
  if (!task) throw new Error(`The plan has no task ${taskId}.`);
  return task;
}

export function progressIn(tx: Transition, taskId: string): Progress {
  return progressOf(taskIn(tx, taskId));
}

/** Replaces a task with a changed copy, and raises its revision once per event. An empty change does nothing. */
export function update(tx: Transition, taskId: string, patch: ProgressPatch, fields: Partial<Task> = {}): void {
  const task = taskIn(tx, taskId);
  const before = progressOf(task);
  const status = fields.status ?? task.status;
  if (status === before.status && isWithin(patch, before) && isWithin(fields, task)) return;
  const revision = before.revision + (tx.changed.has(taskId) ? 0 : 1);
  const progress = withoutUndefined({ ...before, ...patch, revision, status });
  tx.state.graph.tasks.set(taskId, withoutUndefined({ ...task, ...fields, progress }));
  tx.changed.add(taskId);
  tx.toPropagate.add(taskId);
}

/** Closing a task also stops its jobs and closes its questions, whichever rule closed it. */
export function setStatus(
  tx: Transition,
  taskId: string,
  to: TaskStatus,
  patch: ProgressPatch = {},
  why: { reason?: string; by?: Actor; evidence?: string[] } = {},
): void {
  const from = progressIn(tx, taskId).status;
  update(tx, taskId, patch, { status: to });
  if (isClosed({ status: to })) stopActivity(tx, taskIn(tx, taskId), `its task is ${to}`);
  if (from !== to) report(tx, { type: 'status_changed', taskId, from, to, ...why, by: why.by ?? 'coordinator' });
}

/** Stops the task's jobs and closes its questions. The task may have left the plan. */
export function stopActivity(tx: Transition, task: Task, why: string): void {
  for (const job of jobsOf(tx.state, task.taskId)) {
    if (!job.stopped) tx.effects.push({ type: 'stopJob', id: job.id });
    job.stopped = true;
  }
  for (const id of questionsOf(task)) tx.effects.push({ type: 'closeQuestion', id, why });
  if (tx.state.graph.tasks.has(task.taskId)) update(tx, task.taskId, RESET.stop);
}

export function report(tx: Transition, event: RunEvent): void {
  tx.effects.push({ type: 'report', event });
}

export function note(tx: Transition, taskId: string, entry: ThreadEntry): void {
  tx.effects.push({ type: 'note', taskId, entry });
}

export function timeIn(tx: Transition, seconds: number): string | undefined {
  return seconds > 0 ? new Date(tx.now + seconds * 1000).toISOString() : undefined;
}

function isWithin<T extends object>(part: Partial<T>, whole: T): boolean {
  for (const key in part) if (part[key] !== whole[key]) return false;
  return true;
}
