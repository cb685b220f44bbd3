import { digestOf } from '../base/digest.ts';
import { refusal } from '../base/problem.ts';
import { withoutUndefined } from '../base/text.ts';
import type { Catalog } from '../core/catalog/catalog.ts';
import { delegationProblems } from '../core/catalog/flow-problems.ts';
import { appendTasks, withManualStatus } from '../core/plan/commands.ts';
import { buildGraph } from '../core/plan/graph.ts';
import { graphProblems } from '../core/plan/graph-problems.ts';
import { progressOf, withProgress } from '../core/plan/progress.ts';
import { planSubtasks, withheldNotes } from '../core/plan/subtasks.ts';
import { markFor } from '../core/plan/trust.ts';
import type { RunEvent } from '../core/report/run-event.ts';
import { taskAdded } from '../core/report/run-event.ts';
import type { Change, Question, Task, TaskEdit } from '../generated/formats.ts';
import type { PlanView } from '../store/plan-file.ts';
import type { PlanEdit } from '../store/plan-writes.ts';

const OUT_OF_DATE = 'Nothing was changed. Choose another option, or make the change by hand.';

/** The plan with a proposal's edits and new tasks. Each task that it touches is marked, so that it is made once. */
export function changedPlan(
  view: PlanView,
  catalog: Catalog,
  { id, taskId: parentId }: Question,
  { add_tasks: planned = [], edit_tasks: edits = [] }: Change,
  oldResultOf: (taskId: string) => string | undefined,
): PlanEdit<RunEvent[]> {
  const { overview, archived } = view;
  const isMade = overview.tasks.some(({ progress }) => progress?.proposal === id);
  if (isMade || planned.length + edits.length === 0) return { value: [] };

  const tasks = new Map(overview.tasks.map((task) => [task.taskId, task]));
  const graph = buildGraph(overview.tasks);
  const plan = planSubtasks({ graph, archived, settings: { catalog } }, tasks.get(parentId ?? ''), planned);
  if (!plan.ok) throw refusal(plan.errors.join(' '), OUT_OF_DATE);
  const fresh = plan.children.filter(({ taskId }) => !tasks.has(taskId));
  const finalIds = new Map(planned.map(({ taskId }, index) => [taskId, plan.children[index]?.taskId]));

  const events: RunEvent[] = [];
  for (const edit of edits) {
    const task = tasks.get(edit.taskId);
    if (!task) throw refusal(`${edit.taskId} is no longer in the plan.`, OUT_OF_DATE);
    const [problem] = edit.delegation_details ? delegationProblems(edit.delegation_details, catalog) : [];
    if (problem) throw refusal(`${task.taskId}: ${problem.message}`, OUT_OF_DATE);
    const dependencies = edit.dependencies?.map((named) => finalIds.get(named) ?? named);
    const changed = edited(task, withoutUndefined({ ...edit, dependencies }), id, oldResultOf);
    tasks.set(task.taskId, changed);
    const { taskId, status: to } = changed;
    if (to !== task.status)
      events.push({
        type: 'status_changed',
        taskId,
        from: task.status,
        to,
        reason: `By the proposal ${id}.`,
        by: 'person',
      });
  }
  const [problem] = graphProblems([...tasks.values(), ...fresh], archived);
  if (problem) throw refusal(problem.message, OUT_OF_DATE);

  for (const task of fresh) events.push(taskAdded(task, 'person'));
  for (const text of withheldNotes(plan)) events.push({ type: 'notice', text });
  const withEdits = { ...overview, tasks: [...tasks.values()] };
  const sourceOf = ({ dependencies }: Task) => ({ proposal: id, untrusted: markFor(graph, parentId, dependencies) });
  return {
    overview: fresh.length > 0 ? appendTasks({ ...view, overview: withEdits }, fresh, sourceOf).overview : withEdits,
    value: events,
  };
}

function edited(
  task: Task,
  { taskId, was = {}, status = task.status, basis, specs, ...fields }: TaskEdit,
  proposal: string,
  oldResultOf: (taskId: string) => string | undefined,
): Task {
  const moved = Object.entries(was).find(([key, digest]) => digestOf(task[key as keyof Task] ?? null) !== digest);
  if (moved) throw refusal(`The ${moved[0]} of ${taskId} has changed since this was proposed.`, OUT_OF_DATE);
  const entries = Object.entries(fields).map(([key, value]) => [
    key,
    isEmpty(value) && key !== 'dependencies' ? undefined : value,
  ]);
  const changed: Task = withoutUndefined({ ...task, ...Object.fromEntries(entries) });
  const progress = progressOf(task);
  const used = Object.entries({ ...progress.specs, ...specs }).filter(([, digest]) => digest !== '');
  const patch = {
    proposal,
    basis: basis ?? progress.basis,
    specs: used.length > 0 ? Object.fromEntries(used) : undefined,
  };
  if (status !== task.status)
    return withManualStatus(changed, status, patch, status === 'Pending' ? oldResultOf(taskId) : undefined);
  return withProgress(changed, patch);
}

function isEmpty(value: unknown): boolean {
  return value === '' || (typeof value === 'object' && value !== null && Object.keys(value).length === 0);
}
