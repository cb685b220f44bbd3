import { idKey, numberOf } from '../../core/plan/ids.ts';
import type { Task } from '../../generated/formats.ts';

/**
 * Resolves each dependency and parent to an exact id, and drops a dependency on a live ancestor, which waits for the
 * task anyway. An unknown or ambiguous reference is left as written. Unchanged tasks are not copied.
 */
export function resolveLinks(tasks: Task[], archived: ReadonlySet<string>): Task[] {
  const live = new Set<string>();
  for (const task of tasks) live.add(task.taskId);
  const isExact = (id: string) => live.has(id) || archived.has(id);
  let lookUp: ((written: string) => string) | undefined;
  const resolve = (written: string): string => {
    if (isExact(written)) return written;
    lookUp ??= looseLookUp([...archived, ...live]);
    return lookUp(written);
  };
  const resolved = tasks.map((task) => {
    const { dependencies, parentTaskId } = task;
    let linked = task;
    if (dependencies && !dependencies.every(isExact)) linked = { ...linked, dependencies: dependencies.map(resolve) };
    if (parentTaskId && !isExact(parentTaskId)) linked = { ...linked, parentTaskId: resolve(parentTaskId) };
    return linked;
  });
  return withoutAncestors(resolved, live);
}

/** Of two ids that are the same, the later wins. */
function looseLookUp(ids: string[]): (written: string) => string {
  const byKey = new Map(ids.map((id) => [idKey(id), id]));
  const byNumber = new Map<number | undefined, string | undefined>();
  for (const id of byKey.values()) {
    const number = numberOf(`${id}:`);
    byNumber.set(number, byNumber.has(number) ? undefined : id);
  }
  return (written) => {
    const digits = /^#?(\d+)$/.exec(written.trim())?.[1];
    return byKey.get(idKey(written.trim())) ?? (digits && byNumber.get(Number(digits))) ?? written;
  };
}

/** Walks down from the roots once, so that the cost does not grow with the depth of the tree. */
function withoutAncestors(tasks: Task[], live: ReadonlySet<string>): Task[] {
  const children = new Map<string, number[]>();
  for (let index = 0; index < tasks.length; index++) {
    const parent = tasks[index]?.parentTaskId;
    if (parent === undefined) continue;
    if (!children.has(parent)) children.set(parent, []);
    children.get(parent)?.push(index);
  }
  if (children.size === 0) return tasks;
  const ancestors = new Set<string>();
  const stack = tasks.filter(({ parentTaskId }) => !live.has(parentTaskId ?? '')).map((task) => task.taskId);
  for (let id = stack.pop(); id !== undefined; id = stack.pop()) {
    const below = children.get(id);
    if (ancestors.delete(id) || below === undefined) continue;
    children.delete(id);
    ancestors.add(id);
    stack.push(id);
    for (const index of below) {
      const task = tasks[index] as Task;
      const dependencies = task.dependencies?.filter((dependency) => !ancestors.has(dependency));
      if (dependencies?.length !== task.dependencies?.length) tasks[index] = { ...task, dependencies };
      stack.push(task.taskId);
    }
  }
  return tasks;
}
