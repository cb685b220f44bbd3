import { toList } from '../../../base/text.ts';
import type { RunningAttempt, Task } from '../../../generated/formats.ts';
import { EXTERNAL, writesProject } from '../../catalog/catalog.ts';
import { changesCode, END, type Step, targetOf } from '../../catalog/flow.ts';
import { definitionDigest } from '../../plan/definition.ts';
import { ancestorsOf, descendantsOf } from '../../plan/graph.ts';
import { isAtAuthor, unheardBy, withHeard } from '../../plan/messages.ts';
import {
  hasOutsideWork,
  hasSubtaskPlan,
  isVouchedFor,
  mayHaveChangedProject,
  type ProgressPatch,
  progressOf,
  stepNameOf,
} from '../../plan/progress.ts';
import type { AttemptSpec, Claiming } from '../events.ts';
import { startReview } from '../flow/closing-review.ts';
import { mayOverlap } from '../flow/overlap.ts';
import { branchesToStart, currentStep, mainFlow, modeOf, positionOf, workOf } from '../flow/position.ts';
import { dropUnreleasedPlan } from '../flow/subtask-lifecycle.ts';
import { enterFlow, goTo, requestLanding } from '../flow/transitions.ts';
import { holdUnapproved, holdUntrusted } from '../people/untrusted.ts';
import { runOut } from '../results/escalation.ts';
import { endLanding } from '../results/landings.ts';
import { maySplit, mustPlan } from '../results/subtask-policy.ts';
import { freshId, type Job, type State } from '../state.ts';
import { report, setStatus, type Transition, taskIn, update } from '../transition.ts';
import { nextAction } from './ready-queue.ts';

const MOST_FREE_STEPS = 100;

/** Starts an attempt at the task's step, first entering its flow if it has not yet. */
export function startStep(tx: Transition, ready: Task, claim?: Claiming): void {
  const { state } = tx;
  const { taskId } = ready;
  if (holdUnapproved(tx, ready)) return;
  if (ready.progress?.stage === undefined || !currentStep(state, ready)) enterFlow(tx, taskId);
  const task = taskIn(tx, taskId);
  const step = currentStep(state, task);
  const stage = task.progress?.stage;
  if (!step || step.checks !== undefined || (stage !== 'due' && stage !== 'running' && stage !== 'checking')) return;
  const [branch] = branchesToStart(task, step);
  const work = workAt(state, task, step, branch);
  // Only an edit to the flow leaves a task at a step that takes no attempt.
  if (!work) return goTo(tx, taskId, step.name);
  // Entering its flow may have led the task to a step that is someone else's.
  if (claim ? work.kind !== 'mode' : nextAction(state, task) !== 'step') return;
  // Allowing the attempt must not pass for approving a plan that was sent back.
  if (holdUntrusted(tx, task, work, claim?.holder)) return dropUnreleasedPlan(tx, taskId);
  if (!countStart(tx, task, work.kind === 'mode')) return;

  const { attempts = 0, running = [], interrupted, last_attempt: last, conversation } = progressOf(task);
  const attempt: RunningAttempt = {
    ...(claim
      ? { id: claim.id, holder: claim.holder, ...(claim.worktree && { worktree: true }) }
      : { id: freshId(state) }),
    number: attempts + 1,
    ...(branch !== undefined && { branch }),
  };
  const job = attemptJob(state, task, attempt);
  state.jobs.set(job.id, job);
  if (work.kind === 'mode') update(tx, taskId, writerPatch(task, step, writesProject(work.edit)));
  const isAuthor = work.kind === 'mode' && isAtAuthor(taskIn(tx, taskId));
  const continues = isAuthor ? conversation : interrupted ? last : undefined;
  setStatus(tx, taskId, 'In Progress', {
    stage: 'running',
    running: [...running, attempt],
    attempts: attempt.number,
    last_attempt: attempt.id,
    not_before: undefined,
    interrupted: undefined,
    blocked_by: undefined,
    in_place: state.settings.inPlace || task.progress?.in_place,
    ...(isAuthor && unheardBy(task).length > 0 && { messages: withHeard(task) }),
    ...(work.kind === 'command' && changesCode(step) && { ran_command: true }),
    ...(claim && work.kind === 'mode' && claimPatch(state, task, step, claim, work.edit)),
  });
  const order: AttemptSpec = {
    ...attempt,
    taskId,
    step: step.name,
    outcomes: [...step.outcomes.keys()],
    needsOutcome: step.outcomes.size > 0 && step.next === undefined,
    maySplit: branch === undefined && maySplit(state, task, step),
    ...(mustPlan(step) && { mustPlan: true }),
    ...(claim?.late && { late: true }),
    ...(claim && step.outcomes.size === 0 && targetOf(step, undefined) === END && { landsNext: true }),
    ...(isAuthor && branch === undefined && { isAuthor }),
    work: work.kind === 'mode' && continues && branch === undefined ? { ...work, continues } : work,
  };
  tx.effects.push({ type: 'startAttempt', order });
  const who =
    work.kind === 'mode' ? { mode: work.mode, tier: work.tier, runner: work.runner } : { command: work.command };
  const claimed = claim && { runner: EXTERNAL, tier: undefined, holder: claim.holder };
  const again = isRepeat(ready, step) && { again: true };
  const started = { taskId, attempt: attempt.number, step: step.name };
  report(tx, { type: 'attempt_started', ...started, ...who, ...claimed, ...again });
}

