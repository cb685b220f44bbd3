import type { Message, Task } from '../../../generated/formats.ts';
import { EXTERNAL } from '../../catalog/catalog.ts';
import { isAtAuthor, unheardBy } from '../../plan/messages.ts';
import { hasSubtaskPlan } from '../../plan/progress.ts';
import { hasManualStatus, isDone } from '../../plan/statuses.ts';
import { makeDue, returnToWriter } from '../flow/transitions.ts';
import { hasModeStep } from '../results/landings.ts';
import { jobsOf } from '../state.ts';
import type { Transition } from '../transition.ts';
import { note, report, stopActivity, taskIn } from '../transition.ts';
import { setUserStatus } from './manual-status.ts';

/** Sees to it that the task's author hears its messages before anything lands. It is called whenever a task changes. */
export function heedMessages(tx: Transition, task: Task): void {
  const unheard = unheardBy(task);
  if (unheard.length === 0 || hasManualStatus(task)) return;
  const { taskId, progress } = task;
  // The message was sent in the moment that the task finished.
  if (isDone(task)) return setUserStatus(tx, taskId, 'Pending', true);
  if (!progress?.stage || progress.by_hand || progress.detour || hasSubtaskPlan(task) || !hasModeStep(tx, task)) return;
  const { stage } = progress;
  if (stage === 'running' && isAtAuthor(task)) return tellAttempts(tx, taskId, unheard);
  const isPastAuthor =
    stage === 'question' || stage === 'children'
      ? progress.landing !== undefined
      : task.status === 'Implemented' || !isAtAuthor(task);
  // A flow that reached its end past every agent would do so again, for ever.
  if (isPastAuthor && progress.writer !== undefined) sendBackToHear(tx, taskId);
}

/** The work so far is kept, and this costs no retry. */
export function sendBackToHear(tx: Transition, taskId: string): void {
  const task = taskIn(tx, taskId);
  const reason = 'A message came that its author has not heard.';
  stopActivity(tx, task, 'a message came');
  note(tx, taskId, {
    kind: 'setback',
    text: reason,
    forMessage: true,
  });
  report(tx, { type: 'set_back', taskId, reason, next: 'passing it on, at no cost in retries', message: true });
  returnToWriter(tx, taskId);
  makeDue(tx, taskId, { error: undefined, not_before: undefined });
}

function tellAttempts({ state, effects }: Transition, taskId: string, unheard: readonly Message[]): void {
  for (const job of jobsOf(state, taskId)) {
    const messages = unheard.filter(({ id }) => !job.told?.includes(id));
    if (job.stopped || !job.attempt || messages.length === 0) continue;
    job.told = [...(job.told ?? []), ...messages.map(({ id }) => id)];
    effects.push({
      type: 'tell',
      id: job.id,
      runner: job.holder === undefined ? job.attempt.runner : EXTERNAL,
      messages,
    });
  }
}
