import { refusal } from '../../../base/problem.ts';
import { parseLine } from '../../../platform/json-lines.ts';
import {
  BEAT_MS,
  howToStartWorker,
  type JobControl,
  type JobEnd,
  keysOf,
  type QueueAddress,
  type QueueJob,
  type Report,
} from '../protocol.ts';
import type { QueueClient } from './queue-client.ts';

/** A worker that has said nothing for so long, while Redis answered, is taken for dead. */
const SILENCE_SECONDS = 8;
const CONTROL_SECONDS = { wanted: 10, stop: 3600, over: 3600 };
const RENEWAL_MS = 1000;
const NOTICED_AFTER_SECONDS = 5;

export interface Follower {
  address: QueueAddress;
  /** Has the worker end the job and hand back what there is. */
  signal: AbortSignal;
  /** How long to wait for Redis, or for there to be any worker at all. */
  waitSeconds: number;
  notice(text: string): void;
  /** What the run has spent, less this job's own calls. */
  spentUsd(): number;
}

export type JobOutcome =
  | (JobEnd & { worker: string })
  /** With no `worker`, the job had not begun: Redis lost it, or it was withdrawn. */
  | { kind: 'lost'; worker?: string };

/** One job, from its enqueueing until its worker has ended it or is given up. */
export class FollowedJob {
  readonly #client: QueueClient;
  readonly #follower: Follower;
  readonly #id: string;
  readonly #job: QueueJob;
  readonly #keys: ReturnType<typeof keysOf>;
  #heard = 0;
  #renewal: NodeJS.Timeout | undefined;
  #isOver = false;
  #worker: string | undefined;
  #silentSeconds = 0;
  #aloneSeconds = 0;

  constructor(client: QueueClient, follower: Follower, id: string, job: QueueJob) {
    this.#client = client;
    this.#follower = follower;
    this.#id = id;
    this.#job = job;
    this.#keys = keysOf(follower.address, id);
  }

  /** Gives `take` each of the worker's reports, once and in order. Must be followed by `dismiss`. */
  async follow(isUrgent: boolean, take: (report: Report) => Promise<void>): Promise<JobOutcome> {
    const client = this.#client;
    this.#renewal = setInterval(this.#renew, RENEWAL_MS);
    this.#follower.signal.addEventListener('abort', this.#renew);
    await client.withRetries(() => this.#writeControl().then(() => client.add(this.#id, this.#job, isUrgent)));
    for (;;) {
      const { report, seconds } = await client.withRetries(() => this.#nextReport());
      if (!report) {
        if (await this.#isLost(seconds)) return { kind: 'lost', worker: this.#worker };
        continue;
      }
      this.#worker = report.worker;
      this.#silentSeconds = 0;
      if (report.number !== this.#heard + 1) continue;
      this.#heard++;
      await take(report);
      if (report.end) return { ...report.end, worker: report.worker };
    }
  }

  /** A worker that still has the job drops it when it reads this, or when it has long read nothing. */
  async dismiss(): Promise<void> {
    this.#isOver = true;
    clearInterval(this.#renewal);
    this.#follower.signal.removeEventListener('abort', this.#renew);
    const client = this.#client;
    if (!client.connection.isUp) return;
    const withdrawal = this.#worker === undefined && client.withdraw(this.#id, this.#job);
    await Promise.allSettled([this.#writeControl(), client.connection.redis.del(this.#keys.reports), withdrawal]);
  }

  async #nextReport(): Promise<{ report?: Report; seconds: number }> {
    const start = performance.now();
    const popped = await this.#client.connection.redis.blpop(this.#keys.reports, BEAT_MS / 1000);
    // A longer wait means that this machine slept, which says nothing about the worker.
    return { report: parseLine<Report>(popped?.[1] ?? ''), seconds: Math.min(1, (performance.now() - start) / 1000) };
  }

  async #isLost(seconds: number): Promise<boolean> {
    const client = this.#client;
    this.#silentSeconds += seconds;
    if (this.#worker !== undefined) return this.#silentSeconds >= SILENCE_SECONDS;
    if (this.#follower.signal.aborted && (await client.withdraw(this.#id, this.#job))) return true;
    const { redis } = client.connection;
    const [state, reports, workers] = await client.withRetries(async () => [
      await client.stateOf(this.#id, this.#job),
      ...(await Promise.all([redis.exists(this.#keys.reports), redis.exists(this.#keys.anyWorker)])),
    ]);
    if (state !== 'waiting') return reports === 0 && (state === 'gone' || this.#silentSeconds >= SILENCE_SECONDS);
    this.#silentSeconds = 0;
    this.#countAlone(workers === 0 ? this.#aloneSeconds + seconds : 0);
    return false;
  }

  #countAlone(seconds: number): void {
    const { address, waitSeconds, notice } = this.#follower;
    const remedy = howToStartWorker(address);
    if (seconds >= waitSeconds) throw refusal(`No worker has come in ${waitSeconds} s.`, remedy);
    if (seconds >= NOTICED_AFTER_SECONDS && this.#aloneSeconds < NOTICED_AFTER_SECONDS)
      notice(`Waiting for a worker. ${remedy}`);
    this.#aloneSeconds = seconds;
  }

  readonly #renew = (): void => void this.#writeControl().catch(() => {});

  async #writeControl(): Promise<void> {
    const state = this.#isOver ? 'over' : this.#follower.signal.aborted ? 'stop' : 'wanted';
    const control: JobControl = { state, heard: this.#heard, spentUsd: this.#follower.spentUsd() };
    await this.#client.connection.redis.set(this.#keys.order, JSON.stringify(control), 'EX', CONTROL_SECONDS[state]);
  }
}
