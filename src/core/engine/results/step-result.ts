import { headline, newest, someOf } from '../../../base/text.ts';
import type { Result, Task } from '../../../generated/formats.ts';
import { findMode } from '../../catalog/catalog.ts';
import { matchOutcome, type Step, targetOf } from '../../catalog/flow.ts';
import { NO_OUTCOME } from '../../plan/progress.ts';
import { claimsSuccess } from '../../plan/statuses.ts';
import { planSubtasks } from '../../plan/subtasks.ts';
import { withReport } from '../../report/result.ts';
import type { ThreadEntry } from '../events.ts';
import { forgetFailure } from '../flow/last-failure.ts';
import { holdVerdict, owesChecks } from '../flow/overlap.ts';
import { adoptChildren, awaitResearch, dropUnreleasedPlan } from '../flow/subtask-lifecycle.ts';
import { giveUp, goTo, makeDue, requestLanding } from '../flow/transitions.ts';
import { askProposals, proposalErrors } from '../people/proposals.ts';
import { note, progressIn, report, type Transition, taskIn, update } from '../transition.ts';
import { takeBlock } from './blocks.ts';
import { noteSuccess } from './common-cause.ts';
import { escalate, type Failure } from './escalation.ts';
import { recordFindings } from './findings.ts';
import { sendBackEmpty } from './landings.ts';
import { leafErrorsAt, owesPlan, recordSubtasks, subtaskPolicy, withoutSubtasks } from './subtask-policy.ts';
import { failTarget, holdPass, verdictTarget } from './verdicts.ts';

const MOST_REJECTED_PLANS = 2;

/** Where a result came from. A result with no `step` is about the whole task. */
interface Author {
  step?: Step;
  /** The attempt could write outside `.state/`. */
  wrote: boolean;
  input?: string;
  /** Its subtasks keep the ids that it gives them, since whoever wrote it may go on to use those. */
  keepsIds?: boolean;
}

/** Acts on a well-formed, final result. */
export function takeResult(
  tx: Transition,
  taskId: string,
  result: Result,
  { step, wrote, input, keepsIds }: Author,
): void {
  if (step && owesChecks(tx.state, taskIn(tx, taskId))) return takeEarlyVerdict(tx, taskId, result, step);
  if (step && awaitResearch(tx, taskId)) return;
  const target = verdictTarget(tx.state, taskId, result);
  if (typeof target === 'string') return escalate(tx, taskId, { reason: target, invalid: true, input });
  // A Blocked result has judged nothing, and gets here even if its attempt was refused.
  if (target && result.validation_result_for_target === 'Failed' && result.status !== 'Blocked')
    return failTarget(tx, taskId, target, result);
  if (isBlock(result)) return takeBlock(tx, taskId, result, input);
  const judged = judge(result, step);
  if ('reason' in judged) return escalate(tx, taskId, { ...judged, input });

  const policy = step ? subtaskPolicy(tx.state, taskIn(tx, taskId), { step, wrote, ...judged }) : 'land';
  const { planned_subtasks: planned = [], proposals = [] } = result;
  if (policy === 'record' && planned.length + proposals.length > 0) {
    recordSubtasks(tx, taskId, result);
    // Validate again without the subtasks, so that `remaining` fails the step.
    return takeResult(tx, taskId, withoutSubtasks(result), { step, wrote, input });
  }
  const plan = planned.length > 0 ? planSubtasks({ ...tx.state, keepsIds }, taskIn(tx, taskId), planned) : undefined;
  if (plan && !plan.ok) return rejectPlan(tx, taskId, plan.errors);
  const tooBig = step && policy !== 'record' ? leafErrorsAt(step, judged.outcome, planned) : [];
  if (tooBig.length > 0) return rejectPlan(tx, taskId, tooBig);
  const errors = proposalErrors(tx.state, taskIn(tx, taskId), proposals);
  if (errors.length > 0) return rejectPlan(tx, taskId, errors);
  if (
    step &&
    !wrote &&
    planned.length + proposals.length === 0 &&
    owesPlan(tx.state, taskIn(tx, taskId), step, judged.outcome)
  )
    return sendBackEmpty(tx, taskId, 'The result says Done, but has no planned_subtasks.', 'Return the plan.');

  holdPass(tx, taskId, target, step?.name);
  if (!target && !wrote && passesOwnTask(result, judged.outcome)) update(tx, taskId, { validated: true });
  reroute(tx, taskIn(tx, taskId), result);
  noteSuccess(tx, { checked: false });
  forgetFailure(tx, taskId);
  if (plan || proposals.length > 0) {
    update(tx, taskId, { sent_back_empty: undefined });
    adoptChildren(tx, taskId, plan ?? { children: [], withheld: new Map() }, {
      outcome: judged.outcome ?? NO_OUTCOME,
      lands: policy === 'land',
      result,
    });
    return askProposals(tx, taskId, proposals);
  }
  dropUnreleasedPlan(tx, taskId);
  if (step)
    goTo(
      tx,
      taskId,
      targetOf(step, judged.outcome),
      result.summary || `The step "${step.name}" ended in ${judged.outcome ?? 'failure'}.`,
      result,
    );
  else requestLanding(tx, taskId);
}

