import { headline, toList } from '../../../base/text.ts';
import type { Task } from '../../../generated/formats.ts';
import { titleOf } from '../../plan/definition.ts';
import { hasSubtaskPlan, RESET } from '../../plan/progress.ts';
import type { Landing } from '../../report/verdicts.ts';
import { mainFlow } from '../flow/position.ts';
import { proposeChildren } from '../flow/subtask-lifecycle.ts';
import { giveUp, makeDue, returnToWriter } from '../flow/transitions.ts';
import { ask, halt, haltForSecret } from '../people/questions.ts';
import { note, report, setStatus, type Transition, taskIn, update } from '../transition.ts';
import { escalate } from './escalation.ts';
import { releaseNotes } from './notes.ts';

export function endLanding(tx: Transition, taskId: string, landing: Landing): void {
  const task = taskIn(tx, taskId);
  switch (landing.kind) {
    case 'landed':
      update(tx, taskId, { commit: landing.commit ?? task.progress?.commit, no_changes: undefined });
      return finish(tx, task, landing.unproven, landing.checks);
    case 'empty':
      // A change that landed unproven ahead of the subtasks is still unproven.
      return takeEmptyChange(tx, task, landing.unproven ?? task.progress?.unproven);
    case 'checked':
      return ask(tx, taskId, {
        kind: 'change',
        question: `"${titleOf(task)}" has passed its checks. Land it?`,
        options: [
          { label: 'approve', description: 'Land the change.' },
          { label: 'reject', description: 'Cancel the task. Or say in your own words what to change.' },
        ],
        free_text: true,
        details: landing.diffStat,
      });
    case 'refused':
      if (!hasModeStep(tx, task)) {
        note(tx, taskId, { kind: 'setback', text: landing.reason, details: landing.details });
        return giveUp(tx, taskId, 'Failed', landing.reason);
      }
      returnToWriter(tx, taskId);
      return escalate(tx, taskId, landing);
    case 'held':
      tx.state.held.add(taskId);
      if (task.progress?.error !== headline(landing.reason, 500))
        report(tx, { type: 'notice', taskId, text: landing.reason });
      return update(tx, taskId, { stage: 'held', error: headline(landing.reason, 500) });
    case 'halted':
      note(tx, taskId, { kind: 'setback', text: landing.reason, details: landing.details });
      return (landing.secret ? haltForSecret : halt)(tx, taskId, landing);
  }
}

/** A coder that changed nothing is more often wrong than the task was already done, so it is sent back once. */
function takeEmptyChange(tx: Transition, task: Task, unproven: string | undefined): void {
  const { taskId, progress } = task;
  const shouldHaveChanged = progress?.wrote && !progress.by_hand && !tx.state.graph.children.has(taskId);
  if (!shouldHaveChanged) return finish(tx, task, unproven);
  if (progress.sent_back_empty) {
    update(tx, taskId, { no_changes: true });
    return finish(tx, task, unproven);
  }
  const reason = 'The result says Done, but no file changed.';
  const details = 'Make the change. If none is needed, report Done again and say why in the summary.';
  note(tx, taskId, { kind: 'setback', attempt: progress.attempts, text: reason, details });
  report(tx, { type: 'set_back', taskId, reason, next: 'asking once more' });
  returnToWriter(tx, taskId);
  makeDue(tx, taskId, { sent_back_empty: true });
}

function finish(tx: Transition, task: Task, unproven: string | undefined, checks?: string): void {
  const { taskId, progress, delegation_details: details } = task;
  releaseNotes(tx, taskId);
  if (hasSubtaskPlan(task)) {
    update(tx, taskId, { ...RESET.landEarly, unproven });
    return proposeChildren(tx, taskId);
  }
  const { commit, no_changes: unchanged } = taskIn(tx, taskId).progress ?? {};
  const landed = unchanged ? 'no changes' : commit && `landed as ${commit.slice(0, 7)}`;
  const reason = [landed, unproven && `unproven: ${unproven}`].filter(Boolean).join('; ') || undefined;
  if (progress?.validated) update(tx, taskId, {}, { validation_result: 'Validated' });

  const verified = toList(details?.verify).map((command) => `Its verify command passed: ${headline(command)}`);
  const evidence = [...toList(checks), ...verified];
  setStatus(
    tx,
    taskId,
    progress?.validated ? 'Validated' : 'Done',
    { ...RESET.finish, unproven },
    {
      reason,
      ...(evidence.length > 0 && { evidence }),
    },
  );
}

/** Whether the flow has an agent's step, which a refused change could go back to. */
function hasModeStep(tx: Transition, task: Task): boolean {
  const flow = mainFlow(tx.state, task);
  return typeof flow !== 'string' && [...flow.steps.values()].some((step) => step.mode !== undefined);
}
