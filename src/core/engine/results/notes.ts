import type { Result } from '../../../generated/formats.ts';
import { claimsSuccess } from '../../plan/statuses.ts';
import { isUntrusted } from '../../plan/trust.ts';
import { progressIn, type Transition, taskIn, update } from '../transition.ts';

/** Has the notes of a successful result saved, and its summary too if its mode keeps its answers. */
export function learn(tx: Transition, taskId: string, result: Result, attempt?: { id: string; mode?: string }): void {
  if (!claimsSuccess(result)) return;
  // A note goes into other briefs, and a stranger's words must not.
  if (isUntrusted(tx.state.graph, taskIn(tx, taskId))) return;
  // A detour answers something other than the task.
  const answersTask = !progressIn(tx, taskId).detour && !result.planned_subtasks?.length;
  const keep = answersTask ? tx.state.settings.catalog.modes.get(attempt?.mode ?? '')?.keep : undefined;
  const hasNotes = Boolean(result.knowledge?.length);
  // They may speak of a change that never lands. A result written by hand may have one too.
  const holdsNotes = hasNotes && (!attempt || progressIn(tx, taskId).wrote === true);
  if (holdsNotes) update(tx, taskId, { holds_notes: true });
  if (keep || hasNotes)
    tx.effects.push({ type: 'learn', task: taskIn(tx, taskId), result, keep, attemptId: attempt?.id, holdsNotes });
}

export function releaseNotes(tx: Transition, taskId: string): void {
  if (!progressIn(tx, taskId).holds_notes) return;
  update(tx, taskId, { holds_notes: undefined });
  tx.effects.push({ type: 'learn', task: taskIn(tx, taskId) });
}
