import type { Task } from '../generated/formats.ts';
import { type Graph, obstacleTo } from './graph.ts';
import type { Standing } from './run-event.ts';
import { holdsOrder, isFailed } from './statuses.ts';
import { plural } from './text.ts';

/** Whether an attempt was started in this folder. The plan may have come by git from another. */
export type IsHere = (attemptId: string) => boolean;

/** Why an unfinished task stands where it does, and what a person can do about it. */
export function standingOf(graph: Graph, task: Task, isHere: IsHere = () => true): Standing {
  const [reason, remedy] = explain(graph, task, isHere);
  return { taskId: task.taskId, status: task.status, reason, ...(remedy && { remedy }) };
}

function explain(graph: Graph, task: Task, isHere: IsHere): [reason: string, remedy?: string] {
  const { taskId, status } = task;
  // What the coordinator recorded no longer applies once a person has changed the status.
  const progress = holdsOrder(task) ? undefined : task.progress;
  const retry = `taskbus retry ${taskId}`;
  if (isFailed(task)) return [progress?.error ?? 'It failed.', `taskbus show ${taskId}, then ${retry}`];
  if (status === 'Blocked') {
    if (progress?.rewound) return ['It was finished, but git has taken the plan back to before that.', 'taskbus sync'];
    if (progress?.question === undefined) return ['It was set to Blocked by hand.', retry];
    return [progress.error ?? 'It has a question for you.', 'taskbus inbox'];
  }
  if (progress?.stage === 'held') return [progress.error ?? 'Its landing is held.', 'taskbus sync'];
  if (progress?.proposals)
    return [`Waits for you to settle ${plural(progress.proposals.length, 'proposal')}.`, 'taskbus inbox'];
  if (progress?.stage === 'children') return ['Waits for its subtasks.'];
  const holder = progress?.running?.find((attempt) => attempt.holder !== undefined)?.holder;
  if (holder !== undefined)
    return [
      `Claimed by ${holder}, at the step "${progress?.detour?.step ?? progress?.step}".`,
      `taskbus report ${taskId}`,
    ];
  if (progress?.stage === 'running' && progress.running?.some(({ id }) => !isHere(id))) {
    const reason = `Attempt ${progress.attempts} was started in another clone, or .state/run/ was deleted. It waits for its result.`;
    return [reason, retry];
  }
  if (progress?.stage === 'running')
    return [`Attempt ${progress.attempts} is under way, at the step "${progress.detour?.step ?? progress.step}".`];
  if (status === 'In Progress' && progress?.stage === undefined) {
    if (graph.children.has(taskId)) return ['Waits for its subtasks.'];
    return ["It is somebody else's work, and waits for their result.", retry];
  }

  const obstacle = obstacleTo(graph, task);
  if (obstacle?.status === 'Cancelled') {
    return [
      `Waits for ${obstacle.taskId}, which was cancelled.`,
      `taskbus retry ${obstacle.taskId}, or taskbus cancel ${taskId}`,
    ];
  }
  if (obstacle) return [`Waits for ${obstacle.taskId} (${obstacle.status}).`];
  if (status === 'Implemented') return ['It is reported, and waits to be checked.'];
  if (progress?.stage === 'checking') return ['Its checks are under way.'];
  return [progress?.error === undefined ? 'Ready.' : `To be tried again. ${progress.error}`];
}
