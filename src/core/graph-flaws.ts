import type { Task } from '../generated/formats.ts';
import { cycleFlaws } from './graph-cycles.ts';
import { idFault, idKey, numberOf } from './ids.ts';
import { LIMITS } from './limits.ts';
import { didYouMean, type Flaw } from './problem.ts';

/** A search for a near id reads the whole plan, so only the flaws that a person will see get one. */
const MOST_HINTS = 20;

/** Why the tasks cannot be carried out as a plan. Dependencies and parents must be exact ids. */
export function graphFlaws(tasks: readonly Task[], archived: ReadonlySet<string>): Flaw[] {
  const flaws = idFlaws(tasks);
  const positions = positionsOf(tasks);
  const isKnown = (id: string) => positions.has(id) || archived.has(id);

  const missing = (task: Task, relation: string, id: string, path: Flaw['path']): void => {
    const others = flaws.length < MOST_HINTS ? [...positions.keys(), ...archived] : [];
    const candidates = others.filter((other) => other !== task.taskId);
    const message = `${task.taskId} ${relation} ${JSON.stringify(id)}, which is not in the plan.`;
    flaws.push({ path, message, remedy: hint(id, candidates) ?? 'Add that task, or remove the reference.' });
  };
  tasks.forEach((task, index) => {
    task.dependencies?.forEach((id, position) => {
      if (!isKnown(id)) missing(task, 'depends on', id, ['tasks', index, 'dependencies', position]);
    });
    if (task.parentTaskId !== undefined && !isKnown(task.parentTaskId)) {
      missing(task, 'has the parent', task.parentTaskId, ['tasks', index, 'parentTaskId']);
    }
  });
  const cycles = cycleFlaws(tasks, positions);
  return flaws.concat(cycles.length > 0 ? cycles : depthFlaws(tasks, positions));
}

/** Whether `graphFlaws` would find nothing. Every command asks this of the whole plan, so it spends nothing on words. */
export function isSoundGraph(tasks: readonly Task[], archived: ReadonlySet<string>): boolean {
  const positions = positionsOf(tasks);
  let onlyLooksBack = true;
  for (let index = 0; index < tasks.length; index++) {
    const { taskId, dependencies, parentTaskId } = tasks[index] as Task;
    if (idFault(taskId) !== undefined) return false;
    if (parentTaskId !== undefined) {
      if (!positions.has(parentTaskId) && !archived.has(parentTaskId)) return false;
      onlyLooksBack = false;
    }
    for (let item = 0; dependencies !== undefined && item < dependencies.length; item++) {
      const position = positions.get(dependencies[item] as string);
      if (position === undefined && !archived.has(dependencies[item] as string)) return false;
      if (position !== undefined && position >= index) onlyLooksBack = false;
    }
  }
  // No id holds a line break, so one call makes every key.
  const ids = [...positions.keys()].join('\n');
  const keys = idKey(ids);
  const distinct = keys === ids ? positions.size : new Set(keys.split('\n')).size;
  return (
    distinct === tasks.length &&
    (onlyLooksBack || cycleFlaws(tasks, positions).length + depthFlaws(tasks, positions).length === 0)
  );
}

/** Ids that cannot name a file, and ids that are given twice. */
export function idFlaws(tasks: readonly Task[]): Flaw[] {
  const flaws: Flaw[] = [];
  const seen = new Map<string, string>();
  tasks.forEach(({ taskId }, index) => {
    const key = idKey(taskId);
    const earlier = seen.get(key);
    const spelling = earlier && earlier !== taskId ? ` (the first time as ${JSON.stringify(earlier)})` : '';
    const fault = earlier === undefined ? idFault(taskId) : `is used twice${spelling}`;
    if (earlier === undefined) seen.set(key, taskId);
    if (fault === undefined) return;
    const message = `The id ${JSON.stringify(taskId.slice(0, 200))} ${fault}.`;
    flaws.push({ path: ['tasks', index, 'taskId'], message, remedy: 'Give the task another id.' });
  });
  return flaws;
}

/** Names only the first task of a line that is too deep: its own subtasks are mended with it. */
function depthFlaws(tasks: readonly Task[], positions: ReadonlyMap<string, number>): Flaw[] {
  const parentOf = ({ parentTaskId }: Task): Task | undefined =>
    parentTaskId === undefined ? undefined : tasks[positions.get(parentTaskId) ?? -1];
  const flaws: Flaw[] = [];
  tasks.forEach((task, index) => {
    let depth = 0;
    for (let above = parentOf(task); above && depth < LIMITS.subtaskDepth + 2; above = parentOf(above)) depth++;
    if (depth !== LIMITS.subtaskDepth + 1) return;
    const message = `${task.taskId} is a subtask ${depth} deep, past the limit of ${LIMITS.subtaskDepth}.`;
    flaws.push({ path: ['tasks', index, 'parentTaskId'], message, remedy: 'Give it a parent further up.' });
  });
  return flaws;
}

function positionsOf(tasks: readonly Task[]): Map<string, number> {
  const positions = new Map<string, number>();
  for (let index = tasks.length - 1; index >= 0; index--) positions.set((tasks[index] as Task).taskId, index);
  return positions;
}

function hint(id: string, candidates: string[]): string | undefined {
  const number = numberOf(`${id}:`);
  const numbered = number === undefined ? [] : candidates.filter((other) => numberOf(other) === number).sort();
  if (numbered.length > 1 && /^\d+$/.test(id)) {
    return `Several tasks have that number. Write the whole id: ${numbered.slice(0, 5).join(' or ')}.`;
  }
  const near = id.length > 200 ? undefined : (didYouMean(id, numbered) ?? didYouMean(id, candidates));
  return near ?? (numbered.length === 1 ? `Did you mean ${numbered[0]}?` : undefined);
}
