import type { Result, Task } from '../generated/formats.ts';
import type { FoundResult } from './events.ts';
import { matchOutcome } from './flow.ts';
import { learn } from './learning.ts';
import { giveUp, NOWHERE } from './moves.ts';
import { currentStep } from './position.ts';
import { isBlock, remember, takeDigest, takeResult } from './results.ts';
import { claimsSuccess, isDone, isFailed } from './statuses.ts';
import { callOff, report, setStatus, type Turn, taskIn, update } from './turn.ts';
import { applyVerdict, verdictTarget } from './validation.ts';

/** Looks at a result file that no attempt of this coordinator's was asked to write. */
export function considerResult(turn: Turn, found: FoundResult): void {
  const { state } = turn;
  const task = state.graph.tasks.get(found.taskId);
  if (!task) return;
  if (state.unreadable.delete(task.taskId)) turn.unsettled.add(task.taskId);
  if (task.progress?.digests?.includes(found.digest)) return;
  const standsAside = task.status === 'Cancelled' || ((isDone(task) || isFailed(task)) && !hasRecord(task));
  if (standsAside || (isDone(task) && ('unreadable' in found || !changesFinished(turn, task, found.result)))) {
    state.ignored.set(task.taskId, found.digest);
  } else if ('unreadable' in found) {
    state.ignored.set(task.taskId, found.digest);
    state.unreadable.set(task.taskId, found.unreadable);
    report(turn, { type: 'notice', taskId: task.taskId, text: found.unreadable });
  } else if (isFinal(found.result)) {
    takeDigest(turn, task.taskId, found.digest);
    if (!repeatsReport(turn, task, found.result)) return takeNews(turn, task, found.result);
    const text = 'Its result was saved again after it had been taken in. The task goes on from the first one.';
    report(turn, { type: 'notice', taskId: task.taskId, text });
  }
}

/** A claim's holder has touched its result up. Taken as written by hand, that would skip the review and the commit. */
function repeatsReport({ state }: Turn, task: Task, result: Result): boolean {
  const { claim, step: name, stage } = task.progress ?? {};
  if (!claim?.wrote || !claimsSuccess(result)) return false;
  const step = currentStep(state, task);
  if (step && matchOutcome(step, result.outcome) !== undefined) return false;
  return stage === 'landing' || (task.status === 'In Progress' && name !== claim.step);
}

export function isFinal({ status }: Result): boolean {
  return status !== 'In Progress' && status !== 'Pending';
}

/** With no record of what the task has taken in, an old result cannot be told from a new one. */
export function hasRecord({ progress }: Task): boolean {
  return progress?.digests !== undefined || progress?.attempts !== undefined;
}

function takeNews(turn: Turn, task: Task, result: Result): void {
  const { taskId } = task;
  report(turn, { type: 'notice', taskId, text: `Taking in a result that was written by hand: ${result.status}.` });
  const target = verdictTarget(turn.state, taskId, result);
  if (isDone(task) && typeof target === 'object') return applyVerdict(turn, taskId, target, result);
  if (isDone(task) && claimsSuccess(result)) {
    return setStatus(turn, taskId, 'Validated', {}, { reason: 'Its result says so.', by: 'person' });
  }

  const step = currentStep(turn.state, task);
  const answersStep = step !== undefined && matchOutcome(step, result.outcome) !== undefined;
  callOff(turn, task, 'a result was written by hand');
  remember(turn, taskId, result, { step: answersStep ? step.name : undefined });
  learn(turn, taskId, result);
  if (answersStep) return takeResult(turn, taskId, result, { step, wrote: false });
  update(turn, taskId, { ...NOWHERE, step: task.progress?.step });
  // Nobody asked this writer to try, so their failure is a report and not the start of retries.
  if ((result.status === 'Failed' || result.status === 'Error') && target === undefined && !isBlock(result)) {
    return giveUp(turn, taskId, result.status, result.error_message ?? result.summary ?? 'Its result says so.');
  }
  takeResult(turn, taskId, result, { wrote: false });
  if (taskIn(turn, taskId).status === 'Implemented') update(turn, taskId, { by_hand: 'result' });
}

function changesFinished(turn: Turn, task: Task, result: Result): boolean {
  const target = verdictTarget(turn.state, task.taskId, result);
  if (typeof target === 'object') return target.validation_result !== result.validation_result_for_target;
  return target === undefined && isFinal(result) && result.status !== 'Done' && result.status !== task.status;
}
