import { didYouMean } from '../../../base/problem.ts';
import { withoutUndefined } from '../../../base/text.ts';
import type { Result, Task } from '../../../generated/formats.ts';
import { idKey } from '../../plan/ids.ts';
import { RESET } from '../../plan/progress.ts';
import { isDone } from '../../plan/statuses.ts';
import { isUntrusted } from '../../plan/trust.ts';
import { returnToWriter } from '../flow/transitions.ts';
import type { State } from '../state.ts';
import { progressIn, setStatus, type Transition, update } from '../transition.ts';
import { escalate } from './escalation.ts';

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

/** A pass waits for the validator's own checks, which may yet refuse its result. A step's new result replaces its last. */
export function holdPass(tx: Transition, validatorId: string, target: Task | undefined, step?: string): void {
  if (target) update(tx, validatorId, { passes: withoutUndefined({ taskId: target.taskId, step }) });
  else if (progressIn(tx, validatorId).passes?.step === step) update(tx, validatorId, { passes: undefined });
}

/** Marks the task that the validator passed, unless that has been reopened meanwhile. */
export function releasePass(tx: Transition, validatorId: string): void {
  const target = tx.state.graph.tasks.get(progressIn(tx, validatorId).passes?.taskId ?? '');
  update(tx, validatorId, { passes: undefined });
  if (!target || !isDone(target)) return;
  update(tx, target.taskId, {}, { validation_result: 'Validated' });
  setStatus(tx, target.taskId, 'Validated', {}, { reason: `${validatorId} passed it.` });
}

/** Reopens the target with the report as feedback. The validator then waits to judge it again. */
export function failTarget(tx: Transition, validatorId: string, { taskId }: Task, result: Result): void {
  update(tx, taskId, {}, { validation_result: 'Failed' });
  const findings = (result.findings ?? []).map(({ severity, detail }) => `- ${severity}: ${detail}`);
  const reports = (result.output_references ?? []).map((path) => `The full report: ${path}`);
  tx.state.scope?.add(taskId);
  returnToWriter(tx, taskId);
  escalate(tx, taskId, {
    reason: `${validatorId} judged the work and failed it.`,
    details: [result.summary, result.error_message, ...findings, result.logs, ...reports].filter(Boolean).join('\n'),
  });
  setStatus(
    tx,
    validatorId,
    'Pending',
    { ...RESET.leaveFlow, after: taskId },
    { reason: `It will judge ${taskId} again.` },
  );
  tx.reshaped = true;
}
