import { headline, newest } from '../../../base/text.ts';
import type { Finding, PlannedSubtask, Result, Task } from '../../../generated/formats.ts';
import { writesProject } from '../../catalog/catalog.ts';
import { END, isJudgedLater, type Step, targetOf } from '../../catalog/flow.ts';
import { PLANNER } from '../../plan/requests.ts';
import { leafErrors } from '../../plan/subtasks.ts';
import { mainFlow, modeOf } from '../flow/position.ts';
import type { State } from '../state.ts';
import { note, progressIn, type Transition, update } from '../transition.ts';

/**
 * Subtasks see only what has landed, but a step that cannot write must not land another's work by planning some.
 * `land`: the task's change lands, and then they start. `start`: they start without it. `record`: they become findings.
 */
export function subtaskPolicy(
  state: State,
  task: Task,
  { step, wrote, outcome }: { step: Step; wrote: boolean; outcome?: string },
): 'land' | 'start' | 'record' {
  if (!maySplit(state, task, step)) return 'record';
  const { progress } = task;
  if (!progress?.wrote) return 'land';
  if (progress.detour) return 'start';
  const [best] = step.outcomes.keys();
  // An architect who reviews is a planning mode too, and may be sending the work back.
  const plans = modeOf(state, task, step)?.queue === 'planning' && (outcome ?? best) === best;
  return wrote || plans || step.run !== undefined || targetOf(step, outcome) === END ? 'land' : 'record';
}

/** A detour is bound by the step that it returns to. Only the supervisor may split any task. */
export function maySplit(state: State, task: Task, step: Step): boolean {
  const { detour, step: name = '' } = task.progress ?? {};
  if (step.subtasks === false) return false;
  const flow = mainFlow(state, task);
  if (typeof flow === 'string' || detour?.reason === 'supervision') return true;
  const own = flow.steps.get(name);
  if (!own) return true;
  // Unless the flow allows it, an author cannot get past its reviewers by planning a subtask.
  return own.subtasks ?? !(isAuthor(state, task, own) && isJudgedLater(flow, own));
}

function isAuthor(state: State, task: Task, step: Step): boolean {
  return !step.read_only && writesProject(modeOf(state, task, step)?.edit ?? []);
}

export function recordSubtasks(tx: Transition, taskId: string, result: Result): void {
  const proposed = [
    ...(result.planned_subtasks ?? []).map(({ description }) => description),
    ...(result.proposals ?? []).map(({ question }) => question),
  ].map((what): Finding => ({ severity: 'minor', detail: `Proposed: ${headline(what, 480)}` }));
  if (proposed.length === 0) return;
  const text = 'That step may not change the plan, so what it proposed is kept as findings.';
  note(tx, taskId, { kind: 'note', text, findings: proposed });
  const { findings = [] } = progressIn(tx, taskId);
  const others = findings.filter((old) => !proposed.some(({ detail }) => detail === old.detail));
  update(tx, taskId, { findings: newest([...others, ...proposed]) });
}

export function withoutSubtasks(result: Result): Result {
  return { ...result, planned_subtasks: undefined, proposals: undefined };
}

export function mustPlan(step: Step): boolean {
  return step.must_plan === true || (step.leaf_minutes ?? step.min_subtasks) !== undefined;
}

/** Whether a result with no plan would end a request for which nothing has been done, and is the first such. */
export function owesPlan(state: State, task: Task, step: Step, outcome: string | undefined): boolean {
  const { origin, wrote, detour, by_hand: byHand, sent_back_empty: sentBack } = task.progress ?? {};
  if (origin !== 'request' || wrote || detour || byHand || sentBack || state.graph.children.has(task.taskId))
    return false;
  return modeOf(state, task, step)?.slug === PLANNER && maySplit(state, task, step) && targetOf(step, outcome) === END;
}

/** What is wrong with the plan of a step that must plan. Only an outcome other than its first may come with no plan. */
export function leafErrorsAt(step: Step, outcome: string | undefined, planned: readonly PlannedSubtask[]): string[] {
  if (!mustPlan(step)) return [];
  const [first] = step.outcomes.keys();
  if (planned.length === 0 && (outcome === undefined || outcome === first))
    return ['There are none. This step must return its plan as planned_subtasks.'];
  if (planned.length > 0 && planned.length < (step.min_subtasks ?? 1))
    return [`There must be at least ${step.min_subtasks} of them.`];
  return step.leaf_minutes === undefined ? [] : leafErrors(planned, step.leaf_minutes);
}