/** Attempts are numbered through all of a task's steps, so a high number alone does not say that one is tried again. */
function isRepeat(task: Task, step: Step): boolean {
  const { attempts = 0, stage, writer, interrupted, last_failure: failure } = progressOf(task);
  const isRestart = stage === undefined && attempts > 0;
  return isRestart || writer === step.name || interrupted === true || failure?.step === positionOf(task, step.name);
}

export function startChecks(tx: Transition, task: Task): void {
  const step = currentStep(tx.state, task);
  if (step?.checks === undefined || !countStart(tx, task, false)) return;
  const { taskId } = task;
  // An overlap that is left from a flow which has since been edited says nothing about these checks.
  if (task.progress?.overlap?.step !== step.name) update(tx, taskId, { overlap: undefined });
  const id = freshId(tx.state);
  tx.state.jobs.set(id, { id, taskId, kind: 'checks', uses: 'checks' });
  setStatus(tx, taskId, 'In Progress', { stage: 'checking', not_before: undefined });
  const subtasks = descendantsOf(tx.state.graph, taskId);
  const order = { id, task: taskIn(tx, taskId), subtasks, which: step.checks };
  tx.effects.push({ type: 'runChecks', ...order, mayOverlap: mayOverlap(tx.state, task, step) });
  report(tx, { type: 'checking', taskId });
}

export function startLanding(tx: Transition, { taskId, progress }: Task): void {
  const { state } = tx;
  if (progress?.landing === undefined) requestLanding(tx, taskId, { by_hand: 'status' });
  const task = taskIn(tx, taskId);
  const { landing: id = '', approved, by_hand: byHand } = progressOf(task);
  if (progress?.review === 'due' && !byHand) return startReview(tx, task, id);
  const needsApproval =
    state.settings.catalog.config.autonomy === 'suggest' &&
    !approved &&
    !isVouchedFor(task) &&
    (mayHaveChangedProject(task) || hasOutsideWork(task) || runsCommands(state, task));
  const checks = needsChecks(state, task);
  if (state.settings.inPlace && !checks && !needsApproval) return endLanding(tx, taskId, { kind: 'landed' });
  state.jobs.set(id, { id, taskId, kind: 'landing', uses: checks ? 'checks' : undefined });
  const request = ancestorsOf(state.graph, task).at(-1) ?? task;
  const subtasks = descendantsOf(state.graph, taskId);
  tx.effects.push({ type: 'land', id, task, request, subtasks, final: !hasSubtaskPlan(task), needsApproval });
  if (progress?.stage !== 'held') report(tx, { type: 'checking', taskId });
}

/** Takes over an attempt that an earlier coordinator started. */
export function adoptAttempt(tx: Transition, task: Task, attempt: RunningAttempt): void {
  const job = attemptJob(tx.state, task, attempt);
  tx.state.jobs.set(job.id, job);
  tx.effects.push({ type: 'adoptAttempt', id: job.id });
  // Every command adopts a claim, so announcing it would repeat the same line each time.
  if (attempt.holder !== undefined) return;
  const step = stepNameOf(task) ?? '';
  report(tx, {
    type: 'attempt_started',
    taskId: task.taskId,
    attempt: attempt.number,
    step,
    mode: job.attempt?.mode,
    adopted: true,
  });
}

