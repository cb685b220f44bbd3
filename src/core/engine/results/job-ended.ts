import { headline } from '../../../base/text.ts';
import type { Result, Task } from '../../../generated/formats.ts';
import { failureTarget, type Step, targetOf } from '../../catalog/flow.ts';
import { ancestorsOf } from '../../plan/graph.ts';
import { isAtAuthor, unheardBy, withHeard } from '../../plan/messages.ts';
import { spendFields, sumSpend, taskSpend, type Usage, usageSpend } from '../../report/spend.ts';
import type { CheckVerdict } from '../../report/verdicts.ts';
import type { CoreEvent, Ending, Setback } from '../events.ts';
import { forgetFailure, keepFailure } from '../flow/last-failure.ts';
import { checkingStep, dropVerdict, holdVerdict, owesChecks, releaseVerdict } from '../flow/overlap.ts';
import { currentStep, mainFlow, positionOf } from '../flow/position.ts';
import { goTo, makeDue } from '../flow/transitions.ts';
import { sendBackToHear } from '../people/heed-messages.ts';
import type { Job } from '../state.ts';
import { note, progressIn, report, setStatus, type Transition, taskIn, update } from '../transition.ts';
import { takeBlock } from './blocks.ts';
import { failsAlike, noteSuccess, pauseFor } from './common-cause.ts';
import { escalate, waitOutLimit } from './escalation.ts';
import { learn } from './notes.ts';
import { isBlock, judge, remember, takeDigest, takeResult } from './step-result.ts';
import { recordSubtasks, withoutSubtasks } from './subtask-policy.ts';

type AttemptEnded = Extract<CoreEvent, { type: 'attemptEnded' }>;
type Attempt = NonNullable<Job['attempt']>;

export function endAttempt(tx: Transition, job: Job, event: AttemptEnded): void {
  const { ending, usage, input, specs, heard = [], conversed } = event;
  const { taskId, attempt } = job;
  if (!attempt) return;
  const result = 'result' in ending ? ending.result : undefined;
  const summary = result?.summary === undefined ? undefined : headline(result.summary, 300);
  const outcome = ending.kind === 'exit' ? (ending.passed ? 'pass' : 'fail') : result?.outcome;
  for (const used of usage) report(tx, { type: 'spent', taskId, mode: attempt.mode ?? attempt.position, usage: used });
  report(tx, {
    type: 'attempt_ended',
    taskId,
    attempt: attempt.number,
    mode: attempt.mode,
    status: result?.status,
    outcome,
    summary,
  });
  if (!tx.state.graph.tasks.has(taskId)) return;
  charge(tx, taskId, usage);
  if (ending.kind !== 'exit') takeDigest(tx, taskId, ending.digest);
  // A retry that stopped the attempt has already forgotten which step was the author's.
  const { writer = attempt.wrote ? attempt.position : undefined } = progressIn(tx, taskId);
  if (conversed && attempt.position === writer) update(tx, taskId, { conversation: job.id });
  if (job.stopped) return;

  const running = progressIn(tx, taskId).running?.filter(({ id }) => id !== job.id);
  update(tx, taskId, {
    running: running?.length ? running : undefined,
    messages: withHeard(taskIn(tx, taskId), heard),
  });
  if (result)
    remember(tx, taskId, result, {
      step: attempt.position,
      mode: attempt.mode,
      attempt: attempt.number,
      wrote: attempt.wrote,
      ...(job.holder !== undefined && { claimed: true }),
    });
  if (specs) recordSpecs(tx, taskId, specs, result?.output_references ?? []);
  const gaveUp = ending.kind === 'interrupted' || result?.status === 'Failed' || result?.status === 'Error';
  const { claim } = progressIn(tx, taskId);
  if (gaveUp && claim && job.holder === claim.holder)
    update(tx, taskId, { claim: undefined, ...(claim.step === attempt.position && { snapshot: undefined }) });
  if (result) learn(tx, taskId, result, { id: job.id, mode: attempt.mode });
  const task = taskIn(tx, taskId);
  if (task.status !== 'In Progress' || positionOf(task) !== attempt.position) {
    return result && keepLateBranch(tx, task, attempt, result);
  }
  const step = currentStep(tx.state, task);
  const hasMissed = attempt.mode !== undefined && isAtAuthor(task) && unheardBy(task).length > 0;
  const wasCutShort = ending.kind === 'interrupted' && !ending.limited && !ending.fault;
  if (hasMissed && (result || wasCutShort)) sendBackToHear(tx, taskId);
  else if (step) follow(tx, task, { step, attempt, input }, ending);
  else makeDue(tx, taskId);
}

export function endChecks(tx: Transition, { taskId }: Job, verdict: CheckVerdict): void {
  const { outcome, reason, details, red, commit, folderDigest } = verdict;
  const step = checkingStep(tx.state, taskIn(tx, taskId));
  if (verdict.fault && !tx.state.stopping) pauseFor(tx, verdict.fault);
  const isCutShort = tx.state.stopping || verdict.fault !== undefined;
  if (!isCutShort && (outcome !== 'pass' || verdict.fixed)) dropVerdict(tx, taskId);
  if (!step || isCutShort || verdict.undecided || failsAlike(tx, taskId, verdict.symptom, false)) {
    // A task that stands at its judge's step comes back to the checks when that ends.
    if (!step || step === currentStep(tx.state, taskIn(tx, taskId))) makeDue(tx, taskId);
    return;
  }
  report(tx, { type: 'checked', taskId, outcome, reason });
  note(tx, taskId, { kind: 'checks', step: step.name, outcome, text: reason, details, red, commit, folderDigest });
  const passed = outcome !== 'fail' && outcome !== 'timeout';
  if (passed) noteSuccess(tx, { checked: true });
  if (releaseVerdict(tx, taskId)) return;
  noteVerdict(tx, taskId, passed, { reason, details });
  goTo(tx, taskId, step.outcomes.get(outcome) ?? (passed ? targetOf(step, 'pass') : failureTarget(step)), reason);
}

