import type { Finding, Result, Task } from '../generated/formats.ts';
import { END, type Step, targetOf } from './flow.ts';
import { mainFlow, modeOf } from './position.ts';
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
  { step, wrote, outcome }: { step: Step; wrote: boolean; outcome?: string },
): 'land' | 'start' | 'record' {
  if (!maySplit(state, task, step)) return 'record';
  const { progress } = task;
  if (!progress?.wrote) return 'land';
  if (progress.detour) return 'start';
  return wrote || targetOf(step, outcome) === END || modeOf(state, task, step)?.queue === 'planning'
    ? 'land'
    : 'record';
}

/** A detour is bound by the step that it returns to. Only the supervisor may split any task. */
export function maySplit(state: State, task: Task, step: Step): boolean {
  const { detour, step: returnsTo = '' } = task.progress ?? {};
  if (detour?.reason !== 'blocked' || !step.maySplit) return step.maySplit;
  const flow = mainFlow(state, task);
  return typeof flow === 'string' || flow.steps.get(returnsTo)?.maySplit !== false;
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

export function withoutSubtasks(result: Result): Result {
  return { ...result, planned_subtasks: undefined, proposals: undefined };
}
