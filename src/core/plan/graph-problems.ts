import { LIMITS } from '../../base/limits.ts';
import { didYouMean, type ValueProblem } from '../../base/problem.ts';
import type { Task } from '../../generated/formats.ts';
import { cycleProblems } from './graph-cycles.ts';
import { idKey, idProblem, numberOf } from './ids.ts';

/** A search for a similar id reads the whole plan, so only the first problems get a hint. */
const MOST_HINTS = 20;

/** Why the tasks cannot be carried out as a plan. Dependencies and parents must be exact ids. */
export function graphProblems(tasks: readonly Task[], archived: ReadonlySet<string>): ValueProblem[] {
  const problems = idProblems(tasks);
  const positions = positionsOf(tasks);
  const isKnown = (id: string) => positions.has(id) || archived.has(id);

  const missing = (task: Task, relation: string, id: string, path: ValueProblem['path']): void => {
    const others = problems.length < MOST_HINTS ? [...positions.keys(), ...archived] : [];
    const candidates = others.filter((other) => other !== task.taskId);
    const message = `${task.taskId} ${relation} ${JSON.stringify(id)}, which is not in the plan.`;
    problems.push({ path, message, remedy: hint(id, candidates) ?? 'Add that task, or remove the reference.' });
  };
  tasks.forEach((task, index) => {
    task.dependencies?.forEach((id, position) => {
      if (!isKnown(id)) missing(task, 'depends on', id, ['tasks', index, 'dependencies', position]);
    });
    if (task.parentTaskId !== undefined && !isKnown(task.parentTaskId)) {
      missing(task, 'has the parent', task.parentTaskId, ['tasks', index, 'parentTaskId']);
    }
  });
  const cycles = cycleProblems(tasks, positions);
  return problems.concat(cycles.length > 0 ? cycles : depthProblems(tasks, positions));
}

/** Whether `graphProblems` would find nothing. Every command calls this, so it builds no messages. */
export function isSoundGraph(tasks: readonly Task[], archived: ReadonlySet<string>): boolean {
  const positions = positionsOf(tasks);
  let onlyLooksBack = true;
  for (let index = 0; index < tasks.length; index++) {
    const { taskId, dependencies, parentTaskId } = tasks[index] as Task;
    if (idProblem(taskId) !== undefined) return false;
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
    (onlyLooksBack || cycleProblems(tasks, positions).length + depthProblems(tasks, positions).length === 0)
  );
}

/** Ids that cannot name a file, and ids that are given twice. */
export function idProblems(tasks: readonly Task[]): ValueProblem[] {
  const problems: ValueProblem[] = [];
  const seen = new Map<string, string>();
  tasks.forEach(({ taskId }, index) => {
    const key = idKey(taskId);
    const earlier = seen.get(key);
    const spelling = earlier && earlier !== taskId ? ` (the first time as ${JSON.stringify(earlier)})` : '';
    const fault = earlier === undefined ? idProblem(taskId) : `is used twice${spelling}`;
    if (earlier === undefined) seen.set(key, taskId);
    if (fault === undefined) return;
    const message = `The id ${JSON.stringify(taskId.slice(0, 200))} ${fault}.`;
    problems.push({ path: ['tasks', index, 'taskId'], message, remedy: 'Give the task another id.' });
  });
  return problems;
}

/** Names only the first task of a chain that is too deep, because moving it fixes its subtasks too. */
function depthProblems(tasks: readonly Task[], positions: ReadonlyMap<string, number>): ValueProblem[] {
  const parentOf = ({ parentTaskId }: Task): Task | undefined =>
    parentTaskId === undefined ? undefined : tasks[positions.get(parentTaskId) ?? -1];
  const problems: ValueProblem[] = [];
  tasks.forEach((task, index) => {
    let depth = 0;
    for (let above = parentOf(task); above && depth < LIMITS.subtaskDepth + 2; above = parentOf(above)) depth++;
    if (depth !== LIMITS.subtaskDepth + 1) return;
    const message = `${task.taskId} is a subtask ${depth} deep, past the limit of ${LIMITS.subtaskDepth}.`;
    problems.push({ path: ['tasks', index, 'parentTaskId'], message, remedy: 'Give it a parent further up.' });
  });
  return problems;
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
