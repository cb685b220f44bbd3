import type { Question } from '../../generated/formats.ts';
import { labelKey } from '../catalog/flow.ts';

/** Only these are remembered. An approval, an unsafe boundary or a broken machine is asked about every time. */
export function isDecision({ kind, blocked_on: block }: Question): boolean {
  return kind === 'asked' || (kind === 'blocked' && block === 'decision');
}

/** Whether an agent may go on with no answer. A halt of unknown cause may be an unsafe one. */
export function mayAssume({ kind, blocked_on: block }: Question): boolean {
  if (kind === 'blocked') return block !== undefined && block !== 'unsafe';
  return kind === 'asked' || kind === 'stuck' || kind === 'request';
}

/** Whether the answer must be held against earlier decisions, or scored, before anything acts on it. */
export function needsScreening(question: Question, answer: string, clarity: boolean): boolean {
  const read = question.settled_by === undefined ? readAnswer(question, answer) : undefined;
  if (!read) return false;
  if (question.earlier?.length) return true;
  const isScored = clarity && (question.kind === 'stuck' || question.blocked_on !== undefined);
  return read.words !== undefined && (isDecision(question) || isScored);
}

/** When a dismissed question returns, if that is after `now`. */
export function returnOf({ not_before: notBefore = '' }: Question, now: number): number | undefined {
  const time = Date.parse(notBefore);
  return time > now ? time : undefined;
}

/** An answer that will be read as these words, even if they look like one of the options. */
export function inWords(question: Question, words: string): string {
  const [first] = question.options ?? [];
  return first && readAnswer(question, words)?.choice !== undefined ? `${first.label}: ${words}` : words;
}

/** An option, and what the person said besides; or, with no `choice`, their own words alone. */
export interface Answer {
  choice?: string;
  words?: string;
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

function plainYesOrNo(text: string, named: (label: string) => string | undefined): string | undefined {
  if (/^(y|yes|ok|okay|approved)$/i.test(text)) return named('approve');
  return /^(n|no|rejected)$/i.test(text) ? named('reject') : undefined;
}

export function isAnswered(question: Question): question is Question & { answer: string } {
  return Boolean(question.answer?.trim());
}
