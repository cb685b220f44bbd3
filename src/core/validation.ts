import type { Result, Task } from '../generated/formats.ts';
import { idKey } from './ids.ts';
import { climb } from './ladder.ts';
import { NOWHERE, returnToWriter } from './moves.ts';
import { didYouMean } from './problem.ts';
import type { State } from './state.ts';
import { isDone } from './statuses.ts';
import { isUntrusted } from './trust.ts';
import { setStatus, type Turn, update } from './turn.ts';

/** The other task that a result passes judgement on, or why its verdict cannot be taken. */
export function verdictTarget(state: State, taskId: string, result: Result): Task | string | undefined {
  const named = result.target_task_id;
  if (named === undefined || result.validation_result_for_target === undefined) return undefined;
  if (idKey(named) === idKey(taskId)) return undefined;
  const { tasks } = state.graph;
  const judge = tasks.get(taskId);
  if (judge && isUntrusted(state.graph, judge)) return 'This task may not judge another. Leave target_task_id out.';
  const target = tasks.get(named) ?? [...tasks.values()].find((task) => idKey(task.taskId) === idKey(named));
  if (!target) return `target_task_id "${named}" is not in the plan. ${didYouMean(named, tasks.keys()) ?? ''}`.trim();
  return isDone(target)
    ? target
    : `target_task_id ${target.taskId} is ${target.status}, and only finished work can be judged.`;
}

/** Marks the target, or reopens it with the report as feedback. The validator then waits to judge it again. */
export function applyVerdict(turn: Turn, validatorId: string, target: Task, result: Result): void {
  const { taskId } = target;
  update(turn, taskId, {}, { validation_result: result.validation_result_for_target });
  if (result.validation_result_for_target === 'Validated') {
    return setStatus(turn, taskId, 'Validated', {}, { reason: `${validatorId} passed it.` });
  }
  const findings = (result.findings ?? []).map(({ severity, detail }) => `- ${severity}: ${detail}`);
  const reports = (result.output_references ?? []).map((path) => `The full report: ${path}`);
  turn.state.scope?.add(taskId);
  returnToWriter(turn, taskId);
  climb(turn, taskId, {
    reason: `${validatorId} judged the work and failed it.`,
    details: [result.summary, result.error_message, ...findings, result.logs, ...reports].filter(Boolean).join('\n'),
  });
  setStatus(turn, validatorId, 'Pending', { ...NOWHERE, after: taskId }, { reason: `It will judge ${taskId} again.` });
  turn.reshaped = true;
}
