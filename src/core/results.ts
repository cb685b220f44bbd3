import type { Finding, Result, Task } from '../generated/formats.ts';
import { takeBlock } from './blocks.ts';
import { findMode } from './catalog.ts';
import type { ThreadEntry } from './events.ts';
import { adoptChildren, awaitResearch, dropUnstartedPlan } from './family.ts';
import { matchOutcome, type Step, targetOf } from './flow.ts';
import { climb, type Failure } from './ladder.ts';
import { forgetFailure } from './last-failure.ts';
import { leafErrorsAt } from './leaves.ts';
import { giveUp, goTo, makeDue, requestLanding } from './moves.ts';
import { askProposals, proposalErrors } from './proposals.ts';
import { claimsSuccess } from './statuses.ts';
import { fateOfSubtasks, recordSubtasks, withoutSubtasks } from './subtask-fate.ts';
import { planSubtasks } from './subtasks.ts';
import { headline, newest, someOf } from './text.ts';
import { note, progressIn, report, type Turn, taskIn, update } from './turn.ts';
import { applyVerdict, verdictTarget } from './validation.ts';

const MOST_REJECTED_PLANS = 2;

/** Who reported, and at what. A result with no `step` speaks for the whole task. */
interface Author {
  step?: Step;
  /** The attempt could write outside `.state/`. */
  wrote: boolean;
  input?: string;
}

/** Acts on a well-formed, final result. */
export function takeResult(turn: Turn, taskId: string, result: Result, { step, wrote, input }: Author): void {
  if (step && awaitResearch(turn, taskId)) return;
  const target = verdictTarget(turn.state, taskId, result);
  if (typeof target === 'string') return climb(turn, taskId, { reason: target, invalid: true, input });
  if (target && result.validation_result_for_target === 'Failed') return applyVerdict(turn, taskId, target, result);
  if (isBlock(result)) return takeBlock(turn, taskId, result, input);
  const judged = judge(result, step);
  if ('reason' in judged) return climb(turn, taskId, { ...judged, input });

  const fate = step ? fateOfSubtasks(turn.state, taskIn(turn, taskId), { step, wrote, ...judged }) : 'land';
  const { planned_subtasks: planned = [], proposals = [] } = result;
  if (fate === 'record' && planned.length + proposals.length > 0) {
    recordSubtasks(turn, taskId, result);
    // It is judged anew: work that it left to subtasks is now simply undone.
    return takeResult(turn, taskId, withoutSubtasks(result), { step, wrote, input });
  }
  const plan = planned.length > 0 ? planSubtasks(turn.state, taskIn(turn, taskId), planned) : undefined;
  if (plan && !plan.ok) return rejectPlan(turn, taskId, plan.errors);
  const tooBig = step && fate !== 'record' ? leafErrorsAt(step, judged.outcome, planned) : [];
  if (tooBig.length > 0) return rejectPlan(turn, taskId, tooBig);
  const errors = proposalErrors(turn.state, taskIn(turn, taskId), proposals);
  if (errors.length > 0) return rejectPlan(turn, taskId, errors);

  if (target) applyVerdict(turn, taskId, target, result);
  else if (!wrote && passesOwnTask(result, judged.outcome)) update(turn, taskId, { validated: true });
  reroute(turn, taskIn(turn, taskId), result);
  forgetFailure(turn, taskId);
  if (plan || proposals.length > 0) {
    adoptChildren(turn, taskId, plan?.children ?? [], {
      outcome: judged.outcome ?? '',
      lands: fate === 'land',
      result,
    });
    return askProposals(turn, taskId, proposals);
  }
  dropUnstartedPlan(turn, taskId);
  if (step)
    goTo(
      turn,
      taskId,
      targetOf(step, judged.outcome),
      result.summary || `The step "${step.name}" ended in ${judged.outcome}.`,
      result,
    );
  else requestLanding(turn, taskId);
}

export function isBlock(result: Result): boolean {
  const handsOver = (result.blocked_on ?? result.recommended_mode) !== undefined;
  return result.status === 'Blocked' || (handsOver && !claimsSuccess(result));
}

