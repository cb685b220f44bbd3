import type { Result, Task } from '../generated/formats.ts';
import { takeBlock } from './blocks.ts';
import type { CoreEvent, Ending, Setback } from './events.ts';
import { failureTarget, type Step, targetOf } from './flow.ts';
import { ancestorsOf } from './graph.ts';
import { climb, waitOutLimit } from './ladder.ts';
import { forgetFailure, keepFailure } from './last-failure.ts';
import { learn } from './learning.ts';
import { goTo, makeDue } from './moves.ts';
import { currentStep, mainFlow, positionOf } from './position.ts';
import { halt } from './questions.ts';
import { isBlock, judge, remember, takeDigest, takeResult } from './results.ts';
import { notionalSum } from './spend.ts';
import type { Job } from './state.ts';
import { recordSubtasks, withoutSubtasks } from './subtask-fate.ts';
import { headline } from './text.ts';
import { note, progressIn, report, setStatus, type Turn, taskIn, update } from './turn.ts';
import { tokensOf, type Usage } from './usage.ts';
import type { CheckVerdict } from './verdicts.ts';

type AttemptEnded = Extract<CoreEvent, { type: 'attemptEnded' }>;
type Attempt = NonNullable<Job['attempt']>;

export function endAttempt(turn: Turn, job: Job, { ending, usage, input, specs }: AttemptEnded): void {
  const { taskId, attempt } = job;
  if (!attempt) return;
  const result = ending.kind === 'result' ? ending.result : undefined;
  const summary = result?.summary === undefined ? undefined : headline(result.summary, 300);
  const outcome = ending.kind === 'exit' ? (ending.passed ? 'pass' : 'fail') : result?.outcome;
  for (const used of usage)
    report(turn, { type: 'spent', taskId, mode: attempt.mode ?? attempt.position, usage: used });
  report(turn, {
    type: 'attempt_ended',
    taskId,
    attempt: attempt.number,
    mode: attempt.mode,
    status: result?.status,
    outcome,
    summary,
  });
  if (!turn.state.graph.tasks.has(taskId)) return;
  charge(turn, taskId, usage);
  if (ending.kind !== 'exit') takeDigest(turn, taskId, ending.digest);
  if (job.stopped) return;

  const running = progressIn(turn, taskId).running?.filter(({ id }) => id !== job.id);
  update(turn, taskId, { running: running?.length ? running : undefined });
  if (result)
    remember(turn, taskId, result, {
      step: attempt.position,
      mode: attempt.mode,
      attempt: attempt.number,
      wrote: attempt.wrote,
      ...(job.holder !== undefined && { claimed: true }),
    });
  if (specs) restOn(turn, taskId, specs, result?.output_references ?? []);
  const gaveUp = ending.kind === 'interrupted' || result?.status === 'Failed' || result?.status === 'Error';
  if (gaveUp && job.holder !== undefined && job.holder === progressIn(turn, taskId).claim?.holder)
    update(turn, taskId, { claim: undefined });
  if (result) learn(turn, taskId, result, { id: job.id, mode: attempt.mode });
  const task = taskIn(turn, taskId);
  if (task.status !== 'In Progress' || positionOf(task) !== attempt.position) {
    return result && keepLateBranch(turn, task, attempt, result);
  }
  const step = currentStep(turn.state, task);
  if (step) follow(turn, task, { step, attempt, input }, ending);
  else makeDue(turn, taskId);
}

export function endChecks(turn: Turn, { taskId }: Job, { outcome, reason, details }: CheckVerdict): void {
  const step = currentStep(turn.state, taskIn(turn, taskId));
  if (!step || turn.state.stopping) return makeDue(turn, taskId);
  report(turn, { type: 'checked', taskId, outcome, reason });
  note(turn, taskId, { kind: 'checks', step: step.name, outcome, text: reason, details });
  const passed = outcome !== 'fail' && outcome !== 'timeout';
  noteVerdict(turn, taskId, passed, { reason, details });
  goTo(turn, taskId, step.outcomes.get(outcome) ?? (passed ? targetOf(step, 'pass') : failureTarget(step)), reason);
}

