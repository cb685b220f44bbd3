import type { Task } from '../../generated/formats.ts';
import { type Graph, obstacleTo } from './graph.ts';
import { isClosed, isFailed } from './statuses.ts';

/** Returns what the task is stuck behind: a dependency that has stopped, or the task that its last result blamed. */
export function blockerOf(graph: Graph, task: Task): string | undefined {
  const obstacle = obstacleTo(graph, task);
  const hasStopped =
    obstacle && (isFailed(obstacle) || obstacle.status === 'Blocked' || obstacle.status === 'Cancelled');
  if (hasStopped && task.dependencies?.includes(obstacle.taskId)) return obstacle.taskId;
  const named = graph.tasks.get(task.progress?.blocked_by ?? '');
  return named && named !== task && !isClosed(named) ? named.taskId : undefined;
}
