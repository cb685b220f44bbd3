import { plural, someOf } from '../../base/text.ts';
import type { Task } from '../../generated/formats.ts';
import { childrenOf, type Graph, obstacleTo } from '../plan/graph.ts';
import { hasManualStatus, isClosed, isFailed } from '../plan/statuses.ts';
import type { WaitReason } from './run-event.ts';

/** Whether an attempt was started in this folder. The plan may have come by git from another. */
export type IsHere = (attemptId: string) => boolean;

/** Why an unfinished task stands where it does, and what a person can do about it. */
export function waitReason(graph: Graph, task: Task, isHere: IsHere = () => true): WaitReason {
  const [reason, remedy] = explain(graph, task, isHere);
  return { taskId: task.taskId, status: task.status, reason, ...(remedy && { remedy }) };
}

function explain(graph: Graph, task: Task, isHere: IsHere): [reason: string, remedy?: string] {
  const { taskId, status } = task;
  // What the coordinator recorded no longer applies once a person has changed the status.
  const progress = hasManualStatus(task) ? undefined : task.progress;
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

/** The phase that an open task is in, and what keeps it there. Undefined if its flow has no phases. */
export function phaseOf(graph: Graph, task: Task): { phase: string; gate_lacks: string[] } | undefined {
  const { progress } = task;
  if (progress?.phase === undefined || hasManualStatus(task)) return undefined;
  const { phase, step, question, proposals, findings = [] } = progress;
  const open = childrenOf(graph, task.taskId).flatMap((child) => (isClosed(child) ? [] : child.taskId));
  const lacks = [
    ...(question === undefined ? [] : ['Your answer to its question.']),
    ...(proposals ? [`Your decision on ${plural(proposals.length, 'proposal')}.`] : []),
    ...(open.length > 0 ? [`${plural(open.length, 'unfinished subtask')}: ${someOf(open)}.`] : []),
    // A proposal stands for the findings that led to it.
    ...findings.flatMap((found) =>
      !proposals && found.phase === phase && found.severity !== 'minor' ? found.detail : [],
    ),
  ];
  return { phase, gate_lacks: lacks.length > 0 ? lacks : [`The result of the step "${step}".`] };
}
