import type { Override, Tier } from '../generated/formats.ts';
import { digestOf } from './digest.ts';
import type { ModeWork, Setback } from './events.ts';
import { keepFailure } from './last-failure.ts';
import { giveUp, makeDue, startDetour } from './moves.ts';
import { currentStep, modeOf, positionOf, workOf } from './position.ts';
import { askForHelp } from './questions.ts';
import { duration, headline } from './text.ts';
import { note, progressIn, report, type Turn, taskIn, timeIn, update } from './turn.ts';

const NEXT_TIER: Partial<Record<Tier, Tier>> = { cheap: 'standard', standard: 'smart' };
const LONGEST_BACKOFF_SECONDS = 3600;

export interface Failure extends Setback {
  /** The attempt gave no valid result. */
  invalid?: boolean;
  /** Identifies the code that failed, where that is known. */
  input?: string;
  /** Of a parallel step. */
  branch?: number;
}

/** The task's step failed: retry, then a stronger model or runner, then the supervisor, then a person. */
export function climb(turn: Turn, taskId: string, failure: Failure): void {
  const { retry } = turn.state.settings.catalog.config;
  const before = progressIn(turn, taskId);
  if (before.detour?.reason === 'supervision') return abandonSupervision(turn, taskId, failure);

  const work = currentWork(turn, taskId, failure.branch);
  const failures = (before.failures ?? 0) + 1;
  const digest = digestOf([
    positionOf(taskIn(turn, taskId)),
    work?.mode,
    work?.tier,
    work?.runner,
    failure.input,
    failure.branch,
    failure.reason,
    timeless(failure.details),
  ]);
  const repeated = retry.escalate && digest === before.failure_digest;
  update(turn, taskId, {
    failures,
    failure_digest: digest,
    error: headline(failure.reason, 300),
    interrupted: undefined,
  });
  keepFailure(turn, taskId, failure);
  note(turn, taskId, { kind: 'setback', attempt: before.attempts, text: failure.reason, details: failure.details });
  const announce = (next: string): void => report(turn, { type: 'set_back', taskId, reason: failure.reason, next });

  if (before.rung === undefined && failures <= retry.times && !repeated) {
    const seconds = Math.min(retry.backoff_seconds * 2 ** (failures - 1), LONGEST_BACKOFF_SECONDS);
    announce(`retry ${failures} of ${retry.times}${seconds > 0 ? ` in ${seconds} s` : ''}`);
    return makeDue(turn, taskId, { not_before: timeIn(turn, seconds) });
  }
  if (!retry.escalate) return giveUp(turn, taskId, failure.invalid ? 'Error' : 'Failed', failure.reason);

  const stronger = before.rung === undefined && work ? strongerThan(turn, taskId, work) : undefined;
  if (stronger) {
    announce(
      stronger.runner === work?.runner ? `trying the ${stronger.tier} tier` : `trying the runner ${stronger.runner}`,
    );
    return makeDue(turn, taskId, { rung: 'stronger', override: stronger });
  }
  const supervised = before.supervised ?? 0;
  if (supervised < retry.supervised_tries && !(repeated && before.rung === 'supervisor')) {
    announce('asking the supervisor');
    update(turn, taskId, { rung: 'supervisor', supervised: supervised + 1 });
    if (startDetour(turn, taskId, retry.supervisor, 'supervision')) return;
  }
  announce('asking you');
  askForHelp(turn, taskId);
}

/** A usage limit costs no retry: the fallback runner takes over, or the task waits. */
export function waitOutLimit(turn: Turn, taskId: string, reason: string, seconds: number, branch?: number): void {
  const { fallback } = turn.state.settings.catalog.config;
  const work = currentWork(turn, taskId, branch);
  const movesOn = fallback !== undefined && work !== undefined && work.runner !== fallback;
  const next = movesOn
    ? `moving to the runner ${fallback}`
    : `waiting ${seconds < 120 ? `${seconds} s` : duration(seconds)}`;
  report(turn, { type: 'set_back', taskId, reason, next: `${next}, at no cost in retries`, limited: true });
  if (movesOn) makeDue(turn, taskId, { override: overriding(turn, taskId, { runner: fallback }) });
  else makeDue(turn, taskId, { not_before: timeIn(turn, seconds), error: headline(reason) });
}

/** The task has started all that `max_attempts` allows. */
export function runOut(turn: Turn, taskId: string): void {
  const { max_attempts: most, retry } = turn.state.settings.catalog.config;
  const reason = `It has started ${most} attempts, which is all that max_attempts allows.`;
  if (retry.escalate) askForHelp(turn, taskId, reason);
  else giveUp(turn, taskId, 'Failed', reason);
}

function abandonSupervision(turn: Turn, taskId: string, failure: Failure): void {
  update(turn, taskId, { detour: undefined });
  askForHelp(turn, taskId, `The supervisor could not help. ${failure.reason}`);
}

function strongerThan(turn: Turn, taskId: string, work: ModeWork): Override | undefined {
  const { fallback } = turn.state.settings.catalog.config;
  const runner = fallback ?? work.runner;
  const tier = runner === work.runner ? NEXT_TIER[work.tier] : work.tier;
  return tier && overriding(turn, taskId, { runner, tier });
}

function overriding(turn: Turn, taskId: string, change: Omit<Override, 'step'>): Override {
  const task = taskIn(turn, taskId);
  const step = positionOf(task);
  return { ...(task.progress?.override?.step === step && task.progress.override), ...change, step };
}

function currentWork(turn: Turn, taskId: string, branch: number | undefined): ModeWork | undefined {
  const task = taskIn(turn, taskId);
  const step = currentStep(turn.state, task);
  const mode = step && modeOf(turn.state, task, step, branch);
  return step && mode && workOf(turn.state, task, step, mode);
}

/** Test output differs from run to run in its timings alone. */
function timeless(output: string | undefined): string | undefined {
  return output?.replace(/\d+(\.\d+)?\s*m?s\b|duration_ms:? [\d.]+/g, '');
}