function follow(
  tx: Transition,
  task: Task,
  at: { step: Step; attempt: Attempt; input?: string },
  ending: Ending,
): void {
  const { taskId } = task;
  const { step, attempt, input } = at;
  switch (ending.kind) {
    case 'result':
      if (attempt.branch !== undefined) return takeBranch(tx, taskId, step, attempt.branch, ending.result);
      return takeResult(tx, taskId, ending.result, { step, wrote: attempt.wrote, input });
    case 'exit': {
      const text = `\`${step.run}\` ${ending.passed ? 'passed' : 'failed'}.`;
      note(tx, taskId, {
        kind: 'checks',
        step: step.name,
        outcome: ending.passed ? 'pass' : 'fail',
        text,
        details: ending.output,
      });
      noteVerdict(tx, taskId, ending.passed, { reason: text, details: ending.output });
      return goTo(tx, taskId, ending.passed ? targetOf(step, 'pass') : failureTarget(step), text);
    }
    case 'invalid':
    case 'refused':
      if (owesChecks(tx.state, task)) return holdVerdict(tx, taskId);
      return escalate(tx, taskId, {
        reason: ending.reason,
        details: ending.details,
        invalid: ending.kind === 'invalid',
        blameless: ending.blameless,
        input,
        branch: attempt.branch,
        // What an agent printed before it died says more than that it left no result.
        symptom: ending.kind === 'invalid' && ending.digest === undefined ? ending.details : undefined,
      });
    case 'interrupted':
      if (ending.fault) pauseFor(tx, ending.fault);
      note(tx, taskId, {
        kind: 'note',
        text: `Attempt ${attempt.number} was interrupted, and its partial work is kept. ${ending.reason}`,
      });
      update(tx, taskId, { interrupted: true });
      if (ending.limited) return waitOutLimit(tx, taskId, ending.reason, ending.limited.seconds, attempt.branch);
      if (task.progress?.running) return makeDue(tx, taskId);
      return setStatus(tx, taskId, 'Pending', { stage: 'due' }, { reason: ending.reason });
  }
}

/** A parallel step goes on when its last branch has reported, by the worst of their outcomes. */
function takeBranch(tx: Transition, taskId: string, step: Step, branch: number, result: Result): void {
  if (isBlock(result)) return takeBlock(tx, taskId, result);
  const judged = judge(withoutSubtasks(result), step);
  if ('reason' in judged) return escalate(tx, taskId, { ...judged, branch });
  recordSubtasks(tx, taskId, result);
  const branches = { ...progressIn(tx, taskId).branches, [branch]: judged.outcome ?? '' };
  const outcomes = Object.values(branches);
  if (outcomes.length < (step.parallel?.length ?? 0)) {
    return update(tx, taskId, { branches, stage: progressIn(tx, taskId).running ? 'running' : 'due' });
  }
  const worst = [...step.outcomes.keys()].findLast((label) => outcomes.includes(label));
  update(tx, taskId, { branches: undefined });
  forgetFailure(tx, taskId);
  goTo(tx, taskId, targetOf(step, worst), `The step "${step.name}" ended in ${worst ?? 'failure'}.`);
}

/** Keeps a branch's verdict when another branch has taken the task to a question or a detour, so that it is not paid for again. */
function keepLateBranch(tx: Transition, task: Task, { branch, position }: Attempt, result: Result): void {
  const flow = mainFlow(tx.state, task);
  const step = typeof flow === 'string' || task.progress?.step !== position ? undefined : flow.steps.get(position);
  if (branch === undefined || !step || isBlock(result)) return;
  const judged = judge(withoutSubtasks(result), step);
  if ('reason' in judged) return;
  const branches = { ...task.progress?.branches, [branch]: judged.outcome ?? '' };
  // The last branch moves the task on, so it must end while the task is at the step.
  if (Object.keys(branches).length >= (step.parallel?.length ?? 0)) return;
  recordSubtasks(tx, task.taskId, result);
  update(tx, task.taskId, { branches });
}

function noteVerdict(tx: Transition, taskId: string, passed: boolean, verdict: Setback): void {
  if (passed) forgetFailure(tx, taskId);
  else keepFailure(tx, taskId, verdict);
}

/** Records the specs that the task's work depends on. A spec that the attempt wrote is not one, for it or for its ancestors. */
function recordSpecs(tx: Transition, taskId: string, specs: Record<string, string>, outputs: readonly string[]): void {
  const task = taskIn(tx, taskId);
  const written = [...outputs, ...(task.delegation_details?.files ?? [])];
  for (const member of [task, ...ancestorsOf(tx.state.graph, task)]) {
    const known = Object.entries({ ...member.progress?.specs, ...(member === task && specs) });
    const used = known.filter(([path]) => !written.includes(path));
    if (member === task || used.length < known.length)
      update(tx, member.taskId, { specs: used.length > 0 ? Object.fromEntries(used) : undefined });
  }
}

export function charge(tx: Transition, taskId: string, usage: readonly Usage[]): void {
  if (usage.length === 0) return;
  update(tx, taskId, spendFields(sumSpend([taskSpend(taskIn(tx, taskId)), ...usage.map(usageSpend)])));
}
