import type { Task } from '../generated/formats.ts';
import { blockerOf } from './blockers.ts';
import { cancelDescendants, dropUnstartedPlan, releaseChildren } from './family.ts';
import { descendantsOf } from './graph.ts';
import { FRESH_COUNTS, NOWHERE, requestLanding } from './moves.ts';
import { withObeyed } from './reconcile.ts';
import { takeDigest } from './results.ts';
import { isDone, isFailed } from './statuses.ts';
import { callOff, note, progressIn, progressOf, report, setStatus, type Turn, taskIn, update } from './turn.ts';

/** Makes the rest of a task's record agree with the status that a person gave it. */
export function obey(turn: Turn, task: Task): void {
  const { taskId, status } = task;
  const before = progressOf(task);
  if (!before.ordered) report(turn, { type: 'status_changed', taskId, from: before.status, to: status, by: 'person' });
  update(turn, taskId, { obeyed: withObeyed(before, before.revision, status), ordered: undefined, rewound: undefined });
  callOff(turn, task, `its task was set to ${status}`);
  takeDigest(turn, taskId, turn.state.ignored.get(taskId));

  switch (status) {
    case 'Pending':
      return restart(turn, taskId, isDone(before));
    case 'Implemented':
      dropUnstartedPlan(turn, taskId);
      return requestLanding(turn, taskId, {
        outcome: undefined,
        detour: undefined,
        not_before: undefined,
        by_hand: 'status',
      });
    case 'Cancelled':
      return cancel(turn, taskId);
    case 'In Progress':
      // Somebody else has taken it on; but on a parent, this lets its subtasks go.
      return before.outcome === undefined ? update(turn, taskId, NOWHERE) : releaseChildren(turn, taskId);
    case 'Blocked':
      return update(
        turn,
        taskId,
        before.stage === 'children' ? { error: undefined } : { stage: undefined, error: undefined },
      );
    case 'Done':
    case 'Validated':
    case 'Failed':
    case 'Error':
      return update(turn, taskId, NOWHERE);
  }
}

export function cancel(turn: Turn, taskId: string): void {
  const keepsPlan = progressIn(turn, taskId).outcome !== undefined;
  const blocker = progressIn(turn, taskId).blocker ?? blockerOf(turn.state.graph, taskIn(turn, taskId));
  setStatus(turn, taskId, 'Cancelled', { ...(keepsPlan ? { error: undefined } : NOWHERE), blocker }, { by: 'person' });
  cancelDescendants(turn, taskId);
}

/** A parent goes on with the subtasks that it has: planning them again would pay twice. */
function restart(turn: Turn, taskId: string, wasDone: boolean): void {
  turn.state.unreadable.delete(taskId);
  update(turn, taskId, { cancelled_with: undefined, blocker: undefined });
  for (const { taskId: id, ...member } of descendantsOf(turn.state.graph, taskId)) {
    const wentWithIt = member.status === 'Cancelled' && member.progress?.cancelled_with === taskId;
    if (!wentWithIt && !isFailed(progressIn(turn, id))) continue;
    setStatus(turn, id, 'Pending', {}, { reason: `${taskId} was retried.`, by: 'person' });
    restart(turn, id, false);
  }
  const { outcome, stage } = progressIn(turn, taskId);
  if (outcome === undefined && stage !== 'children') {
    if (wasDone)
      note(turn, taskId, {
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
    return update(turn, taskId, { ...NOWHERE, ...FRESH_COUNTS, ...past }, { validation_result: undefined });
  }
  update(turn, taskId, { ...FRESH_COUNTS, visits: taskIn(turn, taskId).progress?.visits });
  if (stage === 'children') releaseChildren(turn, taskId);
  else requestLanding(turn, taskId, { not_before: undefined });
}
