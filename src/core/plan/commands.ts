import { LIMITS } from '../../base/limits.ts';
import { refusal } from '../../base/problem.ts';
import { withoutUndefined } from '../../base/text.ts';
import type { Delegation, Overview, Priority, Progress, Task, TaskStatus } from '../../generated/formats.ts';
import { makeId, nextNumber } from './ids.ts';
import { type ProgressPatch, progressOf } from './progress.ts';

interface Plan {
  overview: Overview;
  archived: ReadonlySet<string>;
}

interface PlanEdit<T> {
  overview: Overview;
  value: T;
}

interface NewTask {
  type: string;
  /** What the id's subject is made from. */
  title: string;
  description: string;
  details: Delegation;
  dependencies?: string[];
  priority?: Priority;
  parentTaskId?: string;
  origin?: Progress['origin'];
  marks?: Pick<Progress, 'untrusted' | 'issue'>;
}

export function appendTask(
  view: Plan,
  { type, title, description, details, dependencies = [], priority, parentTaskId, origin, marks }: NewTask,
): PlanEdit<Task> {
  const taskId = makeId(nextNumber([...view.overview.tasks.map((task) => task.taskId), ...view.archived]), type, title);
  const delegation = withoutUndefined(details);
  const task = withoutUndefined<Task>({
    taskId,
    description,
    status: 'Pending',
    dependencies: [...new Set(dependencies)],
    priority,
    parentTaskId,
    delegation_details: Object.keys(delegation).length > 0 ? delegation : undefined,
  });
  const { overview, value } = appendTasks(view, [task], () => ({ origin, ...marks }));
  return { overview, value: value[0] ?? task };
}

/** Raises the overview's revision, by which a save from before these tasks is known not to have removed them. */
export function appendTasks(
  { overview }: Plan,
  tasks: readonly Task[],
  sourceOf: (task: Task) => Pick<Progress, 'origin' | 'proposal' | 'untrusted' | 'issue'> = () => ({}),
): PlanEdit<Task[]> {
  if (overview.tasks.length + tasks.length > LIMITS.tasks) {
    throw refusal(`A plan may hold only ${LIMITS.tasks} tasks.`, '`taskbus archive` moves the finished ones out.');
  }
  const revision = (overview.revision ?? 0) + 1;
  const added = tasks.map((task) => ({
    ...task,
    progress: withoutUndefined({ revision: 1, status: task.status, added: revision, ...sourceOf(task) }),
  }));
  return { overview: { ...overview, revision, tasks: [...overview.tasks, ...added] }, value: added };
}

/** Unlike a hand edit, it raises the revision, so that a stale buffer cannot undo it. */
export function withManualStatus(
  task: Task,
  status: TaskStatus,
  patch: ProgressPatch,
  oldResult: string | undefined,
): Task {
  const progress = progressOf(task);
  const digests = oldResult === undefined ? progress.digests : [...new Set([...(progress.digests ?? []), oldResult])];
  const ordered = status !== progress.status || undefined;
  return {
    ...task,
    status,
    progress: withoutUndefined({ ...progress, ...patch, revision: progress.revision + 1, digests, ordered }),
  };
}
