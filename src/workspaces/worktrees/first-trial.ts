import { setTimeout as delay } from 'node:timers/promises';
import type { Diagnosis } from '../../base/diagnosis.ts';
import { refusal, TaskbusError } from '../../base/problem.ts';
import type { Preparation } from '../workspaces.ts';
import type { Context } from './context.ts';
import type { TrialFinding } from './trial.ts';
import { tryWorktree } from './trial.ts';

/** After triage, checks of unknown length are given this long to turn out quick. */
const GRACE_MS = 1000;

/**
 * Tries `setup`, the checks and the hooks on the unchanged code, beside a run's first work. An attempt that runs code
 * waits for `setup`, and for the checks only if they are quick. A landing waits for all of it.
 */
export class FirstTrial {
  readonly #context: Context;
  #ended: Promise<void> = Promise.resolve();
  #allowsAttempts: Promise<void> = Promise.resolve();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Both reject with what would stop every task, until `repeat` has passed. */
  get ended(): Promise<void> {
    return this.#ended;
  }
  get allowsAttempts(): Promise<void> {
    return this.#allowsAttempts;
  }

  /** Returns when the run may go on, and throws what it has found by then. */
  async start({ task, isTriaged, signal, onLateFault }: Preparation): Promise<void> {
    const { config, checks, notice } = this.#context;
    const disposed = AbortSignal.any([this.#context.disposed, ...(signal ? [signal] : [])]);
    const isSlow = checks.runs.areSlow();
    const isUntimed = config.checks.some((check) => !check.on_demand && checks.runs.secondsOf(check) === undefined);
    const warn = ({ topic, text, output, remedy }: Diagnosis): void =>
      notice([topic === 'checks' ? `The check ${text}` : text, output, remedy].filter(Boolean).join('\n'));
    this.#allowsAttempts = new Promise((resolve, reject) => {
      const onSetUp = (): void => {
        if (isSlow) resolve();
        else if (isTriaged && isUntimed) void delay(GRACE_MS, undefined, { ref: false }).then(resolve);
      };
      this.#ended = tryOrThrow({ ...this.#context, disposed }, { task, onSetUp }, warn).finally(() => {
        if (disposed.aborted) throw refusal('The run was stopped.');
      });
      this.#ended.then(resolve, reject);
    });
    this.#allowsAttempts.catch(() => {});
    if (!isTriaged) await this.#allowsAttempts;
    this.#ended.catch((error: unknown) => {
      if (error instanceof TaskbusError && !disposed.aborted) onLateFault?.(error);
    });
  }

  /** Throws while something would still stop every task. */
  async repeat(): Promise<void> {
    await this.#ended.catch(() => {});
    await tryOrThrow({ ...this.#context, onPhase: undefined }, {});
    this.#ended = this.#allowsAttempts = Promise.resolve();
  }
}

function tryOrThrow(
  context: Context,
  options: Parameters<typeof tryWorktree>[2],
  warn?: (finding: Diagnosis) => void,
): Promise<void> {
  const report = (finding: TrialFinding): void => {
    if (finding.cause) throw finding.cause;
    // A check that the end of the run cut short has not failed.
    if (finding.state === 'warning' && !context.disposed.aborted) warn?.(finding);
  };
  return tryWorktree(context, report, options);
}
