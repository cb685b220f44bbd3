import type { Task } from '../../../generated/formats.ts';
import { EXTERNAL, writesProject } from '../../catalog/catalog.ts';
import { type Step, targetOf } from '../../catalog/flow.ts';
import { hasOutsideWork, hasSubtaskPlan, RESET } from '../../plan/progress.ts';
import type { Job, State } from '../state.ts';
import { stopActivity, type Transition, taskIn, update } from '../transition.ts';
import { currentStep, mainFlow, modeOf, positionOf, workOf } from './position.ts';
import { goTo } from './transitions.ts';

// An overlap is not saved. If the run ends during one, the landing's own run of the checks decides.

/** Whether a judge may start while the checks of this step run. Checks that have just failed are likely to again. */
export function mayOverlap(state: State, task: Task, step: Step): boolean {
  const { claim, detour, in_place: inPlace, last_failure: failure } = task.progress ?? {};
  if (!step.overlap || state.settings.jobs < 2 || failure?.step === step.name) return false;
  if (claim || detour || inPlace || hasOutsideWork(task)) return false;
  const flow = mainFlow(state, task);
  const next = typeof flow === 'string' ? undefined : flow.steps.get(targetOf(step, 'pass'));
  const mode = next?.max_visits === undefined && next && modeOf(state, task, next);
  const work = mode && workOf(state, task, next, mode);
  return !!work && !writesProject(work.edit) && work.runner !== EXTERNAL;
}

/** The task goes on as if its checks had passed. It cannot pass the next step until they have ended. */
export function beginOverlap(tx: Transition, job: Job): void {
  const step = currentStep(tx.state, taskIn(tx, job.taskId));
  if (!step) return;
  job.overlap = { step, next: targetOf(step, 'pass') };
  goTo(tx, job.taskId, job.overlap.next);
}

export function sharesTaskWithStep({ overlap }: Job, task: Task): boolean {
  return overlap?.next === positionOf(task) && task.status !== 'Implemented';
}

/**
 * Stops the judge, and puts the task back at the step whose checks did not pass. Returns false for a task that waits
 * for a person or for subtasks, since that must not be cut short.
 */
export function undoOverlap(tx: Transition, taskId: string, step: Step): boolean {
  const task = taskIn(tx, taskId);
  const { stage, detour } = task.progress ?? {};
  if (detour || hasSubtaskPlan(task) || (stage !== 'due' && stage !== 'running' && stage !== 'landing')) return false;
  stopActivity(tx, task, 'its checks failed');
  update(tx, taskId, { ...RESET.sendBack, step: step.name, validated: undefined, not_before: undefined });
  return true;
}
