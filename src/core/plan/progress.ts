import type { Progress, Task } from '../../generated/formats.ts';

/** A key that is set to undefined is removed. */
export type ProgressPatch = Partial<Omit<Progress, 'revision' | 'status'>>;

export function progressOf(task: Task): Progress {
  return (
    task.progress ?? { revision: 0, status: task.status, ...(task.status !== 'Pending' && { initial: task.status }) }
  );
}

/** The ids of the questions that the task waits on. */
export function questionsOf({ progress }: Task): string[] {
  return [progress?.question ?? [], progress?.proposals ?? []].flat();
}
