import { plural, shellWord, someOf } from '../../base/text.ts';
import type { Task } from '../../generated/formats.ts';
import { childrenOf, type Graph, obstacleTo, unmetAfter } from '../plan/graph.ts';
import { hasOutsideWork, rewindOf, stageOf } from '../plan/progress.ts';
import { hasManualStatus, isClosed, isFailed } from '../plan/statuses.ts';
import type { WaitReason } from './run-event.ts';

/** Whether an attempt was started in this folder. The plan may have come by git from another. */
export type IsHere = (attemptId: string) => boolean;

/** Why an unfinished task has not finished, and what the user can do about it. */
export function waitReason(graph: Graph, task: Task, isHere: IsHere = () => true): WaitReason {
  const [reason, remedy] = explain(graph, task, isHere);
  return { taskId: task.taskId, status: task.status, reason, ...(remedy && { remedy }) };
}

function explain(graph: Graph, task: Task, isHere: IsHere): [reason: string, remedy?: string] {
  const { taskId, status } = task;
  // What the coordinator recorded no longer applies once the user has changed the status.
  const recorded = hasManualStatus(task) ? { ...task, progress: undefined } : task;
  const { error, proposals, attempts } = recorded.progress ?? {};
  const stage = stageOf(recorded);
  const retry = `taskbus retry ${shellWord(taskId)}`;
  if (isFailed(task)) return [error ?? 'It failed.', `taskbus show ${shellWord(taskId)}, then ${retry}`];
  if (status === 'Blocked') {
    if (rewindOf(recorded) === 'unasked')
      return ['It was finished, but git has taken the plan back to before that.', 'taskbus sync'];
    if (recorded.progress?.dropped)
      return ['It went missing from the plan, and git may have removed it.', 'taskbus sync'];
    if (stage.kind !== 'question' || stage.questionId === undefined) return ['It was set to Blocked by hand.', retry];
    return [stage.headline ?? 'It has a question for you.', 'taskbus inbox'];
  }
  if (stage.kind === 'held') return [stage.reason ?? 'Its landing is held.', 'taskbus sync'];
  if (proposals) return [`Waits for you to answer ${plural(proposals.length, 'proposal')}.`, 'taskbus inbox'];
  if (stage.kind === 'children') return ['Waits for its subtasks.'];
  if (stage.kind === 'running') {
    const holder = stage.attempts.find((attempt) => attempt.holder !== undefined)?.holder;
    if (holder !== undefined)
      return [`Claimed by ${holder}, at the step "${stage.step}".`, `taskbus report ${shellWord(taskId)}`];
    if (stage.attempts.every(({ id }) => isHere(id))) return [`An attempt is under way, at the step "${stage.step}".`];
    return [
      `Attempt ${attempts} was started in another clone, or .state/run/ was deleted. It waits for its result.`,
      retry,
    ];
  }
  if (status === 'In Progress' && stage.kind === 'idle') {
    if (graph.children.has(taskId)) return ['Waits for its subtasks.'];
    return ['In Progress, but no attempt runs here. Write its result, or retry it.', retry];
  }
  const obstacle = obstacleTo(graph, task);
  if (obstacle?.status === 'Cancelled') {
    return [
      `Waits for ${obstacle.taskId}, which was cancelled.`,
      `taskbus retry ${shellWord(obstacle.taskId)}, or taskbus cancel ${shellWord(taskId)}`,
    ];
  }
  const after = obstacle === task ? unmetAfter(graph, task) : undefined;
  if (after !== undefined)
    return [`It is to run after ${JSON.stringify(after)}, which is no task that it can wait for.`, 'taskbus check'];
  if (obstacle) return [`Waits for ${obstacle.taskId} (${obstacle.status}).`];
  if (stage.kind === 'due' && hasOutsideWork(recorded))
    return [
      `Its result file was sent back. ${stage.lastError ?? ''}`.trim(),
      'Fix the files, and save the result again',
    ];
  if (status === 'Implemented') return ['It is reported, and waits to be checked.'];
  if (stage.kind === 'checking') return ['Its checks are under way.'];
  return [stage.kind === 'due' && stage.lastError !== undefined ? `To be tried again. ${stage.lastError}` : 'Ready.'];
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
