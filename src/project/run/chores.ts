import type { RunContext } from '../../attempts/context.ts';
import { headline, periodMs } from '../../base/text.ts';
import type { PeriodicJob } from '../../coordinator/background-tasks.ts';
import type { State } from '../../core/engine/state.ts';
import { appendTask } from '../../core/plan/commands.ts';
import { ancestorsOf } from '../../core/plan/graph.ts';
import { isChore, isClosed, isFailed } from '../../core/plan/statuses.ts';
import type { Delegation, Task } from '../../generated/formats.ts';
import { editPlan } from '../../store/plan-writes.ts';
import { setStatus } from '../edit/set-status.ts';
import type { ActiveRun } from '../features.ts';
import { storedTimer } from './stored-timer.ts';

/** Returns a job for each flow that the config runs at the end of a run or on a timer. */
export function choreJobs({ context, finished, takesNewWork }: ActiveRun): PeriodicJob[] {
  if (!takesNewWork || context.catalog.config.autonomy === 'manual') return [];
  return Object.entries(context.catalog.config.chores).map(([flow, when]) => {
    const period = periodMs(when);
    return period === undefined ? atTheEnd(context, flow, finished) : onATimer(context, flow, period);
  });
}

/** Adds a task that runs the flow, unless one is still open. An earlier one that failed with no subtasks is cancelled. */
export async function addChore(
  { layout, catalog, emit }: Pick<RunContext, 'layout' | 'catalog' | 'emit'>,
  flow: string,
  context?: Delegation['context'],
): Promise<string> {
  const description = headline(catalog.flows.get(flow)?.description ?? `Run the flow ${flow}.`, 200);
  const { value } = await editPlan(layout, (view) => {
    const { tasks } = view.overview;
    const earlier = tasks.filter((task) => isChore(task) && task.delegation_details?.flow === flow);
    const hasSubtasks = ({ taskId }: Task): boolean => tasks.some(({ parentTaskId }) => parentTaskId === taskId);
    const replaced = earlier.filter((task) => isFailed(task) && !hasSubtasks(task));
    const open = earlier.find((task) => !isClosed(task) && !isFailed(task));
    if (open) return { value: { taskId: open.taskId, isNew: false, replaced } };
    const added = appendTask(view, {
      type: 'chore',
      title: flow,
      description,
      details: { flow, context },
      priority: 'P4',
      origin: 'chore',
    });
    return { overview: added.overview, value: { taskId: added.value.taskId, isNew: true, replaced } };
  });
  // A failed chore that stayed in the plan would fail every later run.
  for (const { taskId } of value.replaced)
    await setStatus(layout, taskId, 'Cancelled', { reason: `${value.taskId} takes its place.` });
  if (value.isNew) emit({ type: 'task_added', taskId: value.taskId, description, by: 'coordinator' });
  return value.taskId;
}

/** Runs a chore after other work has finished. Work that a chore caused does not count, or chores would never stop. */
function atTheEnd(context: RunContext, flow: string, finished: ReadonlySet<string>): PeriodicJob {
  const seen = new Set<string>();
  const isNews = ({ graph }: State, taskId: string): boolean => {
    const task = seen.has(taskId) ? undefined : graph.tasks.get(taskId);
    return task !== undefined && ![task, ...ancestorsOf(graph, task)].some(isChore);
  };
  return {
    isDueAtRest: (state) => [...finished].some((taskId) => isNews(state, taskId)),
    async run() {
      for (const taskId of finished) seen.add(taskId);
      return [await addChore(context, flow)];
    },
  };
}

function onATimer(context: RunContext, flow: string, period: number): PeriodicJob {
  const timer = storedTimer(context.layout, `chore-${flow}`, period, period);
  return {
    dueAt: timer.dueAt,
    async run() {
      const taskId = await addChore(context, flow);
      timer.reset();
      return [taskId];
    },
  };
}
