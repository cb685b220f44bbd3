import type { Result } from '../generated/formats.ts';
import { claimsSuccess } from './statuses.ts';
import { isUntrusted } from './trust.ts';
import { progressIn, type Turn, taskIn, update } from './turn.ts';

/** Has the notes of a successful result saved, and its summary too if its mode keeps its answers. */
export function learn(turn: Turn, taskId: string, result: Result, attempt?: { id: string; mode?: string }): void {
  if (!claimsSuccess(result)) return;
  // A note goes into other briefs, and a stranger's words must not.
  if (isUntrusted(turn.state.graph, taskIn(turn, taskId))) return;
  // A detour answers something other than the task.
  const answersTask = !progressIn(turn, taskId).detour && !result.planned_subtasks?.length;
  const keep = answersTask ? turn.state.settings.catalog.modes.get(attempt?.mode ?? '')?.keep : undefined;
  const hasNotes = Boolean(result.knowledge?.length);
  // They may speak of a change that never lands. A result written by hand may have one too.
  const holdsNotes = hasNotes && (!attempt || progressIn(turn, taskId).wrote === true);
  if (holdsNotes) update(turn, taskId, { holds_notes: true });
  if (keep || hasNotes)
    turn.effects.push({ type: 'learn', task: taskIn(turn, taskId), result, keep, attemptId: attempt?.id, holdsNotes });
}

export function releaseNotes(turn: Turn, taskId: string): void {
  if (!progressIn(turn, taskId).holds_notes) return;
  update(turn, taskId, { holds_notes: undefined });
  turn.effects.push({ type: 'learn', task: taskIn(turn, taskId) });
}