/** Whether landing the task in place would run a command. */
export function needsChecks(state: State, task: Task): boolean {
  if (hasSubtaskPlan(task)) return false;
  return state.settings.catalog.config.checks.length > 0 || toList(task.delegation_details?.verify).length > 0;
}

/** Whether the task's next attempt may change the project. Before its flow has begun, assume so. */
export function writesAt(state: State, task: Task): boolean {
  const step = currentStep(state, task);
  const work = step && workAt(state, task, step, branchesToStart(task, step)[0]);
  return mayWrite(work);
}

function mayWrite(work: AttemptSpec['work'] | undefined): boolean {
  return work?.kind === 'mode' ? writesProject(work.edit) : !work?.readOnly;
}

function runsCommands(state: State, task: Task): boolean {
  const flow = mainFlow(state, task);
  return typeof flow !== 'string' && [...flow.steps.values()].some((step) => step.run !== undefined);
}

function workAt(state: State, task: Task, step: Step, branch: number | undefined): AttemptSpec['work'] | undefined {
  if (step.run !== undefined)
    return { kind: 'command', command: step.run, untrusted: step.inline, readOnly: step.read_only };
  const mode = modeOf(state, task, step, branch);
  return mode && workOf(state, task, step, mode);
}

function attemptJob(state: State, task: Task, { id, number, branch, holder }: RunningAttempt): Job {
  const step = currentStep(state, task);
  const work = step && workAt(state, task, step, branch);
  const mode = work?.kind === 'mode' ? state.settings.catalog.modes.get(work.mode) : undefined;
  const wrote = mayWrite(work);
  return {
    id,
    taskId: task.taskId,
    kind: 'attempt',
    ...(holder === undefined ? { queue: mode?.queue ?? 'general', uses: wrote ? 'writes' : undefined } : { holder }),
    attempt: {
      number,
      position: positionOf(task),
      mode: mode?.slug,
      runner: work?.kind === 'mode' ? work.runner : undefined,
      branch,
      wrote,
    },
  };
}

/** A refusal goes back to the last step that could change the project, or failing that to the last mode. */
function writerPatch(task: Task, step: Step, writes: boolean): ProgressPatch {
  const { progress } = task;
  const writer = progress?.detour || step.parallel || (progress?.wrote && !writes) ? progress?.writer : step.name;
  const basis = writer === step.name ? definitionDigest(task) : progress?.basis;
  if (!writes) return { writer, basis };
  // The code is about to change, so no earlier verdict or approval applies to it.
  return {
    writer,
    basis,
    wrote: true,
    outside: undefined,
    validated: undefined,
    passes: undefined,
    approved: undefined,
    branches: undefined,
  };
}

/** The claim stays with whoever wrote the change, even while someone else reviews it. */
function claimPatch(
  state: State,
  { progress }: Task,
  step: Step,
  { id, holder, worktree }: Claiming,
  edit: readonly string[],
): ProgressPatch {
  const wrote = writesProject(edit);
  const { claim: last, snapshot, in_place: inPlace = state.settings.inPlace } = progress ?? {};
  const claim =
    last?.wrote && !wrote ? last : { holder, step: step.name, ...(wrote && { wrote }), ...(worktree && { worktree }) };
  if (worktree || edit.length === 0) return { claim };
  // Work that is sent back is still measured from where it began.
  const goesOn = last ? !last.worktree && (last.wrote || last.step === step.name) : snapshot !== undefined;
  // A claim from before there were snapshots goes on without one.
  const needsOne = !inPlace && !(goesOn && last?.wrote);
  return { claim, from_folder: true, snapshot: (goesOn && snapshot) || (needsOne ? id : undefined) };
}

/** False if the task may start no more. Steps that use no model cost nothing, so only a long row of them is stopped. */
function countStart(tx: Transition, task: Task, usesModel: boolean): boolean {
  const { started = 0, free_steps: free = 0 } = progressOf(task);
  const { max_attempts: most } = tx.state.settings.catalog.config;
  if (usesModel ? started < most : free < Math.max(most, MOST_FREE_STEPS)) {
    update(tx, task.taskId, usesModel ? { started: started + 1, free_steps: undefined } : { free_steps: free + 1 });
    return true;
  }
  update(tx, task.taskId, { not_before: undefined });
  const reason = usesModel
    ? `It has started ${most} attempts, which is all that max_attempts allows.`
    : `It has run ${free} commands and checks in a row, so its flow seems to be in a loop.`;
  runOut(tx, task.taskId, reason);
  return false;
}
