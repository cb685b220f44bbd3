import type { Setback } from './events.ts';
import { positionOf } from './position.ts';
import { headline } from './text.ts';
import { progressIn, type Turn, taskIn, update } from './turn.ts';

/** It stays in the overview, so only the end of the output is kept. The task's thread has all of it. */
const MOST_CHARACTERS = 2000;

/** Keeps why the task's step failed, for a question that may come several steps later. */
export function keepFailure(turn: Turn, taskId: string, { reason, details = '' }: Setback): void {
  const output = details.trim();
  const end = output.length > MOST_CHARACTERS ? `…${output.slice(-MOST_CHARACTERS).toWellFormed()}` : output;
  const text = [headline(reason, 300), !reason.includes(output) && end].filter(Boolean).join('\n');
  update(turn, taskId, { last_failure: { step: positionOf(taskIn(turn, taskId)), text } });
}

/** The task's step has gone well, so an earlier failure of that step no longer stands. */
export function forgetFailure(turn: Turn, taskId: string): void {
  if (progressIn(turn, taskId).last_failure?.step === positionOf(taskIn(turn, taskId)))
    update(turn, taskId, { last_failure: undefined });
}

export function failureText(turn: Turn, taskId: string): string | undefined {
  const { last_failure: failure } = progressIn(turn, taskId);
  return failure && `The last failure: ${failure.text}`;
}
