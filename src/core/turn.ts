import type { Progress, Task, TaskStatus } from '../generated/formats.ts';
import type { Effect, ThreadEntry } from './events.ts';
import type { Actor, RunEvent } from './run-event.ts';
import { jobsOf, type State } from './state.ts';

/** The handling of one event: what it has changed so far, and what it wants done. */
export interface Turn {
  state: State;
  now: number;
  effects: Effect[];
  changed: Set<string>;
  /** Tasks whose parent, children and dependents have yet to take their change into account. */
  unsettled: Set<string>;
  /** Tasks or edges were added or removed. */
  reshaped: boolean;
}

/** A key that is set to undefined is removed. */
export type ProgressPatch = Partial<Omit<Progress, 'revision' | 'status'>>;

export function taskIn(turn: Turn, taskId: string): Task {
  const task = turn.state.graph.tasks.get(taskId);
  if (!task) throw new Error(`The plan has no task ${taskId}.`);
  return task;
}

export function progressOf(task: Task): Progress {
  return (
    task.progress ?? { revision: 0, status: task.status, ...(task.status !== 'Pending' && { initial: task.status }) }
  );
}

export function progressIn(turn: Turn, taskId: string): Progress {
  return progressOf(taskIn(turn, taskId));
}

/** Replaces a task with a changed copy, raising its revision once a turn. A patch that changes nothing does nothing. */
export function update(turn: Turn, taskId: string, patch: ProgressPatch, fields: Partial<Task> = {}): void {
  const task = taskIn(turn, taskId);
  const before = progressOf(task);
  const status = fields.status ?? task.status;
  if (status === before.status && isWithin(patch, before) && isWithin(fields, task)) return;
  const revision = before.revision + (turn.changed.has(taskId) ? 0 : 1);
  const progress = withoutUndefined({ ...before, ...patch, revision, status });
  turn.state.graph.tasks.set(taskId, withoutUndefined({ ...task, ...fields, progress }));
  turn.changed.add(taskId);
  turn.unsettled.add(taskId);
}

export function setStatus(
  turn: Turn,
  taskId: string,
  to: TaskStatus,
  patch: ProgressPatch = {},
  why: { reason?: string; by?: Actor; evidence?: string[] } = {},
): void {
  const from = progressIn(turn, taskId).status;
  update(turn, taskId, patch, { status: to });
  if (from !== to) report(turn, { type: 'status_changed', taskId, from, to, ...why, by: why.by ?? 'coordinator' });
}

/** Ends whatever the task has under way, and withdraws its question. */
export function callOff(turn: Turn, task: Task, why: string): void {
  for (const job of jobsOf(turn.state, task.taskId)) {
    if (!job.stopped) turn.effects.push({ type: 'stopJob', id: job.id });
    job.stopped = true;
  }
  for (const id of questionsOf(task)) turn.effects.push({ type: 'closeQuestion', id, why });
  if (turn.state.graph.tasks.has(task.taskId))
    update(turn, task.taskId, { running: undefined, question: undefined, proposals: undefined });
}

/** The ids of the questions that the task waits on. */
export function questionsOf({ progress }: Task): string[] {
  return [progress?.question ?? [], progress?.proposals ?? []].flat();
}

export function report(turn: Turn, event: RunEvent): void {
  turn.effects.push({ type: 'report', event });
}

export function note(turn: Turn, taskId: string, entry: ThreadEntry): void {
  turn.effects.push({ type: 'note', taskId, entry });
}

export function timeIn(turn: Turn, seconds: number): string | undefined {
  return seconds > 0 ? new Date(turn.now + seconds * 1000).toISOString() : undefined;
}

export function withoutUndefined<T extends object>(value: T): T {
  const kept: Partial<T> = {};
  for (const key in value) if (value[key] !== undefined) kept[key] = value[key];
  return kept as T;
}

function isWithin<T extends object>(part: Partial<T>, whole: T): boolean {
  for (const key in part) if (part[key] !== whole[key]) return false;
  return true;
}
