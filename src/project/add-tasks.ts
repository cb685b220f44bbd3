import { loadCatalog } from '../catalog/load-catalog.ts';
import { buildGraph } from '../core/graph.ts';
import { refusal, valueOrThrow } from '../core/problem.ts';
import { taskAdded } from '../core/run-event.ts';
import { planSubtasks } from '../core/subtasks.ts';
import type { PlannedSubtask, Task } from '../generated/formats.ts';
import { journalCommand } from '../store/journal.ts';
import type { Layout } from '../store/layout.ts';
import { editPlan } from '../store/plan-writes.ts';
import { appendTasks } from './append-tasks.ts';

/** Adds all of the tasks or none. As a planner's, they may depend on each other by temporary ids. */
export async function addTasks(
  layout: Layout,
  planned: readonly PlannedSubtask[],
): Promise<{ tasks: Task[]; notes: string[] }> {
  const catalog = valueOrThrow(loadCatalog(layout));
  if (planned.some(({ description }) => description.trim() === '')) throw refusal('A task has no description.');
  const { value: tasks, notes } = await editPlan(layout, (view) => {
    const around = { graph: buildGraph(view.overview.tasks), archived: view.archived, settings: { catalog } };
    const plan = planSubtasks(around, undefined, planned);
    if (!plan.ok) throw refusal(plan.errors.join('\n'), 'No task was added.');
    return appendTasks(view, plan.children);
  });
  journalCommand(
    layout,
    tasks.map((task) => taskAdded(task, 'person')),
  );
  return { tasks, notes };
}