/** The outcome that a result declares, or why its step has not succeeded. */
export function judge(result: Result, step: Step | undefined): { outcome?: string } | Failure {
  const verdict = step && matchOutcome(step, result.validation_result_for_target);
  // A validator that fails the work has done its own job, whatever it calls its status.
  const failsWork =
    result.status === 'Failed' && verdict !== undefined && result.validation_result_for_target === 'Failed';
  if (!claimsSuccess(result) && !failsWork) {
    const said = result.error_message ?? result.summary ?? 'it gave no reason.';
    return { reason: `The agent reported ${result.status}: ${headline(said)}`, details: detailsOf(result) };
  }
  const labels = [...(step?.outcomes.keys() ?? [])];
  const declared = step && (matchOutcome(step, result.outcome) ?? verdict ?? matchOutcome(step, statusLabel(result)));
  const isCritical = result.findings?.some((finding) => finding.severity === 'critical');
  const outcome = (step && isCritical ? matchOutcome(step, 'critical') : undefined) ?? declared;
  const isUnknown = result.outcome !== undefined && step !== undefined && !matchOutcome(step, result.outcome);
  if (labels.length > 0 && (isUnknown || (outcome === undefined && step?.next === undefined))) {
    const came = result.outcome === undefined ? 'has no outcome' : `has the outcome "${headline(result.outcome, 60)}"`;
    return { reason: `The result ${came}. It must be one of: ${labels.join(', ')}.`, invalid: true };
  }
  // Any outcome but the best already says that there is more to do, and the flow knows where.
  const claimsAll = outcome === undefined || outcome === labels[0];
  if (result.remaining?.length && claimsAll && !result.planned_subtasks?.length) {
    return { reason: `Work remains: ${headline(someOf(result.remaining))}`, details: detailsOf(result) };
  }
  return { outcome };
}

/** Keeps what a result says for later steps and for the person. A step's newer findings replace its serious ones. */
export function remember(
  turn: Turn,
  taskId: string,
  result: Result,
  source: Pick<ThreadEntry, 'step' | 'mode' | 'attempt' | 'wrote' | 'claimed'>,
): void {
  note(turn, taskId, {
    kind: 'result',
    ...source,
    outcome: result.outcome ?? result.status,
    text: result.summary ?? '',
    details: result.blocked_on?.detail,
    outputs: result.output_references,
    findings: result.findings,
    assumptions: result.assumptions,
    questions: result.questions,
  });
  const { findings = [], assumptions = [], phase } = progressIn(turn, taskId);
  const step = source.step === undefined || source.mode === undefined ? source.step : `${source.step} (${source.mode})`;
  const found = (result.findings ?? []).map(
    ({ severity, detail }): Finding => ({
      severity,
      detail: headline(detail, 500),
      ...(step && { step }),
      ...(phase && { phase }),
    }),
  );
  const standing = findings.filter(
    (old) => (old.step !== step || old.severity === 'minor') && !found.some(({ detail }) => detail === old.detail),
  );
  const assumed = new Set([...assumptions, ...(result.assumptions ?? []).map((text) => headline(text, 500))]);
  update(turn, taskId, { findings: newest([...standing, ...found]), assumptions: newest([...assumed]) });
}

export function takeDigest(turn: Turn, taskId: string, digest: string | undefined): void {
  const { digests = [] } = progressIn(turn, taskId);
  if (digest !== undefined && !digests.includes(digest)) update(turn, taskId, { digests: [...digests, digest] });
}

function statusLabel({ status }: Result): string | undefined {
  return status === 'Validated' ? status : undefined;
}

function passesOwnTask(result: Result, outcome: string | undefined): boolean {
  return (outcome ?? result.validation_result_for_target ?? result.status).toLowerCase() === 'validated';
}

function rejectPlan(turn: Turn, taskId: string, errors: readonly string[]): void {
  const { rejected_plans: rejected = 0, attempts, detour } = progressIn(turn, taskId);
  const reason = `The subtasks were refused: ${errors[0]}`;
  const details = errors.map((error) => `- ${error}`).join('\n');
  if (detour?.reason === 'supervision') return climb(turn, taskId, { reason, details });
  note(turn, taskId, {
    kind: 'setback',
    attempt: attempts,
    text: 'The subtasks were refused. Send them all again, corrected.',
    details,
  });
  if (rejected >= MOST_REJECTED_PLANS) return giveUp(turn, taskId, 'Failed', reason);
  report(turn, { type: 'set_back', taskId, reason, next: 'sending the plan back' });
  makeDue(turn, taskId, { rejected_plans: rejected + 1, by_hand: undefined });
}

/** The supervisor may give the failed step to another mode. */
function reroute(turn: Turn, { taskId, progress }: Task, result: Result): void {
  if (progress?.detour?.reason !== 'supervision' || progress.step === undefined) return;
  const mode = result.recommended_mode && findMode(turn.state.settings.catalog, result.recommended_mode);
  if (!mode) return;
  update(turn, taskId, {
    override: {
      ...(progress.override?.step === progress.step && progress.override),
      step: progress.step,
      mode: mode.slug,
    },
  });
}

function detailsOf({ summary, error_message, remaining = [], logs }: Result): string | undefined {
  return (
    [error_message ?? summary, ...remaining.map((item) => `Remaining: ${item}`), logs].filter(Boolean).join('\n') ||
    undefined
  );
}
