import type { Question } from '../generated/formats.ts';
import { readAnswer } from './questions.ts';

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
