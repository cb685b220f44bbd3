import type { Progress, Task } from '../../generated/formats.ts';
import { type Graph, parentOf } from './graph.ts';

/** Whether the task carries a stranger's words. They reach a question that it asks, but not a subtask that a person approved. */
export function isUntrusted(graph: Graph, task: Task): boolean {
  if (task.progress?.untrusted !== undefined) return true;
  const asker = task.progress?.origin === 'question' ? parentOf(graph, task) : undefined;
  return asker !== undefined && isUntrusted(graph, asker);
}

/** What a new task starts with. The mark is its own, so that no change to its parent can stand in for an approval. */
export function markFor(graph: Graph, parentId?: string, dependencies: readonly string[] = []): Progress['untrusted'] {
  const holdsSuchWords = (id = ''): boolean => {
    const task = graph.tasks.get(id);
    return task !== undefined && isUntrusted(graph, task);
  };
  if (holdsSuchWords(parentId)) return 'unapproved';
  // Rework repeats the text of the task that it follows.
  return dependencies.some(holdsSuchWords) ? 'held' : undefined;
}
