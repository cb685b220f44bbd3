import type { Progress, Task } from '../../generated/formats.ts';
import { type Graph, parentOf } from './graph.ts';

/** Whether the task holds text from outside the project. A question that such a task asks does too; an approved subtask does not. */
export function isUntrusted(graph: Graph, task: Task): boolean {
  if (task.progress?.untrusted !== undefined) return true;
  const asker = task.progress?.origin === 'question' ? parentOf(graph, task) : undefined;
  return asker !== undefined && isUntrusted(graph, asker);
}

/** The `untrusted` mark for a new task. It gets its own, so that no change to its parent can replace an approval. */
export function markFor(graph: Graph, parentId?: string, dependencies: readonly string[] = []): Progress['untrusted'] {
  const holdsSuchWords = (id = ''): boolean => {
    const task = graph.tasks.get(id);
    return task !== undefined && isUntrusted(graph, task);
  };
  if (holdsSuchWords(parentId)) return 'unapproved';
  // Rework repeats the text of the task that it follows.
  return dependencies.some(holdsSuchWords) ? 'held' : undefined;
}
