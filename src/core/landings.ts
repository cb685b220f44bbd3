import type { Task } from '../generated/formats.ts';
import { proposeChildren } from './family.ts';
import { climb } from './ladder.ts';
import { releaseNotes } from './learning.ts';
import { giveUp, makeDue, NOWHERE, returnToWriter } from './moves.ts';
import { mainFlow } from './position.ts';
import { ask, halt, haltForSecret, titleOf } from './questions.ts';
import { headline, toList } from './text.ts';
import { note, report, setStatus, type Turn, taskIn, update } from './turn.ts';
import type { Landing } from './verdicts.ts';

export function endLanding(turn: Turn, taskId: string, landing: Landing): void {
  const task = taskIn(turn, taskId);
  switch (landing.kind) {
    case 'landed':
      update(turn, taskId, { commit: landing.commit ?? task.progress?.commit, no_changes: undefined });
      return finish(turn, task, landing.unproven, landing.checks);
    case 'empty':
      // What it landed ahead of its subtasks is no more proven than it was then.
      return takeEmptyChange(turn, task, landing.unproven ?? task.progress?.unproven);
    case 'checked':
      return ask(turn, taskId, {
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
      if (!hasModeStep(turn, task)) {
        note(turn, taskId, { kind: 'setback', text: landing.reason, details: landing.details });
        return giveUp(turn, taskId, 'Failed', landing.reason);
      }
      returnToWriter(turn, taskId);
      return climb(turn, taskId, landing);
    case 'held':
      turn.state.held.add(taskId);
      if (task.progress?.error !== headline(landing.reason, 500))
        report(turn, { type: 'notice', taskId, text: landing.reason });
      return update(turn, taskId, { stage: 'held', error: headline(landing.reason, 500) });
    case 'halted':
      note(turn, taskId, { kind: 'setback', text: landing.reason, details: landing.details });
      return (landing.secret ? haltForSecret : halt)(turn, taskId, landing);
  }
}

/** Coding that changed nothing is more often a false claim than a task that was already done, so it is asked once. */
function takeEmptyChange(turn: Turn, task: Task, unproven: string | undefined): void {
  const { taskId, progress } = task;
  const shouldHaveChanged = progress?.wrote && !progress.by_hand && !turn.state.graph.children.has(taskId);
  if (!shouldHaveChanged) return finish(turn, task, unproven);
  if (progress.sent_back_empty) {
    update(turn, taskId, { no_changes: true });
    return finish(turn, task, unproven);
  }
  const reason = 'The result says Done, but no file changed.';
  const details = 'Make the change. If none is needed, report Done again and say why in the summary.';
  note(turn, taskId, { kind: 'setback', attempt: progress.attempts, text: reason, details });
  report(turn, { type: 'set_back', taskId, reason, next: 'asking once more' });
  returnToWriter(turn, taskId);
  makeDue(turn, taskId, { sent_back_empty: true });
}

function finish(turn: Turn, task: Task, unproven: string | undefined, checks?: string): void {
  const { taskId, progress, delegation_details: details } = task;
  releaseNotes(turn, taskId);
  if (progress?.outcome !== undefined) {
    update(turn, taskId, { approved: undefined, secret_allowed: undefined, unproven });
    return proposeChildren(turn, taskId);
  }
  const { commit, no_changes: unchanged } = taskIn(turn, taskId).progress ?? {};
  const landed = unchanged ? 'no changes' : commit && `landed as ${commit.slice(0, 7)}`;
  const reason = [landed, unproven && `unproven: ${unproven}`].filter(Boolean).join('; ') || undefined;
  if (progress?.validated) update(turn, taskId, {}, { validation_result: 'Validated' });
  const tidy = {
    ...NOWHERE,
    validated: undefined,
    sent_back_empty: undefined,
    after: undefined,
    in_place: undefined,
    ran_command: undefined,
    from_folder: undefined,
    unproven,
  };
  const verified = toList(details?.verify).map((command) => `Its verify command passed: ${headline(command)}`);
  const evidence = [...toList(checks), ...verified];
  setStatus(turn, taskId, progress?.validated ? 'Validated' : 'Done', tidy, {
    reason,
    ...(evidence.length > 0 && { evidence }),
  });
}

/** Whether a refusal has a mode to go back to. */
function hasModeStep(turn: Turn, task: Task): boolean {
  const flow = mainFlow(turn.state, task);
  return typeof flow !== 'string' && [...flow.steps.values()].some((step) => step.mode !== undefined);
}
