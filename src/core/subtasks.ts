import type { Delegation, PlannedSubtask, Task } from '../generated/formats.ts';
import { delegationFlaws } from './delegation-flaws.ts';
import { digestOf } from './digest.ts';
import { ancestorsOf, childrenOf } from './graph.ts';
import { graphFlaws } from './graph-flaws.ts';
import { idKey, makeId, nextNumber, numberOf } from './ids.ts';
import { LIMITS } from './limits.ts';
import { didYouMean, type Flaw } from './problem.ts';
import type { Settings, State } from './state.ts';
import { withoutUndefined } from './turn.ts';

type Surroundings = Pick<State, 'graph' | 'archived'> & { settings: Pick<Settings, 'catalog'> };

export type SubtaskPlan = { ok: true; children: Task[] } | { ok: false; errors: string[] };

/** Gives planned subtasks their final ids, or says exactly what is wrong with them. One that exists keeps its id. */
export function planSubtasks(
  state: Surroundings,
  parent: Task | undefined,
  planned: readonly PlannedSubtask[],
): SubtaskPlan {
  const ancestry = (parent ? [parent, ...ancestorsOf(state.graph, parent)] : []).map((task) => task.taskId);
  if (ancestry.length > LIMITS.subtaskDepth) {
    return {
      ok: false,
      errors: [`Subtasks may be only ${LIMITS.subtaskDepth} deep. Do this work without splitting it.`],
    };
  }
  const ids = assignIds(state, parent, planned);
  const nameOf = (index: number): string => planned[index]?.taskId ?? `planned_subtasks[${index}]`;
  const errors: string[] = [];
  const resolve = resolver(state, planned, ids, errors);

  const children = planned.map((subtask, index): Task => {
    const { description, dependencies = [], priority } = subtask;
    const details = detailsOf(subtask);
    for (const flaw of delegationFlaws(details, state.settings.catalog))
      errors.push(`${nameOf(index)}: ${worded(flaw)}`);
    const resolved = dependencies.flatMap((dependency) => resolve(dependency, nameOf(index)) ?? []);
    return withoutUndefined({
      taskId: ids[index] ?? '',
      description,
      status: 'Pending',
      dependencies: [...new Set(resolved)].filter((id) => !ancestry.includes(id)),
      priority: priority ?? parent?.priority,
      parentTaskId: parent?.taskId,
      delegation_details: details,
    });
  });
  if (errors.length > 0) return { ok: false, errors };

  const tasks = new Map([...state.graph.tasks, ...children.map((child) => [child.taskId, child] as const)]);
  if (tasks.size > LIMITS.tasks) return { ok: false, errors: [`A plan may hold only ${LIMITS.tasks} tasks.`] };
  // The planner knows its subtasks by the names that it gave them.
  const asPlanned = (text: string): string => ids.reduce((said, id, index) => said.replaceAll(id, nameOf(index)), text);
  const cycles = graphFlaws([...tasks.values()], state.archived).map((flaw) => asPlanned(worded(flaw)));
  return cycles.length > 0 ? { ok: false, errors: cycles } : { ok: true, children };
}

function assignIds(state: Surroundings, parent: Task | undefined, planned: readonly PlannedSubtask[]): string[] {
  const unclaimed = parent ? reusableChildren(state, parent, planned) : [];
  let number = nextNumber([...state.graph.tasks.keys(), ...state.archived]) - 10;
  return planned.map(({ taskId = '', description }) => {
    const twin = unclaimed.findIndex(
      (child) => idKey(child.taskId) === idKey(taskId) || child.description?.trim() === description.trim(),
    );
    if (twin >= 0) return unclaimed.splice(twin, 1)[0]?.taskId ?? '';
    const [, type = 'task', ...subject] = taskId.split(/[:#]/);
    number += 10;
    const named = /\p{L}/u.test(subject.join(''));
    return makeId(number, subject.length > 0 ? type : 'task', named ? subject.join(' ') : description);
  });
}

/** A plan that was never let go is kept only if it comes again unchanged. Nobody's edits to it are overwritten. */
function reusableChildren(state: Surroundings, parent: Task, planned: readonly PlannedSubtask[]): Task[] {
  const children = childrenOf(state.graph, parent.taskId).filter((child) => child.status !== 'Cancelled');
  if (parent.progress?.outcome === undefined) return children;
  const unstarted = children.filter((child) => child.status === 'Pending');
  const before = unstarted.map((child) => [
    child.description,
    child.delegation_details,
    child.dependencies?.length ?? 0,
  ]);
  const now = planned.map((subtask) => [subtask.description, detailsOf(subtask), subtask.dependencies?.length ?? 0]);
  return digestOf(before) === digestOf(now) ? children : children.filter((child) => child.status !== 'Pending');
}

function detailsOf(subtask: PlannedSubtask): Delegation {
  const { taskId, description, dependencies, priority, delegation_details, ...rest } = subtask;
  return { ...rest, ...delegation_details };
}

/** A dependency names a sibling by its temporary id, or a task of the plan by its id or its number alone. */
function resolver(
  state: Surroundings,
  planned: readonly PlannedSubtask[],
  ids: readonly string[],
  errors: string[],
): (dependency: string, dependent: string) => string | undefined {
  const existing = [...state.graph.tasks.keys(), ...state.archived];
  const known = new Map(existing.map((id) => [idKey(id), id]));
  const temporary: string[] = [];
  for (const [index, { taskId }] of planned.entries()) {
    if (taskId === undefined) continue;
    if (temporary.some((other) => idKey(other) === idKey(taskId))) errors.push(`Two subtasks have the id ${taskId}.`);
    temporary.push(taskId);
    known.set(idKey(taskId), ids[index] ?? '');
  }
  return (dependency, dependent) => {
    const numbered = (among: string[]): string[] => among.filter((id) => numberOf(id) === Number(dependency));
    const byNumber = /^\d+$/.test(dependency)
      ? [numbered(temporary), numbered(existing)].find((found) => found.length > 0)
      : [];
    const id =
      known.get(idKey(dependency)) ?? (byNumber?.length === 1 ? known.get(idKey(byNumber[0] ?? '')) : undefined);
    if (id === undefined) {
      const message = `${dependent} depends on "${dependency}", which is neither a subtask nor in the plan.`;
      errors.push(worded({ message, remedy: didYouMean(dependency, [...temporary, ...existing]) }));
    }
    return id;
  };
}

function worded({ message, remedy }: Omit<Flaw, 'path'>): string {
  return remedy ? `${message} ${remedy}` : message;
}
