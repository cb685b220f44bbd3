import type { Finding, Result, Task } from '../generated/formats.ts';
import { END, type Step, targetOf } from './flow.ts';
import { modeOf } from './position.ts';
import type { State } from './state.ts';
import { headline, newest } from './text.ts';
import { note, progressIn, type Turn, update } from './turn.ts';

/**
 * Subtasks see only what has landed, but a step that cannot write must not land another's work by planning some.
 * `land`: the task's change lands, and then they start. `start`: they start without it. `record`: they become findings.
 */
export function fateOfSubtasks(
  state: State,
  task: Task,
  step: Step,
  outcome: string | undefined,
): 'land' | 'start' | 'record' {
  if (!task.progress?.wrote) return 'land';
  if (task.progress.detour) return 'start';
  return targetOf(step, outcome) === END || modeOf(state, task, step)?.queue === 'planning' ? 'land' : 'record';
}

export function recordSubtasks(turn: Turn, taskId: string, result: Result): void {
  const proposed = [
    ...(result.planned_subtasks ?? []).map(({ description }) => description),
    ...(result.proposals ?? []).map(({ question }) => question),
  ].map((what): Finding => ({ severity: 'minor', detail: `Proposed: ${headline(what, 480)}` }));
  if (proposed.length === 0) return;
  const text = 'That step may not change the plan, so what it proposed is kept as findings.';
  note(turn, taskId, { kind: 'note', text, findings: proposed });
  const { findings = [] } = progressIn(turn, taskId);
  const others = findings.filter((old) => !proposed.some(({ detail }) => detail === old.detail));
  update(turn, taskId, { findings: newest([...others, ...proposed]) });
}
