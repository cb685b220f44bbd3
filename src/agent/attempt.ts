import { realpathSync } from 'node:fs';
import type { Result } from '../generated/formats.ts';
import { apiKeys, mask } from '../platform/api-keys.ts';
import { writeDurably } from '../platform/files.ts';
import type { AgentEvent, AgentJob } from './protocol.ts';

/** What the agent takes from its process. */
export interface Surroundings {
  workspace: string;
  env: NodeJS.ProcessEnv;
  print(line: string): void;
  sleep(seconds: number): Promise<void>;
  /** Seconds since the attempt began. */
  now(): number;
}

/** A result less its id, which the agent fills in. */
export type Report = Omit<Result, 'taskId'>;
export type Stop = Extract<AgentEvent, { type: 'stop' }>;

/** The attempt as every part of the agent sees it. Whatever leaves through it has its keys masked. */
export interface Attempt extends Omit<Surroundings, 'print'> {
  job: AgentJob;
  mask(text: string): string;
  emit(event: AgentEvent): void;
  save(file: string, value: unknown): void;
  /** Until the agent must stop, if it is to report before the coordinator ends it. */
  secondsLeft(): number;
}

const MOST_SECONDS_TO_REPORT = 10;

export function openAttempt(job: AgentJob, { print, ...surroundings }: Surroundings): Attempt {
  const secrets = apiKeys(surroundings.env).map((key) => key.trim());
  const masked = (_key: string, value: unknown) => (typeof value === 'string' ? mask(value, secrets) : value);
  const deadline = job.limits.seconds - Math.min(MOST_SECONDS_TO_REPORT, job.limits.seconds / 5);
  return {
    ...surroundings,
    job,
    workspace: realpathSync.native(surroundings.workspace),
    mask: (text) => mask(text, secrets),
    emit: (event) => print(JSON.stringify(event, masked)),
    save: (file, value) => writeDurably(file, `${JSON.stringify(value, masked, 2)}\n`),
    secondsLeft: () => deadline - surroundings.now(),
  };
}

/** A timer's delay for `seconds` or the time that is left, whichever is less. */
export function timeoutMs(attempt: Attempt, seconds: number): number {
  return Math.max(1, Math.ceil(Math.min(seconds, attempt.secondsLeft()) * 1000));
}
