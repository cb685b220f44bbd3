import type { Detour, Result } from '../generated/formats.ts';
import { END, FAIL, hasWork, LAST_QUESTIONS, type Step } from './flow.ts';
import { failureText } from './last-failure.ts';
import { activeFlow, detourFlow, positionOf } from './position.ts';
import { ask, askForHelp } from './questions.ts';
import { freshId } from './state.ts';
import { headline } from './text.ts';
import { note, type ProgressPatch, progressIn, setStatus, type Turn, taskIn, update } from './turn.ts';

type Said = Pick<Result, 'summary' | 'questions'>;

const MOST_DETAILS = 8000;

/** Clears a task's place in its flow. */
export const NOWHERE: ProgressPatch = {
  step: undefined,
  phase: undefined,
  stage: undefined,
  outcome: undefined,
  detour: undefined,
  branches: undefined,
  visits: undefined,
  override: undefined,
  interrupted: undefined,
  researching: undefined,
  not_before: undefined,
  landing: undefined,
  approved: undefined,
  secret_allowed: undefined,
  by_hand: undefined,
  claim: undefined,
  error: undefined,
  last_failure: undefined,
};

/** Gives a task its whole allowance again, as only a person may. */
export const FRESH_COUNTS: ProgressPatch = {
  started: undefined,
  failures: undefined,
  rejected_plans: undefined,
  rung: undefined,
  supervised: undefined,
  failure_digest: undefined,
  visits: undefined,
};

export function enterFlow(turn: Turn, taskId: string): void {
  const flow = activeFlow(turn.state, taskIn(turn, taskId));
  if (typeof flow === 'string') giveUp(turn, taskId, 'Error', flow);
  else goTo(turn, taskId, flow.start);
}

/**
 * Follows the flow to the next step that does something, counting visits. `why` explains a `fail` on the way, and
 * `said` is what a person who is asked next needs to see.
 */
export function goTo(
  turn: Turn,
  taskId: string,
  target: string,
  why = 'Its flow ended in failure.',
  said: Said = {},
): void {
  const flow = activeFlow(turn.state, taskIn(turn, taskId));
  if (typeof flow === 'string') return giveUp(turn, taskId, 'Error', flow);
  let [name, reason] = [target, why];
  while (name !== END && name !== FAIL) {
    const step = flow.steps.get(name);
    if (!step) return giveUp(turn, taskId, 'Error', `Its flow no longer has the step "${name}".`);
    if (!visit(turn, taskId, step)) {
      [name, reason] = [step.exhausted, `The step "${step.name}" has had all of its ${step.max_visits} visits.`];
    } else if (hasWork(step)) {
      return arrive(turn, taskId, step, said);
    } else name = step.next ?? step.exits.end;
  }
  const { detour } = progressIn(turn, taskId);
  if (detour) endDetour(turn, taskId, detour, name === FAIL ? reason : undefined);
  else if (name === END) requestLanding(turn, taskId);
  else giveUp(turn, taskId, 'Failed', reason);
}

/** The task wants another attempt at the step where it stands. */
export function makeDue(turn: Turn, taskId: string, patch: ProgressPatch = {}): void {
  setStatus(turn, taskId, 'In Progress', { stage: 'due', ...patch });
}

export function requestLanding(turn: Turn, taskId: string, patch: ProgressPatch = {}): void {
  setStatus(turn, taskId, 'Implemented', {
    stage: 'landing',
    landing: freshId(turn.state),
    error: undefined,
    ...patch,
  });
}

/** Runs the flow or mode `to`, and then returns to the task's step. False if there is none of that name. */
export function startDetour(turn: Turn, taskId: string, to: string, reason: Detour['reason']): boolean {
  const flow = detourFlow(turn.state, to);
  if (typeof flow === 'string') return false;
  const visits = without(progressIn(turn, taskId).visits, `>${to}/`);
  update(turn, taskId, { detour: { to, step: flow.start, reason }, visits });
  goTo(turn, taskId, flow.start);
  return true;
}

/** Puts the task back at the last step that could write, or at the start if none has run. */
export function returnToWriter(turn: Turn, taskId: string): void {
  const { writer, step, detour, outcome } = progressIn(turn, taskId);
  // A change that lands ahead of its subtasks is that step's own to mend.
  const stays = outcome !== undefined;
  update(turn, taskId, {
    step: stays ? step : writer,
    detour: stays ? detour : undefined,
    landing: undefined,
    approved: undefined,
    secret_allowed: undefined,
    by_hand: undefined,
  });
}

export function giveUp(turn: Turn, taskId: string, status: 'Failed' | 'Error', why: string): void {
  const reason = headline(why, 300);
  setStatus(turn, taskId, status, { stage: undefined, not_before: undefined, error: reason }, { reason });
}

/** False if the step has no visit left. */
function visit(turn: Turn, taskId: string, step: Step): boolean {
  const task = taskIn(turn, taskId);
  const position = positionOf(task, step.name);
  let visits = task.progress?.visits;
  if (step.max_visits !== undefined) {
    const count = (visits && Object.hasOwn(visits, position) ? (visits[position] ?? 0) : 0) + 1;
    if (count > step.max_visits) return false;
    visits = { ...visits, [position]: count };
  }
  if (step.phase !== undefined) update(turn, taskId, { phase: step.phase });
  update(turn, taskId, { visits: step.flow === undefined ? visits : without(visits, `${position}/`) });
  return true;
}

function arrive(turn: Turn, taskId: string, step: Step, { summary = '', questions = [] }: Said): void {
  const { detour } = progressIn(turn, taskId);
  update(turn, taskId, detour ? { detour: { ...detour, step: step.name } } : { step: step.name, branches: undefined });
  if (step.ask === undefined) return makeDue(turn, taskId, { interrupted: undefined });
  const labels = step.outcomes.size > 0 ? [...step.outcomes.keys()] : ['continue'];
  const shown = summary.length > MOST_DETAILS ? `${summary.slice(0, MOST_DETAILS).toWellFormed()}…` : summary;
  ask(turn, taskId, {
    kind: 'step',
    question: step.ask === LAST_QUESTIONS ? questions.join('\n').trim() || 'Is there anything to add?' : step.ask,
    options: labels.map((label) => ({ label })),
    free_text: step.next !== undefined,
    details:
      [shown.trim(), findingsOf(turn, taskId), failureText(turn, taskId)].filter(Boolean).join('\n\n') || undefined,
  });
}

function endDetour(turn: Turn, taskId: string, detour: Detour, failure: string | undefined): void {
  update(turn, taskId, { detour: undefined, interrupted: undefined });
  if (detour.reason === 'supervision' && failure !== undefined) return askForHelp(turn, taskId, failure);
  if (failure !== undefined)
    note(turn, taskId, { kind: 'note', text: `${detour.to} did not clear the block. ${failure}` });
  makeDue(turn, taskId);
}

function findingsOf(turn: Turn, taskId: string): string | undefined {
  const { findings = [], phase } = progressIn(turn, taskId);
  return (
    findings
      .filter((finding) => finding.phase === phase)
      .map(({ severity, detail }) => `- ${severity}: ${detail}`)
      .join('\n') || undefined
  );
}

function without(visits: Record<string, number> | undefined, prefix: string): Record<string, number> | undefined {
  const kept = Object.entries(visits ?? {}).filter(([position]) => !position.startsWith(prefix));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
