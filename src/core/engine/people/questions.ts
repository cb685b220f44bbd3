import { headline, plural, withoutUndefined } from '../../../base/text.ts';
import type { Question, QuestionKind, QuestionOption } from '../../../generated/formats.ts';
import { titleOf } from '../../plan/definition.ts';
import type { Setback } from '../events.ts';
import { failureText } from '../flow/last-failure.ts';
import { freshId } from '../state.ts';
import { progressIn, report, setStatus, type Transition, taskIn } from '../transition.ts';

interface Asking {
  kind: QuestionKind;
  question: string;
  options: QuestionOption[];
  free_text?: boolean;
  priority?: Question['priority'];
  details?: string;
  blocked_on?: string;
}

const CANCEL: QuestionOption = { label: 'cancel', description: 'Give the task up.' };

/** Blocks the task until a person answers. */
export function ask(tx: Transition, taskId: string, { details, ...asking }: Asking): void {
  const question: Question = withoutUndefined({
    id: `q-${freshId(tx.state)}`,
    taskId,
    priority: taskIn(tx, taskId).priority ?? 'P3',
    ...asking,
    answer: '',
    details,
    asked_at: new Date(tx.now).toISOString(),
  });
  const reason = headline(asking.question);
  setStatus(tx, taskId, 'Blocked', { stage: 'question', question: question.id, error: reason }, { reason });
  tx.effects.push({ type: 'ask', question });
  report(tx, { type: 'question_asked', taskId, question });
}

/** A broken environment, a decision or an unsafe boundary: more attempts would not help. */
export function halt(tx: Transition, taskId: string, { reason, details }: Setback, block?: string): void {
  ask(tx, taskId, {
    kind: 'blocked',
    blocked_on: block,
    priority: 'P1',
    question: reason,
    options: [{ label: 'continue', description: 'It is dealt with: go on.' }, CANCEL],
    free_text: true,
    details,
  });
}

/** Trying the same change again would only halt again, so a person either sends it back or vouches for it. */
export function haltForSecret(tx: Transition, taskId: string, { reason, details }: Setback): void {
  ask(tx, taskId, {
    kind: 'blocked',
    priority: 'P1',
    question: reason,
    options: [
      { label: 'remove', description: 'Have the task take it out.' },
      { label: 'allow', description: 'It is no secret: commit it as it is.' },
      CANCEL,
    ],
    free_text: true,
    details,
  });
}

/** The top of the ladder. `why` stands above the last failure and its output. */
export function askForHelp(tx: Transition, taskId: string, why?: string): void {
  const tries = plural(progressIn(tx, taskId).attempts ?? 0, 'attempt');
  ask(tx, taskId, {
    kind: 'stuck',
    priority: 'P1',
    question: `"${titleOf(taskIn(tx, taskId))}" is still not done after ${tries}. What should happen next?`,
    options: [{ label: 'retry', description: 'Try again. Or say in your own words what to do differently.' }, CANCEL],
    free_text: true,
    details: [why, failureText(tx, taskId)].filter(Boolean).join('\n\n'),
  });
}
