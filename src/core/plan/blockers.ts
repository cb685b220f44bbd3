import type { Task } from '../../generated/formats.ts';
import { type Graph, obstacleTo } from './graph.ts';
import { isClosed, isDone, isFailed } from './statuses.ts';

/** The task that one being cancelled was stuck behind: a dependency that had stopped, or one that its last error names. */
export function blockerOf(graph: Graph, task: Task): string | undefined {
  const obstacle = obstacleTo(graph, task);
  const hasStopped =
    obstacle && (isFailed(obstacle) || obstacle.status === 'Blocked' || obstacle.status === 'Cancelled');
  if (hasStopped && task.dependencies?.includes(obstacle.taskId)) return obstacle.taskId;
  const named = (task.progress?.error ?? '')
    .split(/[\s"'`,;()]+/)
    .map((word) => graph.tasks.get(word.replace(/[.:?!]$/, '')));
  // A short id such as "a" is more likely a word.
  return named.find((other) => other && other !== task && !isClosed(other) && /[\d:#-]/.test(other.taskId))?.taskId;
}

/** The cancelled tasks whose blocker is now finished. An archived one is too. */
export function clearedTasks(tasks: ReadonlyMap<string, Task>, archived: ReadonlySet<string>): Task[] {
  return [...tasks.values()].filter(({ status, progress }) => {
    if (status !== 'Cancelled' || progress?.blocker === undefined) return false;
    const blocker = tasks.get(progress.blocker);
    return blocker ? isDone(blocker) : archived.has(progress.blocker);
  });
}
