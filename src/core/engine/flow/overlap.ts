import type { Task } from '../../../generated/formats.ts';
import { EXTERNAL, writesProject } from '../../catalog/catalog.ts';
import { type Step, targetOf } from '../../catalog/flow.ts';
import { hasOutsideWork } from '../../plan/progress.ts';
import { type Job, jobsOf, type State } from '../state.ts';
import { note, progressIn, report, stopActivity, type Transition, taskIn, update } from '../transition.ts';
import { currentStep, mainFlow, modeOf, workOf } from './position.ts';
import { goTo, makeDue } from './transitions.ts';

// While `progress.overlap` is set, the checks of its step are owed, and the task cannot pass the judge after them.
// It stands at the judge's step while that works, and then goes back to wait at the checks with the verdict held.

const MOST_SUMMARY_CHARACTERS = 2000;

/** A task overlaps once, since checks that have failed are likely to again. */
export function mayOverlap(state: State, task: Task, step: Step): boolean {
  const {
    claim,
    detour,
    in_place: inPlace,
    wrote,
    overlapped,
    last_failure: failure,
    started = 0,
  } = task.progress ?? {};
  if (!step.overlap || state.settings.jobs < 2 || overlapped || failure) return false;
  if (started >= state.settings.catalog.config.max_attempts) return false;
  // If no mode wrote the change, work that is sent back would go to the judge, past the checks.
  if (!wrote || claim || detour || inPlace || hasOutsideWork(task)) return false;
  const next = stepNamed(state, task, targetOf(step, 'pass'));
  const mode = next?.max_visits === undefined && next && modeOf(state, task, next);
  const work = mode && workOf(state, task, next, mode);
  return !!work && !writesProject(work.edit) && work.runner !== EXTERNAL;
}

export function beginOverlap(tx: Transition, job: Job): void {
  const { taskId } = job;
  const step = currentStep(tx.state, taskIn(tx, taskId));
  if (!step) return;
  job.beside = targetOf(step, 'pass');
  const text =
    `The project's checks are running as the step "${job.beside}" begins, and nothing lands unless they pass. ` +
    'A port or a database that is busy meanwhile is in use by them, and is no fault of the change.';
  note(tx, taskId, { kind: 'note', text });
  update(tx, taskId, { overlapped: true, overlap: { step: step.name } });
  goTo(tx, taskId, job.beside);
}

/** The flow may have been edited since the overlap began. */
export function owesChecks(state: State, task: Task): boolean {
  return task.progress?.overlap !== undefined && checkingStep(state, task)?.checks !== undefined;
}

/** The judge has ended before the checks. `next` is where its verdict leads, if it gave one that can wait. */
export function holdVerdict(tx: Transition, taskId: string, next?: string, summary = ''): void {
  const { step = '' } = progressIn(tx, taskId).overlap ?? {};
  const held = { step, next, summary: summary.slice(0, MOST_SUMMARY_CHARACTERS).toWellFormed() || undefined };
  makeDue(tx, taskId, { step, stage: 'checking', overlap: next === undefined ? undefined : held });
  if (jobsOf(tx.state, taskId).length > 0) report(tx, { type: 'checking', taskId });
}

/** The step whose checks the task is waiting for. */
export function checkingStep(state: State, task: Task): Step | undefined {
  const { overlap } = task.progress ?? {};
  return overlap ? stepNamed(state, task, overlap.step) : currentStep(state, task);
}

/** The checks have passed on the code that the judge was given. Returns false if there was no overlap. */
export function releaseVerdict(tx: Transition, taskId: string): boolean {
  const { overlap } = progressIn(tx, taskId);
  update(tx, taskId, { overlap: undefined });
  if (overlap?.next !== undefined) goTo(tx, taskId, overlap.next, overlap.summary, overlap);
  return overlap !== undefined;
}

/** The checks did not simply pass. The judge is stopped, so that they can be run again alone, and it judges later. */
export function dropVerdict(tx: Transition, taskId: string): void {
  const { overlap } = progressIn(tx, taskId);
  if (!overlap) return;
  const text = 'The checks did not pass at their first run, so the judging that began beside them does not count.';
  stopActivity(tx, taskIn(tx, taskId), 'its checks did not pass');
  note(tx, taskId, { kind: 'note', text });
  report(tx, { type: 'notice', taskId, text });
  update(tx, taskId, { step: overlap.step, overlap: undefined, validated: undefined, not_before: undefined });
}

function stepNamed(state: State, task: Task, name: string): Step | undefined {
  const flow = mainFlow(state, task);
  return typeof flow === 'string' ? undefined : flow.steps.get(name);
}
