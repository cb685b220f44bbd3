import { headline } from '../../../base/text.ts';
import type { Detour, Result } from '../../../generated/formats.ts';
import { END, FAIL, hasWork, LAST_QUESTIONS, type Step } from '../../catalog/flow.ts';
import type { ProgressPatch } from '../../plan/progress.ts';
import { hasSubtaskPlan, RESET } from '../../plan/progress.ts';
import { ask, askForHelp } from '../people/questions.ts';
import { freshId } from '../state.ts';
import { note, progressIn, setStatus, type Transition, taskIn, update } from '../transition.ts';
import { failureText } from './last-failure.ts';
import { activeFlow, detourFlow, positionOf } from './position.ts';

type LastReport = Pick<Result, 'summary' | 'questions'>;

const MOST_DETAILS = 8000;

export function enterFlow(tx: Transition, taskId: string): void {
  const flow = activeFlow(tx.state, taskIn(tx, taskId));
  if (typeof flow === 'string') giveUp(tx, taskId, 'Error', flow);
  else goTo(tx, taskId, flow.start);
}

/**
 * Follows the flow to the next step that does something, and counts the visits on the way. `why` is the reason to
 * give if the flow fails. `last` is shown to the user if the next step asks them.
 */
export function goTo(
  tx: Transition,
  taskId: string,
  target: string,
  why = 'Its flow ended in failure.',
  last: LastReport = {},
): void {
  const flow = activeFlow(tx.state, taskIn(tx, taskId));
  if (typeof flow === 'string') return giveUp(tx, taskId, 'Error', flow);
  let [name, reason] = [target, why];
  while (name !== END && name !== FAIL) {
    const step = flow.steps.get(name);
    if (!step) return giveUp(tx, taskId, 'Error', `Its flow no longer has the step "${name}".`);
    if (!visit(tx, taskId, step)) {
      [name, reason] = [step.exhausted, `The step "${step.name}" has had all of its ${step.max_visits} visits.`];
    } else if (hasWork(step)) {
      return arrive(tx, taskId, step, last);
    } else name = step.next ?? step.exits.end;
  }
  const { detour } = progressIn(tx, taskId);
  if (detour) endDetour(tx, taskId, detour, name === FAIL ? reason : undefined);
  else if (name === END) requestLanding(tx, taskId);
  else giveUp(tx, taskId, 'Failed', reason);
}

/** Queues another attempt at the task's current step. */
export function makeDue(tx: Transition, taskId: string, patch: ProgressPatch = {}): void {
  setStatus(tx, taskId, 'In Progress', { stage: 'due', ...patch });
}

export function requestLanding(tx: Transition, taskId: string, patch: ProgressPatch = {}): void {
  setStatus(tx, taskId, 'Implemented', {
    stage: 'landing',
    landing: freshId(tx.state),
    error: undefined,
    ...patch,
  });
}

/** Runs the flow or mode `to`, and then returns to the task's step. Returns false if nothing has that name. */
export function startDetour(tx: Transition, taskId: string, to: string, reason: Detour['reason']): boolean {
  const flow = detourFlow(tx.state, to);
  if (typeof flow === 'string') return false;
  const visits = without(progressIn(tx, taskId).visits, `>${to}/`);
  update(tx, taskId, { detour: { to, step: flow.start, reason }, visits });
  goTo(tx, taskId, flow.start);
  return true;
}

/** Puts the task back at the last step that could write, or at the start if none has run. */
export function returnToWriter(tx: Transition, taskId: string): void {
  const task = taskIn(tx, taskId);
  // A step that lands its change ahead of its subtasks fixes that change itself.
  const move = !hasSubtaskPlan(task) && { step: task.progress?.writer, detour: undefined };
  update(tx, taskId, { ...RESET.sendBack, validated: undefined, ...move });
}

export function giveUp(tx: Transition, taskId: string, status: 'Failed' | 'Error', why: string): void {
  const reason = headline(why, 300);
  setStatus(tx, taskId, status, { stage: undefined, not_before: undefined, error: reason }, { reason });
}

/** Counts a visit to the step. Returns false if it has no visit left. */
function visit(tx: Transition, taskId: string, step: Step): boolean {
  const task = taskIn(tx, taskId);
  const position = positionOf(task, step.name);
  let visits = task.progress?.visits;
  if (step.max_visits !== undefined) {
    const count = (visits && Object.hasOwn(visits, position) ? (visits[position] ?? 0) : 0) + 1;
    if (count > step.max_visits) return false;
    visits = { ...visits, [position]: count };
  }
  if (step.phase !== undefined) update(tx, taskId, { phase: step.phase });
  update(tx, taskId, { visits: step.flow === undefined ? visits : without(visits, `${position}/`) });
  return true;
}

function arrive(tx: Transition, taskId: string, step: Step, { summary = '', questions = [] }: LastReport): void {
  const { detour } = progressIn(tx, taskId);
  update(tx, taskId, detour ? { detour: { ...detour, step: step.name } } : { step: step.name, branches: undefined });
  if (step.ask === undefined) return makeDue(tx, taskId, { interrupted: undefined });
  const labels = step.outcomes.size > 0 ? [...step.outcomes.keys()] : ['continue'];
  const shown = summary.length > MOST_DETAILS ? `${summary.slice(0, MOST_DETAILS).toWellFormed()}…` : summary;
  ask(tx, taskId, {
    kind: 'step',
    question: step.ask === LAST_QUESTIONS ? questions.join('\n').trim() || 'Is there anything to add?' : step.ask,
    options: labels.map((label) => ({ label })),
    free_text: step.next !== undefined,
    details: [shown.trim(), findingsOf(tx, taskId), failureText(tx, taskId)].filter(Boolean).join('\n\n') || undefined,
  });
}

function endDetour(tx: Transition, taskId: string, detour: Detour, failure: string | undefined): void {
  update(tx, taskId, { detour: undefined, interrupted: undefined });
  if (detour.reason === 'supervision' && failure !== undefined) return askForHelp(tx, taskId, failure);
  if (failure !== undefined)
    note(tx, taskId, { kind: 'note', text: `${detour.to} did not clear the block. ${failure}` });
  makeDue(tx, taskId);
}

function findingsOf(tx: Transition, taskId: string): string | undefined {
  const { findings = [], phase } = progressIn(tx, taskId);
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