/** Only a plain verdict can wait for the checks. For anything else, the judge is asked again once they have passed. */
function takeEarlyVerdict(tx: Transition, taskId: string, result: Result, step: Step): void {
  const { planned_subtasks: planned = [], proposals = [], questions = [] } = result;
  const judged = judge(result, step);
  const asks = planned.length + proposals.length + questions.length > 0 || progressIn(tx, taskId).researching;
  if ('reason' in judged || asks || isBlock(result) || verdictTarget(tx.state, taskId, result) !== undefined)
    return holdVerdict(tx, taskId);
  if (passesOwnTask(result, judged.outcome)) update(tx, taskId, { validated: true });
  holdVerdict(tx, taskId, targetOf(step, judged.outcome), result.summary);
}

export function isBlock(result: Result): boolean {
  const handsOver = (result.blocked_on ?? result.recommended_mode) !== undefined;
  return result.status === 'Blocked' || (handsOver && !claimsSuccess(result));
}

/** The outcome that a result declares, or why its step has not succeeded. */
export function judge(result: Result, step: Step | undefined): { outcome?: string } | Failure {
  const verdict = step && matchOutcome(step, result.validation_result_for_target);
  // A validator that rejects the work has done its own job, even if it reports the status Failed.
  const failsWork =
    result.status === 'Failed' && verdict !== undefined && result.validation_result_for_target === 'Failed';
  if (!claimsSuccess(result) && !failsWork) {
    const said = result.error_message ?? result.summary ?? 'it gave no reason.';
    const reason = `The agent reported ${result.status}: ${headline(said)}`;
    return { reason, details: detailsOf(result), symptom: result.error_message ?? undefined };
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
  // Any outcome but the first already says that work remains, and the flow routes it.
  const claimsAll = outcome === undefined || outcome === labels[0];
  if (result.remaining?.length && claimsAll && !result.planned_subtasks?.length) {
    return { reason: `Work remains: ${headline(someOf(result.remaining))}`, details: detailsOf(result) };
  }
  return { outcome };
}

/** Records a result for later steps and for the user. */
export function remember(
  tx: Transition,
  taskId: string,
  result: Result,
  source: Pick<ThreadEntry, 'step' | 'mode' | 'attempt' | 'wrote' | 'claimed'>,
): void {
  note(tx, taskId, {
    kind: 'result',
    ...source,
    outcome: result.outcome ?? result.status,
    text: result.summary ?? '',
    details: result.blocked_on?.detail,
    outputs: result.output_references,
    commitMessage: result.commit_message,
    findings: result.findings,
    assumptions: result.assumptions,
    questions: result.questions,
  });
  const { assumptions = [], resolves = [], reported } = progressIn(tx, taskId);
  if (source.wrote && source.mode && claimsSuccess(result))
    update(tx, taskId, { reported: withReport(reported, result) });
  const step = source.step === undefined || source.mode === undefined ? source.step : `${source.step} (${source.mode})`;
  recordFindings(tx, taskId, result, step);
  const assumed = new Set([...assumptions, ...(result.assumptions ?? []).map((text) => headline(text, 500))]);
  const resolved = new Set([...resolves, ...((claimsSuccess(result) && result.resolves) || [])]);
  update(tx, taskId, { assumptions: newest([...assumed]), resolves: newest([...resolved]) });
}

/** Marks a result file as taken in, so that the same file is not acted on twice. */
export function takeDigest(tx: Transition, taskId: string, digest: string | undefined): void {
  const { digests = [] } = progressIn(tx, taskId);
  if (digest !== undefined && !digests.includes(digest)) update(tx, taskId, { digests: [...digests, digest] });
}

function statusLabel({ status }: Result): string | undefined {
  return status === 'Validated' ? status : undefined;
}

function passesOwnTask(result: Result, outcome: string | undefined): boolean {
  return (outcome ?? result.validation_result_for_target ?? result.status).toLowerCase() === 'validated';
}

function rejectPlan(tx: Transition, taskId: string, errors: readonly string[]): void {
  const { rejected_plans: rejected = 0, attempts, detour } = progressIn(tx, taskId);
  const reason = `The subtasks were refused: ${errors[0]}`;
  const details = errors.map((error) => `- ${error}`).join('\n');
  if (detour?.reason === 'supervision') return escalate(tx, taskId, { reason, details });
  note(tx, taskId, {
    kind: 'setback',
    attempt: attempts,
    text: 'The subtasks were refused. Send them all again, corrected.',
    details,
  });
  if (rejected >= MOST_REJECTED_PLANS) return giveUp(tx, taskId, 'Failed', reason);
  report(tx, { type: 'set_back', taskId, reason, next: 'sending the plan back' });
  makeDue(tx, taskId, { rejected_plans: rejected + 1, by_hand: undefined });
}

/** The supervisor may give the failed step to another mode. */
function reroute(tx: Transition, { taskId, progress }: Task, result: Result): void {
  if (progress?.detour?.reason !== 'supervision' || progress.step === undefined) return;
  const mode = result.recommended_mode && findMode(tx.state.settings.catalog, result.recommended_mode);
  if (!mode) return;
  update(tx, taskId, {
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
