import type { Question, QuestionKind, QuestionOption, Task } from '../generated/formats.ts';
import type { Setback } from './events.ts';
import { labelKey } from './flow.ts';
import { failureText } from './last-failure.ts';
import { freshId } from './state.ts';
import { headline, plural } from './text.ts';
import { progressIn, report, setStatus, type Turn, taskIn, withoutUndefined } from './turn.ts';

interface Asking {
  kind: QuestionKind;
  question: string;
  options: QuestionOption[];
  free_text?: boolean;
  priority?: Question['priority'];
  details?: string;
  blocked_on?: string;
}

/** An option, and what the person said besides; or, with no `choice`, their own words alone. */
export interface Answer {
  choice?: string;
  words?: string;
}

const CANCEL: QuestionOption = { label: 'cancel', description: 'Give the task up.' };

/** Blocks the task until a person answers. */
export function ask(turn: Turn, taskId: string, { details, ...asking }: Asking): void {
  const question: Question = withoutUndefined({
    id: `q-${freshId(turn.state)}`,
    taskId,
    priority: taskIn(turn, taskId).priority ?? 'P3',
    ...asking,
    answer: '',
    details,
    asked_at: new Date(turn.now).toISOString(),
  });
  const reason = headline(asking.question);
  setStatus(turn, taskId, 'Blocked', { stage: 'question', question: question.id, error: reason }, { reason });
  turn.effects.push({ type: 'ask', question });
  report(turn, { type: 'question_asked', taskId, question });
}

/** A broken environment, a decision or an unsafe boundary: more attempts would not help. */
export function halt(turn: Turn, taskId: string, { reason, details }: Setback, block?: string): void {
  ask(turn, taskId, {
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
export function haltForSecret(turn: Turn, taskId: string, { reason, details }: Setback): void {
  ask(turn, taskId, {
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
export function askForHelp(turn: Turn, taskId: string, why?: string): void {
  const tries = plural(progressIn(turn, taskId).attempts ?? 0, 'attempt');
  ask(turn, taskId, {
    kind: 'stuck',
    priority: 'P1',
    question: `"${titleOf(taskIn(turn, taskId))}" is still not done after ${tries}. What should happen next?`,
    options: [{ label: 'retry', description: 'Try again. Or say in your own words what to do differently.' }, CANCEL],
    free_text: true,
    details: [why, failureText(turn, taskId)].filter(Boolean).join('\n\n'),
  });
}

/**
 * Takes an option's label or number alone, or `label: more words`. A label within a sentence is never a choice.
 * Undefined if the question does not take such an answer.
 */
export function readAnswer(question: Question, answer: string): Answer | undefined {
  const text = answer.trim();
  if (text === '') return undefined;
  const options = question.options ?? [];
  const named = (label: string): string | undefined =>
    options.find((option) => labelKey(option.label) === labelKey(label))?.label;
  const bare = text.replace(/[.!]$/, '');
  // To "How many retries?", 2 is no order to cancel the task.
  const isNumbered = /^\d+$/.test(bare) && (question.blocked_on !== 'decision' || !question.free_text);
  const choice =
    named(bare) ?? (isNumbered ? options[Number(bare) - 1]?.label : undefined) ?? plainYesOrNo(bare, named);
  if (choice !== undefined) return { choice };
  const [, label = '', words] = /^([^:]+):(.*)$/s.exec(text) ?? [];
  if (named(label) !== undefined) return { choice: named(label), words: words?.trim() || undefined };
  return question.free_text || options.length === 0 ? { words: text } : undefined;
}

export function titleOf(task: Task): string {
  return headline(task.description ?? task.delegation_details?.description ?? task.taskId, 80);
}

function plainYesOrNo(text: string, named: (label: string) => string | undefined): string | undefined {
  if (/^(y|yes|ok|okay|approved)$/i.test(text)) return named('approve');
  return /^(n|no|rejected)$/i.test(text) ? named('reject') : undefined;
}
