import type { Result } from '../generated/formats.ts';
import { isUntrusted } from './trust.ts';
import { progressIn, type Turn, taskIn } from './turn.ts';

/** Has the notes of a successful result saved, and its summary too if its mode keeps its answers. */
export function learn(turn: Turn, taskId: string, result: Result, attempt?: { id: string; mode?: string }): void {
  if (result.status !== 'Done' && result.status !== 'Validated') return;
  // A note goes into other briefs, and a stranger's words must not.
  if (isUntrusted(turn.state.graph, taskIn(turn, taskId))) return;
  // A detour answers something other than the task.
  const answersTask = !progressIn(turn, taskId).detour && !result.planned_subtasks?.length;
  const keep = answersTask ? turn.state.settings.catalog.modes.get(attempt?.mode ?? '')?.keep : undefined;
  if (keep || result.knowledge?.length)
    turn.effects.push({ type: 'learn', task: taskIn(turn, taskId), result, keep, attemptId: attempt?.id });
}
