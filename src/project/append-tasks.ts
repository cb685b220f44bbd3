import { makeId, nextNumber } from '../core/ids.ts';
import { LIMITS } from '../core/limits.ts';
import { refusal } from '../core/problem.ts';
import { withoutUndefined } from '../core/turn.ts';
import type { Delegation, Priority, Progress, Task } from '../generated/formats.ts';
import type { PlanView } from '../store/plan-file.ts';
import type { PlanEdit } from '../store/plan-writes.ts';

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
  view: PlanView,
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
  { overview }: PlanView,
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