function follow(turn: Turn, task: Task, at: { step: Step; attempt: Attempt; input?: string }, ending: Ending): void {
  const { taskId } = task;
  const { step, attempt, input } = at;
  switch (ending.kind) {
    case 'result':
      if (attempt.branch !== undefined) return takeBranch(turn, taskId, step, attempt.branch, ending.result);
      return takeResult(turn, taskId, ending.result, { step, wrote: attempt.wrote, input });
    case 'exit': {
      const text = `\`${step.run}\` ${ending.passed ? 'passed' : 'failed'}.`;
      note(turn, taskId, {
        kind: 'checks',
        step: step.name,
        outcome: ending.passed ? 'pass' : 'fail',
        text,
        details: ending.output,
      });
      noteVerdict(turn, taskId, ending.passed, { reason: text, details: ending.output });
      return goTo(turn, taskId, ending.passed ? targetOf(step, 'pass') : failureTarget(step), text);
    }
    case 'invalid':
    case 'refused':
      return climb(turn, taskId, {
        reason: ending.reason,
        details: ending.details,
        invalid: ending.kind === 'invalid',
        input,
        branch: attempt.branch,
      });
    case 'halted':
      note(turn, taskId, { kind: 'setback', attempt: attempt.number, text: ending.reason, details: ending.details });
      return halt(turn, taskId, ending);
    case 'interrupted':
      note(turn, taskId, {
        kind: 'note',
        text: `Attempt ${attempt.number} was interrupted, and its partial work is kept. ${ending.reason}`,
      });
      update(turn, taskId, { interrupted: true });
      if (ending.limited) return waitOutLimit(turn, taskId, ending.reason, ending.limited.seconds, attempt.branch);
      if (task.progress?.running) return makeDue(turn, taskId);
      return setStatus(turn, taskId, 'Pending', { stage: 'due' }, { reason: ending.reason });
  }
}

/** A parallel step goes on when its last branch has reported, by the worst of their outcomes. */
function takeBranch(turn: Turn, taskId: string, step: Step, branch: number, result: Result): void {
  if (isBlock(result)) return takeBlock(turn, taskId, result);
  const judged = judge(withoutSubtasks(result), step);
  if ('reason' in judged) return climb(turn, taskId, { ...judged, branch });
  recordSubtasks(turn, taskId, result);
  const branches = { ...progressIn(turn, taskId).branches, [branch]: judged.outcome ?? '' };
  const outcomes = Object.values(branches);
  if (outcomes.length < (step.parallel?.length ?? 0)) {
    return update(turn, taskId, { branches, stage: progressIn(turn, taskId).running ? 'running' : 'due' });
  }
  const worst = [...step.outcomes.keys()].findLast((label) => outcomes.includes(label));
  update(turn, taskId, { branches: undefined });
  forgetFailure(turn, taskId);
  goTo(turn, taskId, targetOf(step, worst), `The step "${step.name}" ended in ${worst}.`);
}

/** Another branch has taken the task to a question or a detour. This one's verdict is paid for, and waits for its return. */
function keepLateBranch(turn: Turn, task: Task, { branch, position }: Attempt, result: Result): void {
  const flow = mainFlow(turn.state, task);
  const step = typeof flow === 'string' || task.progress?.step !== position ? undefined : flow.steps.get(position);
  if (branch === undefined || !step || isBlock(result)) return;
  const judged = judge(withoutSubtasks(result), step);
  if ('reason' in judged) return;
  const branches = { ...task.progress?.branches, [branch]: judged.outcome ?? '' };
  // The last branch must be one that ends at the step, since it moves the task on.
  if (Object.keys(branches).length >= (step.parallel?.length ?? 0)) return;
  recordSubtasks(turn, task.taskId, result);
  update(turn, task.taskId, { branches });
}

function noteVerdict(turn: Turn, taskId: string, passed: boolean, verdict: Setback): void {
  if (passed) forgetFailure(turn, taskId);
  else keepFailure(turn, taskId, verdict);
}

/** A spec that the attempt went on to write is its work, and that of the tasks above it, and not their basis. */
function restOn(turn: Turn, taskId: string, specs: Record<string, string>, outputs: readonly string[]): void {
  const task = taskIn(turn, taskId);
  const written = [...outputs, ...(task.delegation_details?.files ?? [])];
  for (const member of [task, ...ancestorsOf(turn.state.graph, task)]) {
    const known = Object.entries({ ...member.progress?.specs, ...(member === task && specs) });
    const used = known.filter(([path]) => !written.includes(path));
    if (member === task || used.length < known.length)
      update(turn, member.taskId, { specs: used.length > 0 ? Object.fromEntries(used) : undefined });
  }
}

function charge(turn: Turn, taskId: string, usage: readonly Usage[]): void {
  for (const used of usage) {
    const { cost_usd: cost = 0, tokens = 0, cost_unknown: unknown } = progressIn(turn, taskId);
    update(turn, taskId, {
      cost_usd: used.cost_usd === null && cost === 0 ? undefined : Number((cost + (used.cost_usd ?? 0)).toFixed(6)),
      ...notionalSum(progressIn(turn, taskId), used),
      cost_unknown: used.cost_usd === null || unknown,
      tokens: tokens + tokensOf(used) || undefined,
    });
  }
}
