import { refusal } from '../../../base/problem.ts';
import { parseLine } from '../../../platform/json-lines.ts';
import {
  BEAT_MS,
  howToStartWorker,
  type JobEnd,
  keysOf,
  type Order,
  type QueueAddress,
  type QueueJob,
  type Report,
} from '../protocol.ts';
import type { Post } from './post.ts';

/** A worker that has said nothing for so long, while Redis answered, is taken for dead. */
const SILENCE_SECONDS = 8;
const ORDER_SECONDS = { wanted: 10, stop: 3600, over: 3600 };
const RENEWAL_MS = 1000;
const NOTICED_AFTER_SECONDS = 5;

export interface Follower {
  meeting: QueueAddress;
  /** Has the worker end the job and hand back what there is. */
  signal: AbortSignal;
  /** How long to wait for Redis, or for there to be any worker at all. */
  patienceSeconds: number;
  notice(text: string): void;
  /** What the run has spent, less this job's own calls. */
  spentUsd(): number;
}

export type Fate =
  | (JobEnd & { worker: string })
  /** With no `worker`, it had not begun: Redis has lost it, or it was withdrawn. */
  | { kind: 'lost'; worker?: string };

/** One job, from its enqueueing until its worker has ended it or is given up. */
export class FollowedJob {
  readonly #post: Post;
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

  constructor(post: Post, follower: Follower, id: string, job: QueueJob) {
    this.#post = post;
    this.#follower = follower;
    this.#id = id;
    this.#job = job;
    this.#keys = keysOf(follower.meeting, id);
  }

  /** Gives `take` each of the worker's reports, once and in order. Must be followed by `dismiss`. */
  async follow(isUrgent: boolean, take: (report: Report) => Promise<void>): Promise<Fate> {
    const post = this.#post;
    this.#renewal = setInterval(this.#renew, RENEWAL_MS);
    this.#follower.signal.addEventListener('abort', this.#renew);
    await post.patiently(() => this.#writeOrder().then(() => post.add(this.#id, this.#job, isUrgent)));
    for (;;) {
      const { report, seconds } = await post.patiently(() => this.#nextReport());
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
    const post = this.#post;
    if (!post.connection.isUp) return;
    const withdrawal = this.#worker === undefined && post.withdraw(this.#id, this.#job);
    await Promise.allSettled([this.#writeOrder(), post.connection.redis.del(this.#keys.reports), withdrawal]);
  }

  async #nextReport(): Promise<{ report?: Report; seconds: number }> {
    const start = performance.now();
    const popped = await this.#post.connection.redis.blpop(this.#keys.reports, BEAT_MS / 1000);
    // A longer wait means that this machine slept, which says nothing about the worker.
    return { report: parseLine<Report>(popped?.[1] ?? ''), seconds: Math.min(1, (performance.now() - start) / 1000) };
  }

  async #isLost(seconds: number): Promise<boolean> {
    const post = this.#post;
    this.#silentSeconds += seconds;
    if (this.#worker !== undefined) return this.#silentSeconds >= SILENCE_SECONDS;
    if (this.#follower.signal.aborted && (await post.withdraw(this.#id, this.#job))) return true;
    const { redis } = post.connection;
    const [state, reports, workers] = await post.patiently(async () => [
      await post.stateOf(this.#id, this.#job),
      ...(await Promise.all([redis.exists(this.#keys.reports), redis.exists(this.#keys.anyWorker)])),
    ]);
    if (state !== 'waiting') return reports === 0 && (state === 'gone' || this.#silentSeconds >= SILENCE_SECONDS);
    this.#silentSeconds = 0;
    this.#countAlone(workers === 0 ? this.#aloneSeconds + seconds : 0);
    return false;
  }

  #countAlone(seconds: number): void {
    const { meeting, patienceSeconds, notice } = this.#follower;
    const remedy = howToStartWorker(meeting);
    if (seconds >= patienceSeconds) throw refusal(`No worker has come in ${patienceSeconds} s.`, remedy);
    if (seconds >= NOTICED_AFTER_SECONDS && this.#aloneSeconds < NOTICED_AFTER_SECONDS)
      notice(`Waiting for a worker. ${remedy}`);
    this.#aloneSeconds = seconds;
  }

  readonly #renew = (): void => void this.#writeOrder().catch(() => {});

  async #writeOrder(): Promise<void> {
    const state = this.#isOver ? 'over' : this.#follower.signal.aborted ? 'stop' : 'wanted';
    const order: Order = { state, heard: this.#heard, spentUsd: this.#follower.spentUsd() };
    await this.#post.connection.redis.set(this.#keys.order, JSON.stringify(order), 'EX', ORDER_SECONDS[state]);
  }
}
