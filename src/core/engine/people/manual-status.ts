import type { Task } from '../../../generated/formats.ts';
import { blockerOf } from '../../plan/blockers.ts';
import { descendantsOf } from '../../plan/graph.ts';
import { progressOf } from '../../plan/progress.ts';
import { withObeyed } from '../../plan/reconcile.ts';
import { isDone, isFailed } from '../../plan/statuses.ts';
import { cancelDescendants, dropUnstartedPlan, releaseChildren } from '../flow/subtask-lifecycle.ts';
import { FRESH_COUNTS, NOWHERE, requestLanding } from '../flow/transitions.ts';
import { takeDigest } from '../results/step-result.ts';
import { callOff, note, progressIn, report, setStatus, type Transition, taskIn, update } from '../transition.ts';

/** Makes the rest of a task's record agree with the status that a person gave it. */
export function applyManualStatus(tx: Transition, task: Task): void {
  const { taskId, status } = task;
  const before = progressOf(task);
  if (!before.ordered) report(tx, { type: 'status_changed', taskId, from: before.status, to: status, by: 'person' });
  update(tx, taskId, { obeyed: withObeyed(before, before.revision, status), ordered: undefined, rewound: undefined });
  callOff(tx, task, `its task was set to ${status}`);
  takeDigest(tx, taskId, tx.state.ignored.get(taskId));

  switch (status) {
    case 'Pending':
      return restart(tx, taskId, isDone(before));
    case 'Implemented':
      dropUnstartedPlan(tx, taskId);
      return requestLanding(tx, taskId, {
        outcome: undefined,
        detour: undefined,
        not_before: undefined,
        by_hand: 'status',
      });
    case 'Cancelled':
      return cancel(tx, taskId);
    case 'In Progress':
      // Somebody else has taken it on; but on a parent, this lets its subtasks go.
      return before.outcome === undefined ? update(tx, taskId, NOWHERE) : releaseChildren(tx, taskId);
    case 'Blocked':
      return update(
        tx,
        taskId,
        before.stage === 'children' ? { error: undefined } : { stage: undefined, error: undefined },
      );
    case 'Done':
    case 'Validated':
    case 'Failed':
    case 'Error':
      return update(tx, taskId, NOWHERE);
  }
}

export function cancel(tx: Transition, taskId: string): void {
  const keepsPlan = progressIn(tx, taskId).outcome !== undefined;
  const blocker = progressIn(tx, taskId).blocker ?? blockerOf(tx.state.graph, taskIn(tx, taskId));
  setStatus(tx, taskId, 'Cancelled', { ...(keepsPlan ? { error: undefined } : NOWHERE), blocker }, { by: 'person' });
  cancelDescendants(tx, taskId);
}

/** A parent goes on with the subtasks that it has: planning them again would pay twice. */
function restart(tx: Transition, taskId: string, wasDone: boolean): void {
  tx.state.unreadable.delete(taskId);
  update(tx, taskId, { cancelled_with: undefined, blocker: undefined });
  for (const { taskId: id, ...member } of descendantsOf(tx.state.graph, taskId)) {
    const wentWithIt = member.status === 'Cancelled' && member.progress?.cancelled_with === taskId;
    if (!wentWithIt && !isFailed(progressIn(tx, id))) continue;
    setStatus(tx, id, 'Pending', {}, { reason: `${taskId} was retried.`, by: 'person' });
    restart(tx, id, false);
  }
  const { outcome, stage } = progressIn(tx, taskId);
  if (outcome === undefined && stage !== 'children') {
    if (wasDone)
      note(tx, taskId, {
        kind: 'note',
        text: 'The task was finished, and a person has asked for it to be done again.',
      });
    const past = {
      validated: undefined,
      sent_back_empty: undefined,
      no_changes: undefined,
      unproven: undefined,
      after: undefined,
      in_place: undefined,
      basis: undefined,
      specs: undefined,
    };
    return update(tx, taskId, { ...NOWHERE, ...FRESH_COUNTS, ...past }, { validation_result: undefined });
  }
  update(tx, taskId, { ...FRESH_COUNTS, visits: taskIn(tx, taskId).progress?.visits });
  if (stage === 'children') releaseChildren(tx, taskId);
  else requestLanding(tx, taskId, { not_before: undefined });
}
