import type { AgentEvent } from '../agent/protocol.ts';
import { isFinal } from '../core/plan/statuses.ts';
import { tokensOf, type Usage } from '../core/report/spend.ts';
import { stampOf } from '../platform/files.ts';
import type { AttemptFiles } from '../store/attempt-files.ts';
import { readResult } from '../store/result-files.ts';
import type { AttemptProcess } from './attempt-process.ts';
import { type AttemptActivity, AttemptTimer, type LimitReached, type TimeLimits } from './attempt-timer.ts';
import { OutputTail, sizeOf } from './output-tail.ts';

const TICK_MS = 100;

export interface Supervision {
  files: AttemptFiles;
  limits: TimeLimits;
  readLine(line: string): AgentEvent[];
  onEvent(event: AgentEvent): void;
  /** Called when the process prints anything, even if that makes no event. */
  onOutput?(): void;
  hasFinalResult(): boolean;
  /** Ends the process. With the reason `leave`, only the watching ends, and the promise never settles. */
  signal: AbortSignal;
}

export interface ProcessOutcome {
  /** `vanished`: an adopted process is gone with no exit code, as after a reboot or `taskbus stop`. */
  cause: 'exited' | 'stopped' | 'vanished' | LimitReached;
  exitCode?: number;
  calls: Usage[];
  stop?: Extract<AgentEvent, { type: 'stop' }>;
}

/** Follows an attempt's output until it exits, is aborted or reaches a limit. Then it ends the whole process group. */
export async function supervise(child: AttemptProcess, supervision: Supervision): Promise<ProcessOutcome> {
  const { files, signal } = supervision;
  const outcome: Omit<ProcessOutcome, 'cause'> = { calls: [] };
  const tail = new OutputTail(files.stdout);
  const timer = new AttemptTimer(supervision.limits, Date.now());
  let busy: AttemptActivity['busy'];
  let errorBytes = 0;
  let tokens = 0;

  const readOutput = (): boolean =>
    tail.read((line) => {
      for (const event of supervision.readLine(line)) {
        if (event.type === 'usage') {
          outcome.calls.push(event.usage);
          tokens += tokensOf(event.usage) - event.usage.cache_read_tokens;
        }
        if (event.type === 'stop') outcome.stop = event;
        if (event.type === 'busy') busy = event.busy ? (event.reason ?? 'command') : undefined;
        supervision.onEvent(event);
      }
    });

  let ticker: NodeJS.Timeout | undefined;
  const first = await new Promise<'exited' | 'stopped' | LimitReached>((resolve, reject) => {
    const tick = (): void => {
      const before = errorBytes;
      errorBytes = sizeOf(files.stderr);
      const active = readOutput() || errorBytes !== before;
      if (active) supervision.onOutput?.();
      const hasFinalResult = supervision.hasFinalResult();
      const limit = timer.tick(Date.now(), { active, busy, hasFinalResult, tokens });
      if (limit) resolve(limit);
    };
    const onAbort = (): void => {
      if (signal.reason !== 'leave') return resolve('stopped');
      clearInterval(ticker);
      child.detach();
    };
    ticker = setInterval(() => void Promise.resolve().then(tick).catch(reject), TICK_MS);
    child.exited.then(() => resolve('exited'), reject);
    if (signal.aborted) onAbort();
    else signal.addEventListener('abort', onAbort, { once: true });
  }).finally(() => clearInterval(ticker));

  await child.end();
  readOutput();
  const exitCode = child.exitCode();
  const vanished = first === 'exited' && exitCode === undefined && child.adopted;
  return { ...outcome, exitCode, cause: vanished ? 'vanished' : first };
}

/** Makes a `hasFinalResult` that reads the file only when it has changed. */
export function finalResultAt(path: string, taskId: string | undefined): () => boolean {
  let seen = { stamp: '', isFinal: false };
  return () => {
    const stamp = stampOf(path);
    if (stamp === seen.stamp) return seen.isFinal;
    const read = readResult(path, path, taskId);
    seen = { stamp, isFinal: read?.ok === true && isFinal(read.value) };
    return seen.isFinal;
  };
}
