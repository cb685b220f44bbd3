import { headline } from '../../../base/text.ts';
import type { Setback } from '../events.ts';
import { progressIn, type Transition, taskIn, update } from '../transition.ts';
import { positionOf } from './position.ts';

/** It stays in the overview, so only the end of the output is kept. The task's thread has all of it. */
const MOST_CHARACTERS = 2000;

/** Keeps why the task's step failed, for a question that may come several steps later. */
export function keepFailure(tx: Transition, taskId: string, { reason, details = '' }: Setback): void {
  const output = details.trim();
  const end = output.length > MOST_CHARACTERS ? `…${output.slice(-MOST_CHARACTERS).toWellFormed()}` : output;
  const text = [headline(reason, 300), !reason.includes(output) && end].filter(Boolean).join('\n');
  update(tx, taskId, { last_failure: { step: positionOf(taskIn(tx, taskId)), text } });
}

/** The task's step has gone well, so an earlier failure of that step no longer stands. */
export function forgetFailure(tx: Transition, taskId: string): void {
  if (progressIn(tx, taskId).last_failure?.step === positionOf(taskIn(tx, taskId)))
    update(tx, taskId, { last_failure: undefined });
}

export function failureText(tx: Transition, taskId: string): string | undefined {
  const { last_failure: failure } = progressIn(tx, taskId);
  return failure && `The last failure: ${failure.text}`;
}
